package flowtly_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"

	"github.com/postern-mcp/postern/test/contract"
)

func TestInitialize(t *testing.T) {
	_, c := start(t)
	for _, params := range []object{nil, {"protocolVersion": "2024-11-05"}, {"protocolVersion": "2025-11-25"}} {
		result := contract.Decode[struct {
			ProtocolVersion, Instructions string
			Capabilities                  struct {
				Resources  map[string]bool
				Namespaces []string
			}
		}](t, c.RPC(t, "initialize", params).Result(t))

		contract.WantEqual(t, "revision", result.ProtocolVersion, "2024-11-05")
		contract.WantEqual(t, "resources", result.Capabilities.Resources, map[string]bool{"list": true, "read": true, "write": true})
		var want []string
		for _, namespace := range namespaces {
			want = append(want, namespace.name)
		}
		contract.WantEqual(t, "namespaces", result.Capabilities.Namespaces, want)
		contract.WantEqual(t, "number of namespaces", len(want), 19)
		for name := range agents {
			if !strings.Contains(result.Instructions, "- "+name+": ") {
				t.Errorf("the instructions do not say what %s is for", name)
			}
		}
	}
}

func TestHealthNeedsNoKey(t *testing.T) {
	f, c := start(t)
	c.as("").Do(t, http.MethodGet, "/health", nil).WantStatus(t, http.StatusOK)
	contract.WantEqual(t, "requests", len(f.tap.Take()), 0)
}

func TestProtocolErrors(t *testing.T) {
	_, c := start(t)
	c.Post(t, `{"jsonrpc":`).WantError(t, -32700)
	c.Post(t, `{"jsonrpc":"1.0","id":1,"method":"ping"}`).WantError(t, -32600)
	for _, unknown := range []string{"nonsense", "resources/nowhere/list", "resources/projects/delete"} {
		c.RPC(t, unknown, nil).WantError(t, -32601)
	}
}

func TestUpstreamFailuresCarryTheirStatus(t *testing.T) {
	f, c := start(t)
	want := func(reply contract.Reply, data string) {
		t.Helper()
		failure := reply.WantError(t, upstreamError)
		contract.WantEqual(t, "message", failure.Message, "Upstream Flowtly API failed")
		contract.WantJSON(t, string(failure.Data), data)
	}
	status := func(reply contract.Reply) int {
		t.Helper()
		return contract.Decode[struct{ Status int }](t, string(reply.WantError(t, upstreamError).Data)).Status
	}
	contract.WantEqual(t, "status", status(c.read(t, "projects", "/api/projects/999")), http.StatusNotFound)
	contract.WantEqual(t, "status", status(c.write(t, "", "/api/work-times", `{"seconds":0}`)), http.StatusUnprocessableEntity)

	f.intercept("/api/projects", func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		http.Error(w, "a stack trace", http.StatusServiceUnavailable)
	})
	want(c.read(t, "projects", "/api/projects"), `{"status":503}`)
	want(c.read(t, "logical", weekSummary), `{"status":503}`)

	f.intercept("/api/projects", func(http.ResponseWriter, *http.Request, http.Handler) { panic(http.ErrAbortHandler) })
	want(c.read(t, "projects", "/api/projects"), `{"status":502}`)
}

// intercept answers GETs of one path in the backend's place.
func (f *flowtly) intercept(path string, answer contract.Interceptor) {
	f.tap.Intercept(func(w http.ResponseWriter, r *http.Request, backend http.Handler) {
		if r.Method == http.MethodGet && r.URL.Path == path {
			answer(w, r, backend)
		} else {
			backend.ServeHTTP(w, r)
		}
	})
}

func TestTheOpenAPIDocumentDescribesTheCatalogue(t *testing.T) {
	_, c := start(t)
	body := c.Do(t, http.MethodGet, "/mcp/openapi.json", nil).WantStatus(t, http.StatusOK).Body
	document, err := openapi3.NewLoader().LoadFromData([]byte(body))
	if err != nil {
		t.Fatal(err)
	}
	if err := document.Validate(t.Context()); err != nil {
		t.Error(err)
	}
	if endpoint := document.Paths.Find("/mcp"); endpoint == nil || endpoint.Post == nil {
		t.Error("POST /mcp is not described")
	}
	for _, namespace := range namespaces {
		if !strings.Contains(body, method(namespace.name, "read")) {
			t.Errorf("%s is not described", namespace.name)
		}
	}
}
