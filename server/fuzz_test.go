package server

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

// FuzzJSONRPC holds that any body gets a well-formed answer, and that no field outside the allow-list leaves.
func FuzzJSONRPC(f *testing.F) {
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if body, _ := io.ReadAll(r.Body); len(body) > 0 && !json.Valid(body) || !strings.HasPrefix(r.URL.Path, "/v1/things") {
			w.WriteHeader(http.StatusTeapot)
		}
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, `{"id":1,"note":"Zq9private"}`)
	}))
	defer api.Close()
	s := newTestServer(f, `
upstreams: [{name: api, url: "`+api.URL+`/v1"}]
tools:
- name: t
  input: {properties: {id: {type: string}, size: {type: integer, maximum: 9}, tags: {type: array}}}
  request: {method: POST, path: "/things/{id}"}
  response: {fields: [id]}
resourceGroups: [{name: g, resources: [{uri: /things, allowWrite: true, response: {fields: [id]}}]}]
agents: [{name: a, instructions: i}]
`)
	for _, seed := range []string{
		`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"t","arguments":{"id":"a","size":"3","tags":[{}]}}}`,
		`[{"jsonrpc":"2.0","id":"a","method":"prompts/get","params":{"name":"a"}},{"jsonrpc":"2.0","method":"notifications/cancelled"},7]`,
		`{"jsonrpc":"2.0","id":1,"method":"resources/g/write","params":{"uri":"/things/1?a=b","contents":[{"text":"{}"}]}}`,
		`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"read_resource","arguments":{"uri":"/things"}}}`,
		`{"jsonrpc":"2.0","id":1,"method":"tools/list","params":{"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}}}}`,
		`{"jsonrpc":"2.0","id":1,"method":"initialize"}`,
	} {
		f.Add([]byte(seed), false)
		f.Add([]byte(seed), true)
	}
	f.Fuzz(func(t *testing.T, body []byte, modern bool) {
		request, w := httptest.NewRequest(http.MethodPost, "/mcp", bytes.NewReader(body)), httptest.NewRecorder()
		if modern {
			request.Header = http.Header{"Mcp-Protocol-Version": {"2026-07-28"}, "Mcp-Method": {"tools/list"}}
		}
		request.Header.Set("Authorization", "Bearer "+testKey)
		s.ServeHTTP(w, request)
		reply := w.Body.Bytes()
		if w.Code >= 500 || (w.Code == http.StatusAccepted) != (len(reply) == 0) || len(reply) > 0 && !json.Valid(reply) {
			t.Fatalf("%q got %d %s", body, w.Code, reply)
		}
		for _, never := range []string{"Zq9private", "teapot"} {
			if bytes.Contains(reply, []byte(never)) && !bytes.Contains(body, []byte(never)) {
				t.Fatalf("%q got %s", body, reply)
			}
		}
	})
}
