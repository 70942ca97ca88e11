package manifest_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"
	"sigs.k8s.io/yaml"

	"github.com/postern-mcp/postern/api/v1alpha1"
	"github.com/postern-mcp/postern/internal/manifest"
	"github.com/postern-mcp/postern/test/testenv"
	_ "github.com/postern-mcp/postern/test/testenv/seeded"
)

const gateway = `apiVersion: postern.dev/v1alpha1
kind: MCPGateway
metadata:
  name: shop
spec:
  upstreams:
    - name: api
      url: http://api.test
      headers:
        - name: Authorization
          secretKeyRef: {name: api, key: token}
  tools:
    - name: get_order
      description: |
        One order, naïve 🙂.
        Two lines.
      input:
        type: object
        properties:
          id: {type: string}
        required: [id]
      request: {path: "/orders/{id}"}
`

const secret = `apiVersion: v1
kind: Secret
metadata:
  name: api
  labels:
    postern.dev/credential: "true"
stringData:
  token: hunter2
`

const account = `apiVersion: postern.dev/v1alpha1
kind: Account
metadata:
  name: acme
`

func key(n int) string {
	return fmt.Sprintf(`apiVersion: postern.dev/v1alpha1
kind: ApiKey
metadata: {name: key-%d}
spec:
  accountRef: {name: acme}
  gatewayRef: {name: shop}
  keyHash: sha256:%064d
`, n, n)
}

func stream(documents ...string) string { return strings.Join(documents, "---\n") }

// contents is what a server would get from the paths.
func contents(t *testing.T, paths ...string) string {
	t.Helper()
	set, problems := manifest.Validate(paths, 0, time.Now())
	if len(problems) > 0 {
		t.Fatal(problems)
	}
	b, _ := set.Bundle(testenv.Must(set.Gateway("")))
	token := b.Secrets[v1alpha1.SecretKeyRef{Name: "api", Key: "token"}].Reveal()
	return string(testenv.Must(json.MarshalIndent([]any{b.Namespace, b.Spec, token, set.Accounts, set.Keys}, "", " ")))
}

func TestFilesAsUsersSaveThemReadTheSame(t *testing.T) {
	documents := []string{gateway, secret, account, key(1)}
	clean := stream(documents...)
	var asJSON []string
	for _, document := range documents {
		asJSON = append(asJSON, string(testenv.Must(yaml.YAMLToJSON([]byte(document)))))
	}
	list := `{"apiVersion":"v1","kind":"List","items":[` + strings.Join(asJSON, ",\n\t") + `]}`
	want := contents(t, testenv.WriteFile(t, "clean.yaml", clean))
	if !strings.Contains(want, "naïve 🙂.\\nTwo lines.") || !strings.Contains(want, "hunter2") {
		t.Fatalf("the clean file reads as %s", want)
	}
	for name, text := range map[string]string{
		"BOM":                    "\ufeff" + clean,
		"CRLF":                   strings.ReplaceAll(clean, "\n", "\r\n"),
		"UTF-16 from PowerShell": testenv.Must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)),
		"no last newline":        strings.TrimSpace(clean),
		"comments and empties":   "# ours\n---\n\n---\n" + strings.ReplaceAll(clean, "---\n", "--- # next\n# nothing\n---\n") + "---\n...\n",
		"JSON stream":            strings.Join(asJSON, "\n"),
		"JSON with BOM":          "\ufeff" + list,
		"JSON escapes":           strings.NewReplacer("🙂", `\ud83d\ude42`, "/", `\/`).Replace(list),
		"JSON array":             "[" + strings.Join(asJSON, ",") + "]",
		"JSON documents":         strings.Join(asJSON, "\n---\n"),
		"List":                   string(testenv.Must(yaml.JSONToYAML([]byte(list)))),
		"base64 data":            strings.Replace(clean, "stringData:\n  token: hunter2", "data:\n  token: aHVudGVyMgo=", 1),
		"anchors":                strings.Replace(clean, "{name: acme}\n  gatewayRef: {name: shop}", "&ref {name: acme}\n  gatewayRef: {<<: *ref, name: shop}", 1),
		"empty fields":           strings.Replace(clean, "  name: acme\n", "  name: acme\n  labels:\nspec:\n", 1),
		"a status":               clean + "status: {observedGeneration: 3, whatever: true}\n",
		"other kinds": stream(clean, "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: x}\non: yes\n",
			"apiVersion: iam.example.com/v1\nkind: Account\nmetadata: {name: acme}\n", "replicas: 3\n", "just text\n"),
	} {
		t.Run(name, func(t *testing.T) {
			if diff := cmp.Diff(want, contents(t, testenv.WriteFile(t, "saved", text))); diff != "" {
				t.Error(diff)
			}
		})
	}

	t.Run("folders", func(t *testing.T) {
		dir := t.TempDir()
		// As a mounted ConfigMap has it: a hidden folder, and links into it.
		for name, text := range map[string]string{
			"..data/gateway.yaml": gateway, "Secret.YML": secret, "teams/a/account.json": asJSON[2], "teams/key.yaml": key(1),
			"README.md": "# {", "key.yaml~": key(2), ".#key.yaml": key(3),
		} {
			write(t, filepath.Join(dir, name), text)
		}
		for link, target := range map[string]string{"gateway.yaml": "..data/gateway.yaml", "teams/loop": ".."} {
			if err := os.Symlink(target, filepath.Join(dir, link)); err != nil {
				t.Fatal(err)
			}
		}
		if diff := cmp.Diff(want, contents(t, dir, filepath.Join(dir, "Secret.YML"))); diff != "" {
			t.Error(diff)
		}
	})
}

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestDefaultsAreTheClusters(t *testing.T) {
	set, _ := manifest.Load(testenv.WriteFile(t, "m.yaml", gateway))
	if g := set.Gateways[0]; g.Namespace != "default" || g.Spec.Deployment.Replicas == nil || *g.Spec.Deployment.Replicas != 2 {
		t.Errorf("namespace %q, deployment %+v", g.Namespace, g.Spec.Deployment)
	}
}

