// Package flowtly_test holds the Flowtly example to the promises in its README.
package flowtly_test

import (
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/postern-mcp/postern/test/contract"
	"github.com/postern-mcp/postern/test/testenv"
)

type object = contract.Object

// Users of the sample data. All but gus belong to acme; ada belongs to globex too.
const (
	admin       = "ada"
	employee    = "ben"
	manager     = "cleo"
	recruiter   = "dev"
	director    = "eli"
	globexAdmin = "gus"
)

const (
	weekSummary   = "/logical/work-times/summary"
	invalidParams = -32602
	upstreamError = -32000
)

// flowtly is the example's backend, and the gateway's manifests.
type flowtly struct {
	*contract.Backend
	tap       *contract.Tap
	keys      *contract.Keys
	manifests string
}

func newFlowtly(t *testing.T) *flowtly {
	t.Helper()
	backend := contract.StartBackend(t, "flowtly")
	return &flowtly{
		Backend:   backend,
		tap:       contract.NewTap(t, backend.URL),
		keys:      &contract.Keys{Gateway: "flowtly", Prefix: "pst_"},
		manifests: contract.Manifests(t, "flowtly"),
	}
}

// start runs the example as it is, and returns a caller with the admin's token.
func start(t *testing.T) (*flowtly, caller) {
	t.Helper()
	f := newFlowtly(t)
	return f, f.serve(t, nil)
}

// serve starts one replica, and returns a caller with the admin's token.
func (f *flowtly) serve(t *testing.T, env []string, args ...string) caller {
	t.Helper()
	unset := []string{"FLOWTLY_API_KEY=", "REDIS_URL=", "CACHE_REDIS_URL="}
	server := testenv.ServeWithEnv(t, append(unset, env...),
		append(args, "-f", f.manifests, "-f", f.keys.File(t), "--upstream", "backend="+f.tap.URL)...)
	return caller{contract.Caller{Server: server.URL, Endpoint: "/mcp", Token: f.token(t, admin)}}
}

// edit makes later replicas serve a copy of the manifests, with one change to the gateway.
func (f *flowtly) edit(t *testing.T, old, replacement string) {
	t.Helper()
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS(f.manifests)); err != nil {
		t.Fatal(err)
	}
	file := filepath.Join(dir, "gateway.yaml")
	text := contract.ReadFile(t, file)
	if strings.Count(text, old) != 1 {
		t.Fatalf("gateway.yaml does not hold %q once", old)
	}
	if err := os.WriteFile(file, []byte(strings.Replace(text, old, replacement, 1)), 0o600); err != nil {
		t.Fatal(err)
	}
	f.manifests = dir
}

func (f *flowtly) liftLimit(t *testing.T) {
	t.Helper()
	f.edit(t, "requestsPerMinute: 600", "requestsPerMinute: 1000000")
}

// token signs a user in at the backend.
func (f *flowtly) token(t *testing.T, login string) string {
	t.Helper()
	reply := contract.Caller{Server: f.URL, Token: contract.GatewayToken}.Do(t, http.MethodPost, "/admin/tokens/"+login, nil)
	return contract.Decode[struct{ Token string }](t, reply.WantStatus(t, http.StatusCreated).Body).Token
}

// requests returns what reached the backend since the last call, but for checks of tokens.
func (f *flowtly) requests() []contract.Seen {
	return slices.DeleteFunc(f.tap.Take(), func(seen contract.Seen) bool { return seen.URL.Path == "/api/me" })
}

// request returns the one request since the last call.
func (f *flowtly) request(t *testing.T) contract.Seen {
	t.Helper()
	seen := f.requests()
	if len(seen) != 1 {
		t.Fatalf("want one request, got %v", seen)
	}
	return seen[0]
}

func (f *flowtly) wantNoRequests(t contract.TB) {
	t.Helper()
	if seen := f.requests(); len(seen) > 0 {
		t.Errorf("the backend was called: %s %s", seen[0].Method, seen[0].URL)
	}
}

// caller knows the namespace methods.
type caller struct{ contract.Caller }

func (c caller) as(token string) caller { return caller{c.WithToken(token)} }

func (c caller) in(instance string) caller { return caller{c.WithHeader("instance", instance)} }

func (c caller) agent(name string) caller {
	c.Endpoint = "/mcp/agents/" + name
	return c
}

func method(namespace, verb string) string {
	if namespace == "" {
		return "resources/" + verb
	}
	return "resources/" + namespace + "/" + verb
}

func (c caller) read(t contract.TB, namespace, uri string) contract.Reply {
	t.Helper()
	return c.RPC(t, method(namespace, "read"), object{"uri": uri})
}

func (c caller) write(t contract.TB, namespace, uri, payload string) contract.Reply {
	t.Helper()
	return c.RPC(t, method(namespace, "write"), object{"uri": uri, "contents": []object{{"text": payload}}})
}

// get reads a resource that must be there, and returns its JSON.
func (c caller) get(t contract.TB, namespace, uri string) string {
	t.Helper()
	return content(t, c.read(t, namespace, uri), uri)
}

// put makes a write that must succeed, and returns the reply's JSON.
func (c caller) put(t contract.TB, namespace, uri, payload string) string {
	t.Helper()
	return content(t, c.write(t, namespace, uri, payload), uri)
}

// content checks that a reply has the shape of a read, and returns its text.
func content(t contract.TB, reply contract.Reply, uri string) string {
	t.Helper()
	result := reply.Result(t)
	contents := contract.Decode[struct{ Contents []struct{ Text string } }](t, result).Contents
	if len(contents) != 1 {
		t.Fatalf("want one content, got %.500s", result)
	}
	contract.WantJSON(t, result, contract.Encode(t, object{
		"contents": []object{{"uri": uri, "text": contents[0].Text, "mimeType": "application/json"}},
	}))
	return contents[0].Text
}

// uris lists a namespace.
func (c caller) uris(t contract.TB, namespace string) []string {
	t.Helper()
	list := contract.Decode[struct{ Resources []struct{ URI, Name string } }](t, c.RPC(t, method(namespace, "list"), nil).Result(t))
	var uris []string
	for _, resource := range list.Resources {
		if resource.Name == "" {
			t.Errorf("%s has no name", resource.URI)
		}
		uris = append(uris, resource.URI)
	}
	return uris
}

// names returns the sorted names of the "tools" or "prompts".
func (c caller) names(t contract.TB, kind string) []string {
	t.Helper()
	var names []string
	for _, entry := range contract.Decode[map[string][]struct{ Name string }](t, c.RPC(t, kind+"/list", nil).Result(t))[kind] {
		names = append(names, entry.Name)
	}
	return sorted(names)
}

type page struct {
	Members []object `json:"hydra:member"`
}

func sorted(names []string) []string { return slices.Sorted(slices.Values(names)) }
