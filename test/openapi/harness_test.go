package openapi

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/postern-mcp/postern/internal/bundle"
	"github.com/postern-mcp/postern/test/clients"
	"github.com/postern-mcp/postern/test/contract"
	"github.com/postern-mcp/postern/test/testenv"
	"github.com/postern-mcp/postern/test/testenv/kube"
)

func TestMain(m *testing.M) { kube.Main(m) }

type object = contract.Object

// noAPI is the upstream of tests that make no call.
const noAPI = "http://127.0.0.1:1"

// gateway is a running server, and a caller with a key to it.
type gateway struct {
	contract.Caller
	server *testenv.Server
}

var exportLine = regexp.MustCompile(`(?m)^export POSTERN_URL=(http://[^/ ]+)(\S+) POSTERN_KEY=(\S+)$`)

// serveDocument runs the one line, and calls as the line that it prints says.
func serveDocument(t testing.TB, document string, flags ...string) gateway {
	t.Helper()
	g := gateway{server: testenv.Serve(t, append([]string{"--openapi", document, "--requests-per-minute=100000"}, flags...)...)}
	testenv.Eventually(t, func() error {
		match := exportLine.FindStringSubmatch(g.server.Stdout.String())
		if match == nil {
			return errors.New("no export line is printed")
		}
		g.Caller = contract.Caller{Server: match[1], Endpoint: match[2], Token: match[3]}
		return nil
	})
	return g
}

// serveManifests serves a gateway named api, and calls it with a key of the account acme.
func serveManifests(t testing.TB, manifests string, env ...string) gateway {
	t.Helper()
	keys := contract.Keys{Gateway: "api", Prefix: "pst_"}
	keys.AddAccount("acme", "")
	key := keys.Add("acme", "")
	return callerOf(testenv.ServeWithEnv(t, env, "-f", testenv.WriteFile(t, "api.yaml", manifests), "-f", keys.File(t)), key)
}

func callerOf(server *testenv.Server, key string) gateway {
	return gateway{server: server, Caller: contract.Caller{Server: server.URL, Endpoint: "/mcp", Token: key}}
}

// gatewayWith is the manifest of the gateway api, with the given members of its spec in flow style.
func gatewayWith(spec string) string {
	return "---\napiVersion: postern.dev/v1alpha1\nkind: MCPGateway\nmetadata: {name: api}\nspec: {" + spec + "}\n"
}

func secretWith(t testing.TB, name string, values map[string]string) string {
	return fmt.Sprintf("---\napiVersion: v1\nkind: Secret\nmetadata: {name: %s, labels: {postern.dev/credential: 'true'}}\nstringData: %s\n",
		name, contract.Encode(t, values))
}

// listedTool is an entry of tools/list.
type listedTool struct {
	Name, Title, Description  string
	InputSchema, OutputSchema object
	Annotations               map[string]any
}

func (g gateway) tools(t testing.TB) []listedTool {
	t.Helper()
	return contract.Decode[struct{ Tools []listedTool }](t, g.RPC(t, "tools/list", nil).Result(t)).Tools
}

func namesOf(tools []listedTool) []string {
	names := make([]string, len(tools))
	for i, tool := range tools {
		names[i] = tool.Name
	}
	return names
}

// call sends arguments as they are written, digit for digit.
func (g gateway) call(t testing.TB, tool, arguments string) contract.Reply {
	t.Helper()
	return g.Post(t, fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":%q,"arguments":%s}}`, tool, arguments))
}

func (g gateway) status(t testing.TB) bundle.Report {
	t.Helper()
	return contract.Report(t, g.server)
}

// api is an upstream that notes each request.
type api struct {
	*httptest.Server
	mu   sync.Mutex
	seen []seen
}

type seen struct {
	*http.Request
	body string
}

// newAPI returns an API that is yet to be started. Without a handler it answers 204.
func newAPI(t testing.TB, handler http.HandlerFunc) *api {
	a := &api{}
	a.Server = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body) // a broken body shows as a short one
		r.Body = io.NopCloser(strings.NewReader(string(body)))
		a.mu.Lock()
		a.seen = append(a.seen, seen{r.Clone(t.Context()), string(body)})
		a.mu.Unlock()
		if handler == nil {
			w.WriteHeader(http.StatusNoContent)
			return
		}
		handler(w, r)
	}))
	t.Cleanup(a.Close)
	return a
}

func startAPI(t testing.TB, handler http.HandlerFunc) *api {
	a := newAPI(t, handler)
	a.Start()
	return a
}

// take returns the requests since the last take.
func (a *api) take() []seen {
	a.mu.Lock()
	defer a.mu.Unlock()
	requests := a.seen
	a.seen = nil
	return requests
}

func (a *api) takeOne(t testing.TB) seen {
	t.Helper()
	requests := a.take()
	if len(requests) != 1 {
		t.Fatalf("the API got %d requests, want 1", len(requests))
	}
	return requests[0]
}

func (a *api) host() string {
	u, _ := url.Parse(a.URL)
	return u.Host
}

func wantContains(t testing.TB, got, want string) {
	t.Helper()
	if !strings.Contains(got, want) {
		t.Errorf("got %.2000q, want it to hold %q", got, want)
	}
}

// npmFile returns a path within the npm packages, which it installs if need be.
func npmFile(t testing.TB, name string) string {
	t.Helper()
	return clients.Script(t, filepath.Join("node_modules", name)).Args[1]
}

func gitHubDocument(t testing.TB) string {
	return npmFile(t, "@octokit/openapi/generated/api.github.com.json")
}

// runImport returns what `postern import` prints with all methods.
func runImport(t testing.TB, document string, flags ...string) testenv.Result {
	t.Helper()
	result := testenv.Run(t, testenv.Postern(t, append([]string{"import", document, "--methods=all"}, flags...)...))
	if result.Code != 0 {
		t.Fatalf("importing %s: %s", document, result.Stderr)
	}
	return result
}
