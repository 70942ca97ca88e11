package ervazo_test

import (
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/postern-mcp/postern/test/contract"
)

func TestGetDescribesTheEndpointWithoutAKey(t *testing.T) {
	stranger := start(t).WithToken("")
	reply := stranger.Do(t, http.MethodGet, "/api/mcp", nil).WantStatus(t, http.StatusOK)
	contract.WantJSON(t, reply.Body, `{"name":"ervazo","mcp":"POST /api/mcp","protocol":"2025-03-26"}`)

	for _, accept := range []string{"text/event-stream", "application/json, text/event-stream"} {
		stranger.WithHeader("Accept", accept).Do(t, http.MethodGet, "/api/mcp", nil).WantStatus(t, http.StatusMethodNotAllowed)
	}
}

func TestOtherHTTPMethodsAreRefused(t *testing.T) {
	e := start(t)
	for _, method := range []string{http.MethodPut, http.MethodPatch, http.MethodDelete, http.MethodHead, http.MethodOptions} {
		for _, caller := range []contract.Caller{e.Caller, e.WithToken("")} {
			if status := caller.Do(t, method, "/api/mcp", nil).Status; status != http.StatusMethodNotAllowed {
				t.Errorf("%s gives %d", method, status)
			}
		}
	}
}

func TestBadKeysGet401BeforeAnyJSONRPC(t *testing.T) {
	keys := newKeys()
	bad := map[string]string{"missing": "", "unknown": "nal_" + strings.Repeat("x", 43), "revoked": keys.Add("acme", "revoked: true")}
	e := startWith(t, keys)
	for name, key := range bad {
		t.Run(name, func(t *testing.T) {
			caller := e.WithToken(key)
			rest := caller.Do(t, http.MethodGet, "/api/v1/dossiers", nil).WantStatus(t, http.StatusUnauthorized)
			for _, body := range []string{ping, "not JSON", strings.Repeat(" ", 40_001)} {
				contract.WantEqual(t, "body", caller.Post(t, body).WantStatus(t, http.StatusUnauthorized).Body, rest.Body)
			}
			wantNotJSONRPC(t, rest)
		})
	}
	e.wantBackendUntouched(t)
}

func TestPausedOrDisabledAccountsGet403(t *testing.T) {
	keys := newKeys()
	keys.AddAccount("paused", "paused: true")
	keys.AddAccount("disabled", "publicAPI: Disabled")
	refused := []string{keys.Add("paused", ""), keys.Add("disabled", "")}
	e := startWith(t, keys)
	for _, key := range refused {
		e.WithToken(key).Post(t, ping).WantStatus(t, http.StatusForbidden)
		e.WithToken(key).Do(t, http.MethodGet, "/api/v1/dossiers", nil).WantStatus(t, http.StatusForbidden)
	}
	e.wantBackendUntouched(t)
}

func TestAKeyGets120RequestsOverBothFaces(t *testing.T) {
	keys := newKeys()
	other := keys.Add("acme", "")
	e := startWith(t, keys)
	for range 60 {
		e.Post(t, ping).WantStatus(t, http.StatusOK)
		e.Do(t, http.MethodGet, "/api/v1/dossiers", nil).WantStatus(t, http.StatusOK)
	}
	e.Post(t, ping).WantStatus(t, http.StatusTooManyRequests)
	e.Do(t, http.MethodGet, "/api/v1/dossiers", nil).WantStatus(t, http.StatusTooManyRequests)
	e.WithToken(other).Post(t, ping).WantStatus(t, http.StatusOK)
}

func TestAnAccountHasEightWorkingKeys(t *testing.T) {
	keys := newKeys()
	var nine []string
	for range 9 {
		nine = append(nine, keys.Add("globex", ""))
	}
	e := startWith(t, keys)
	for _, key := range nine[:8] {
		e.WithToken(key).Post(t, ping).WantStatus(t, http.StatusOK)
	}
	e.WithToken(nine[8]).Post(t, ping).WantStatus(t, http.StatusUnauthorized)
}

