// Package gateway tests the server from outside: the real binary, on manifests
// written in each test, in front of upstreams that the test plays.
package gateway

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/postern-mcp/postern/test/contract"
	"github.com/postern-mcp/postern/test/testenv"
)

type object = contract.Object

// gateway is a running server. It calls with a key that has no roles.
type gateway struct {
	contract.Caller
	*testenv.Server
	// admin has the role admin, and stranger belongs to another account.
	admin, stranger contract.Caller
	file            string
	args            []string
}

const manifestHead = `apiVersion: v1
kind: Secret
metadata: {name: api, labels: {postern.dev/credential: "true"}}
stringData: {token: upstream-token}
---
apiVersion: postern.dev/v1alpha1
kind: MCPGateway
metadata: {name: shop}
spec:
`

// serve runs a gateway with that spec, indented by two spaces.
func serve(t *testing.T, spec string, args ...string) *gateway {
	t.Helper()
	keys := &contract.Keys{Gateway: "shop", Prefix: "pst_"}
	keys.AddAccount("acme", "externalID: acme-7")
	keys.AddAccount("globex", "")
	const roomy = "requestsPerMinute: 100000"
	plain, admin, stranger := keys.Add("acme", roomy), keys.Add("acme", roomy+", subject: ada, roles: [admin]"), keys.Add("globex", "")
	g := &gateway{file: testenv.WriteFile(t, "gateway.yaml", manifestHead+spec)}
	g.args = append([]string{"-f", g.file, "-f", keys.File(t)}, args...)
	g.Server = testenv.Serve(t, g.args...)
	g.Caller = contract.Caller{Server: g.Server.URL, Endpoint: "/mcp", Token: plain}
	g.admin, g.stranger = g.WithToken(admin), g.WithToken(stranger)
	t.Cleanup(func() {
		for _, confidential := range []string{plain, admin, stranger, "upstream-token"} {
			if strings.Contains(g.Stdout.String()+g.Stderr.String(), confidential) {
				t.Errorf("a credential reached the log or the audit trail")
			}
		}
	})
	return g
}

// serveAPI runs a gateway whose one upstream is api, below the path /v1.
func serveAPI(t *testing.T, api http.HandlerFunc, spec string, args ...string) *gateway {
	t.Helper()
	return serve(t, fmt.Sprintf(`  upstreams:
  - name: api
    url: %s/v1
    timeout: 20s
    headers: [{name: Authorization, prefix: "Bearer ", secretKeyRef: {name: api, key: token}}]
`, listen(t, http.StripPrefix("/v1", api)))+spec, args...)
}

func listen(t *testing.T, handler http.Handler) string {
	server := httptest.NewServer(handler)
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	return server.URL
}

func answer(w http.ResponseWriter, status int, format string, args ...any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	fmt.Fprintf(w, format, args...)
}

// echo answers with what it was sent.
func echo(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	answer(w, http.StatusOK, `{"line":%q,"body":%q}`, r.Method+" "+r.RequestURI, body)
}

func (g *gateway) edit(t *testing.T, old, replacement string) {
	t.Helper()
	text, err := os.ReadFile(g.file)
	if err == nil {
		err = os.WriteFile(g.file, []byte(strings.Replace(string(text), old, replacement, 1)), 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
}

// audited waits for an audit line that holds all of the parts.
func (g *gateway) audited(t *testing.T, parts ...string) string {
	t.Helper()
	var found string
	testenv.Eventually(t, func() error {
		for found = range strings.Lines(g.Stdout.String()) {
			if contains(found, parts...) == nil {
				return nil
			}
		}
		return fmt.Errorf("no audit line has %q in:\n%s", parts, g.Stdout.String())
	})
	return found
}

func contains(text string, parts ...string) error {
	for _, part := range parts {
		if !strings.Contains(text, part) {
			return fmt.Errorf("want %q in %.600s", part, text)
		}
	}
	return nil
}

func want(t *testing.T, text string, parts ...string) {
	t.Helper()
	if err := contains(text, parts...); err != nil {
		t.Error(err)
	}
}

func wantNot(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Errorf("%q must not be in %.600s", part, text)
		}
	}
}

func names(t *testing.T, c contract.Caller, method, member string) []string {
	t.Helper()
	lists := contract.Decode[map[string]json.RawMessage](t, c.RPC(t, method, nil).Result(t))
	all := []string{}
	for _, entry := range contract.Decode[[]struct{ Name string }](t, string(lists[member])) {
		all = append(all, entry.Name)
	}
	return all
}

// modern sends a request of revision 2026-07-28.
func modern(t *testing.T, c contract.Caller, method string, params object) contract.Reply {
	t.Helper()
	meta := object{"io.modelcontextprotocol/protocolVersion": "2026-07-28", "io.modelcontextprotocol/clientCapabilities": object{"elicitation": object{}}}
	whole := object{}
	maps.Copy(whole, params)
	if more, ok := params["_meta"].(object); ok {
		maps.Copy(meta, more)
	}
	whole["_meta"] = meta
	c = c.WithHeader("MCP-Protocol-Version", "2026-07-28").WithHeader("Mcp-Method", method)
	for _, subject := range []string{"name", "uri"} {
		if text, ok := params[subject].(string); ok && c.Header["Mcp-Name"] == "" {
			c = c.WithHeader("Mcp-Name", text)
		}
	}
	return c.RPC(t, method, whole)
}
