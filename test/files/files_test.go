// Package files_test uses the commands that need no cluster, as a new user would.
package files_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/postern-mcp/postern/test/testenv"
)

const manifests = `apiVersion: postern.dev/v1alpha1
kind: Account
metadata: {name: acme}
---
apiVersion: postern.dev/v1alpha1
kind: MCPGateway
metadata: {name: shop}
spec:
  server: {%s}
  auth: {apiKeys: {prefix: shop_}}
  upstreams: [{name: api, url: "http://api.test"}]
  tools:
    - name: echo
      description: |
        Gives its arguments back.
        All of them.
      input:
        type: object
        properties: {text: {type: string}, count: {type: integer}}
        required: [text]
      request: {method: POST, path: /}
`

type shell struct {
	*testing.T
	env   []string
	stdin string
}

// run checks a command's exit code, and that its output, then its standard error, matches.
func (s shell) run(code int, pattern string, args ...string) testenv.Result {
	s.Helper()
	cmd := testenv.Postern(s, args...)
	cmd.Env, cmd.Stdin = append([]string{"HOME=" + s.TempDir()}, s.env...), strings.NewReader(s.stdin)
	result := testenv.Run(s, cmd)
	if result.Code != code || !regexp.MustCompile(pattern).MatchString(result.Stdout+result.Stderr) {
		s.Fatalf("postern %q: want exit code %d and %s, got %+v", args, code, pattern, result)
	}
	return result
}

func TestFromADryRunKeyToACall(t *testing.T) {
	upstream := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.Copy(w, r.Body)
	}))
	defer upstream.Close()
	for _, settings := range []string{"", "protocolVersions: [2024-11-05]", "protocolVersions: [2025-11-25]", "protocolVersions: [2026-07-28]"} {
		s := shell{T: t}
		dir := filepath.Dir(testenv.WriteFile(t, "gateway.yaml", fmt.Sprintf(manifests, settings)))
		created := s.run(0, `(?s)^\n---\n.*keyHash: sha256:.*\nshop_[0-9a-f]{64}\n$`, "key", "create", "--account=acme", "--dry-run", "-f", dir)
		save := func(text string) {
			if err := os.WriteFile(filepath.Join(dir, "key.yaml"), []byte(text), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		save(created.Stdout)
		s.run(0, "^valid; objects: 3, warnings: 0\n$", "validate", "-f", dir)

		server := testenv.Serve(t, "-f", dir, "--upstream", "api="+upstream.URL)
		s.env = []string{"POSTERN_URL=" + server.URL + "/mcp", "POSTERN_KEY=" + created.Stderr}
		s.run(0, `echo +text \[count\] +Gives its arguments back.\n$`, "call")
		s.run(0, `^\{"count":9007199254740993,"text":"a=\\"b\\""\}\n$`, "call", "echo", `text=a="b"`, "count:=9007199254740993")
		if settings != "" {
			continue
		}
		s.run(1, "^postern: KeyLimitReached: ", "key", "create", "--account=acme", "--dry-run", "-f", dir, "--max-keys-per-account=1")
		name := regexp.MustCompile(`acme-\w+`).FindString(created.Stdout)
		s.run(1, "key.yaml:6: .* is taken", "key", "create", name, "--account=acme", "--dry-run", "-f", dir)
		s.run(0, `"type": "text"`, "call", "echo", `{"text": "x"}`, "-o", "json")
		s.run(1, `(?s)count.*the tool answered with an error`, "call", "echo", "text=x", "count=many")
		s.run(1, `(?i)unknown tool`, "call", "eco")
		s.run(1, "write each argument as name=text", "call", "echo", "x")
		s.run(1, "is not JSON", "call", "echo", "text:=x")
		s.run(1, "HTTP 404", "call", "--url", server.URL+"/elsewhere")

		save(created.Stdout + "  revoked: true\n")
		testenv.Eventually(t, func() error {
			cmd := testenv.Postern(t, "call")
			cmd.Env = s.env
			if result := testenv.Run(t, cmd); !strings.HasPrefix(result.Stderr, "postern: HTTP 401: ") {
				return fmt.Errorf("a revoked key gets %+v", result)
			}
			return nil
		})
	}
}

func TestCommandsSayWhatIsWrong(t *testing.T) {
	s := shell{T: t, stdin: fmt.Sprintf(manifests, "name: NO")}
	s.run(1, "^-:9: MCPGateway/shop: spec.server.name: kubectl reads NO as false.*\npostern: faults: 1", "validate", "-f", "-")
	s.run(1, `"line": 9,`, "validate", "-f", "-", "-o", "json")
	s.stdin = s.run(0, "namespace: retail", "key", "create", "k", "--account=a", "--gateway=g", "--dry-run", "-n", "retail").Stdout
	s.run(0, "valid; objects: 1, warnings: 2", "validate", "-f", "-")
	s.run(1, "warnings: 2", "validate", "--strict", "-f", "-")

	s.run(1, "^postern: ApiKey/Bad: metadata.name: ", "key", "create", "Bad", "--account=a", "--gateway=g", "--dry-run")
	s.run(1, "--dry-run needs --gateway", "key", "create", "--account=a", "--dry-run")
	s.run(1, "--expires must be like 90d", "key", "create", "--account=a", "--expires=soon")
	s.run(1, "no cluster is configured", "key", "list")
	s.run(1, "set POSTERN_URL", "call")
	s.run(0, `^postern \S+ go1\.\S+ \w+/\w+\n$`, "version")
	s.run(0, "__start_postern", "completion", "bash")
}

func TestServeFailsBeforeItSaysThatItServes(t *testing.T) {
	good, bad := testenv.WriteFile(t, "m.yaml", fmt.Sprintf(manifests, "")), testenv.WriteFile(t, "m.yaml", fmt.Sprintf(manifests, "typo: 1"))
	for why, args := range map[string][]string{
		"unknown field":                {"-f", bad},
		"no such file":                 {"-f", good + ".gone"},
		`has no upstream "apo"`:        {"-f", good, "--upstream=apo=http://127.0.0.1:1"},
		`no MCPGateway "ship"`:         {"-f", good, "--gateway=ship"},
		"the Redis URL is not":         {"-f", good, "--redis=nonsense"},
		"at least 1":                   {"-f", good, "--max-keys-per-account=0"},
		"--namespace is for a cluster": {"-f", good, "--namespace=retail"},
		"the operator sets it":         {"--gateway=shop", "--max-keys-per-account=9"},
	} {
		if result := (shell{T: t}).run(1, why, append([]string{"serve", "--listen=127.0.0.1:0"}, args...)...); strings.Contains(result.Stderr, `"serving"`) {
			t.Errorf("postern serve %q:\n%s", args, result.Stderr)
		}
	}
}