func TestBodiesEndAt40000Bytes(t *testing.T) {
	e := start(t)
	framings := map[string]func(string) io.Reader{
		"sized":   func(body string) io.Reader { return strings.NewReader(body) },
		"chunked": func(body string) io.Reader { return io.MultiReader(strings.NewReader(body)) },
	}
	largest := ping + strings.Repeat(" ", 40_000-len(ping))
	for name, frame := range framings {
		t.Run(name, func(t *testing.T) {
			contract.WantJSON(t, e.Do(t, http.MethodPost, "/api/mcp", frame(largest)).Result(t), `{}`)
			for _, path := range []string{"/api/mcp", "/api/v1/dossiers/dos_1/notes"} {
				wantNotJSONRPC(t, e.Do(t, http.MethodPost, path, frame(largest+" ")).WantStatus(t, http.StatusRequestEntityTooLarge))
			}
		})
	}
}

func TestABodyThatIsNotJSONIsAParseError(t *testing.T) {
	e := start(t)
	for _, body := range []string{"", "hello", ping[:len(ping)-1], ping + "}", `[{"jsonrpc"`} {
		e.Post(t, body).WantStatus(t, http.StatusBadRequest).WantError(t, -32700)
	}
}

func TestNotificationsGetAnEmpty202(t *testing.T) {
	e := start(t)
	for _, method := range []string{"notifications/initialized", "notifications/anything"} {
		reply := e.Post(t, `{"jsonrpc":"2.0","method":"`+method+`"}`).WantStatus(t, http.StatusAccepted)
		contract.WantEqual(t, "body", reply.Body, "")
	}
}

func TestAnythingButOneRequestIsInvalidAndRunsNothing(t *testing.T) {
	e := start(t)
	const call = `"method":"tools/call","params":{"name":"add_task","arguments":{"dossierId":"dos_1","title":"x"}}`
	for name, body := range map[string]string{
		"batch":          `[{"jsonrpc":"2.0","id":1,` + call + `}]`,
		"empty batch":    `[]`,
		"scalar":         `7`,
		"old version":    `{"jsonrpc":"1.0","id":1,` + call + `}`,
		"number version": `{"jsonrpc":2.0,"id":1,` + call + `}`,
		"no version":     `{"id":1,` + call + `}`,
		"no id":          `{"jsonrpc":"2.0",` + call + `}`,
	} {
		t.Run(name, func(t *testing.T) {
			e.Post(t, body).WantStatus(t, http.StatusBadRequest).WantError(t, -32600)
		})
	}
	e.wantBackendUntouched(t)
}

func TestOtherMethodsAreNotFound(t *testing.T) {
	e := start(t)
	for _, method := range []string{
		"resources/list", "resources/read", "resources/templates/list", "prompts/list", "prompts/get",
		"logging/setLevel", "completion/complete", "server/discover", "nonsense",
	} {
		t.Run(method, func(t *testing.T) {
			contract.WantEqual(t, "message", e.RPC(t, method, nil).WantError(t, -32601).Message, "Method not found")
		})
	}
}

func TestIDsComeBackUnchanged(t *testing.T) {
	e := start(t)
	for _, id := range []string{
		`0`, `-7`, `1.5`, `9007199254740993`, strings.Repeat("9", 400), `""`, `"7"`, `"é \" <b>"`, `"` + strings.Repeat("x", 30_000) + `"`,
	} {
		reply := e.Post(t, `{"jsonrpc":"2.0","id":`+id+`,"method":"ping"}`).WantStatus(t, http.StatusOK)
		contract.WantEqual(t, "id", string(contract.Decode[struct{ ID json.RawMessage }](t, reply.Body).ID), id)
	}
}

func wantNotJSONRPC(t *testing.T, reply contract.Reply) {
	t.Helper()
	if strings.Contains(reply.Body, "jsonrpc") {
		t.Errorf("HTTP %d is answered in JSON-RPC: %s", reply.Status, reply.Body)
	}
}