func TestObjectsWithoutANamespaceJoinTheGateways(t *testing.T) {
	inShop := strings.Replace(gateway, "  name: shop\n", "  name: shop\n  namespace: retail\n", 1)
	elsewhere := strings.Replace(account, "  name: acme\n", "  name: acme\n  namespace: other\n", 1)
	set, _ := manifest.Load(testenv.WriteFile(t, "m.yaml", stream(elsewhere, inShop, key(1))))
	got := set.Admit("retail", 0, time.Now()).String()
	if set.Keys[0].Namespace != "retail" || !strings.Contains(got, `Account "acme" is not in these files`) {
		t.Errorf("the key is in %q, with: %s", set.Keys[0].Namespace, got)
	}
}

func TestAnInvalidEditLeavesTheLastValidVersion(t *testing.T) {
	path := testenv.WriteFile(t, "m.yaml", stream(account, key(1), key(2)))
	loader := manifest.NewLoader(path)
	load := func(wantFaults int, want string) {
		t.Helper()
		set, problems := loader.Load()
		got := fmt.Sprint(len(set.Accounts))
		for _, key := range set.Keys {
			got += fmt.Sprint(" ", key.Name, ":", key.Spec.Revoked)
		}
		if got != want || len(problems) != wantFaults {
			t.Fatalf("got %s, want %s; problems:\n%s", got, want, problems)
		}
	}
	load(0, "1 key-1:false key-2:false")
	write(t, path, stream(account, key(1)+"  typo: 1\n", key(2)+"  revoked: true\n"))
	load(1, "1 key-1:false key-2:true")
	write(t, path, "{ not yaml")
	load(1, "1 key-1:false key-2:true")
	if err := os.Remove(path); err != nil {
		t.Fatal(err)
	}
	load(1, "0")
}

// Whatever is written as a schema's example, YAML as kubectl writes it and JSON give the same value.
func TestValuesSurviveYAMLAndJSON(t *testing.T) {
	scalar := rapid.OneOf(
		rapid.SampledFrom([]any{nil, true, "no", "NO", "y", "null", "~", "0123", "1e3", "0x1f", "2027-01-02", "1:30", "a: b", "*x", " ", 1.5, 1e-7}),
		rapid.Int64().AsAny(), rapid.StringMatching(`[ -~é🙂\n\t]{0,12}`).AsAny(),
	)
	path := filepath.Join(t.TempDir(), "m")
	rapid.Check(t, func(r *rapid.T) {
		name := rapid.StringMatching(`[a-zA-Z0-9 :#]{1,3}`)
		example := testenv.Must(json.Marshal(map[string]any{"examples": rapid.SliceOfN(rapid.MapOfN(name, scalar, 0, 3), 1, 3).Draw(r, "example")}))
		asJSON := fmt.Sprintf(`{"apiVersion":"postern.dev/v1alpha1","kind":"MCPToolSet","metadata":{"name":"t"},"spec":{"gatewayRef":{"name":"g"},
			"tools":[{"name":"t","description":"d","request":{"path":"/"},"input":%s}]}}`, example)
		for _, text := range []string{asJSON, string(testenv.Must(yaml.JSONToYAML([]byte(asJSON))))} {
			write(t, path, text)
			set, problems := manifest.Load(path)
			if len(problems) > 0 {
				r.Fatal(problems)
			}
			if got := set.ToolSets[0].Spec.Tools[0].Input.Raw; string(got) != string(example) {
				r.Fatalf("%s\nreads as %s", text, got)
			}
		}
	})
}
