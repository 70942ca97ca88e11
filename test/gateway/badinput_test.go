package gateway

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/postern-mcp/postern/test/contract"
)

const docTool = `  tools:
  - name: doc
    input:
      properties:
        name: {type: string}
        limit: {type: integer, minimum: 1}
        ids: {type: array, items: {type: integer}}
        note: {type: string}
      required: [name]
    request: {path: "/docs/{name}"}
    rest: {path: "/docs/{name}"}
`

func TestBadRequestsAreRefusedBeforeAnyUpstreamCall(t *testing.T) {
	t.Parallel()
	var calls atomic.Int32
	g := serveAPI(t, func(http.ResponseWriter, *http.Request) { calls.Add(1) }, docTool)
	call := func(arguments string) string {
		return `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"doc","arguments":` + arguments + `}}`
	}
	for body, cause := range map[string]string{
		``: "not valid JSON", `{"jsonrpc":`: "at byte 11", `{} {}`: "not valid JSON", "\"\xff\"": "UTF-8",
		strings.Repeat("[", 500_000): "nested more than 256", call(`{"name":"a","name":"b"}`): "duplicate",
	} {
		want(t, g.Post(t, body).WantStatus(t, 400).WantError(t, -32700).Message, cause)
	}
	for _, body := range []string{`7`, `[]`, `{"jsonrpc":"2.0","id":null,"method":"ping"}`, `{"jsonrpc":"2.0","id":{},"method":"ping"}`, `{"jsonrpc":"2.0","id":1,"method":5}`} {
		g.Post(t, body).WantStatus(t, 400).WantError(t, -32600)
	}
	for _, body := range []string{call(`[1]`), `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":5}}`, `{"jsonrpc":"2.0","id":1,"method":"tools/call"}`} {
		g.Post(t, body).WantStatus(t, 200).WantError(t, -32602)
	}
	for arguments, cause := range map[string]string{
		`{}`: `missing argument \"name\"`, `{"name":5}`: "want string", `{"name":null}`: "want string", `{"name":"a","limit":0}`: "minimum",
		`{"name":"a","limit":"many"}`: "want integer", `{"name":"a","nome":1}`: `unknown argument \"nome\"`, `{"name":"a","limit":1e999999}`: "exponent",
		`{"name":""}`: "missing or empty", `{"name":"."}`: ".. segment", `{"name":".."}`: ".. segment", `{"name":"../admin"}`: ".. segment",
		`{"name":"a/..\\b"}`: ".. segment", `{"name":"..;x"}`: ".. segment",
	} {
		want(t, g.Post(t, call(arguments)).ErrorText(t), cause)
	}
	want(t, g.Do(t, "GET", "/docs/..%2Fadmin", nil).WantStatus(t, 400).Body, ".. segment")
	want(t, g.Do(t, "GET", "/docs/a?name=b", nil).WantStatus(t, 400).Body, "given twice")
	want(t, g.Post(t, strings.Repeat(" ", 1<<20+1)).WantStatus(t, 413).Body, "1048576 bytes")
	contract.WantEqual(t, "upstream calls", calls.Load(), 0)

	id := strings.Repeat("9", 100_000)
	want(t, g.Post(t, `{"jsonrpc":"2.0","id":`+id+`,"method":"ping"}`).Body, `"id":`+id+`,`)
}

func TestArgumentsAsModelsSendThem(t *testing.T) {
	t.Parallel()
	g := serveAPI(t, echo, docTool)
	for line, arguments := range map[string]object{
		"/v1/docs/q1%2Fa%20b%3Fx%23y":                   {"name": "q1/a b?x#y"},
		"/v1/docs/%252e%252e":                           {"name": "%2e%2e"},
		"/v1/docs/a?ids=1&ids=2&note=%5B1%2C2%5D":       {"name": "a", "ids": "[1,2]", "note": "[1,2]"},
		"/v1/docs/oak":                                  {"name": "oak", "limit": nil},
		"/v1/docs/a?limit=9007199254740993&note=%0D%0A": {"name": "a", "limit": 9007199254740993, "note": "\r\n"},
	} {
		want(t, g.Tool(t, "doc", arguments).Text(t), `"GET `+line+`"`)
	}
	want(t, g.Tool(t, "doc", object{"name": "1.0", "limit": json.Number("1e3"), "ids": json.RawMessage("[2.0,3]")}).Text(t), "/v1/docs/1.0?ids=2&ids=3&limit=1000")
	want(t, g.Tool(t, "doc", object{"name": "a", "limit": "2.0"}).Text(t), "/v1/docs/a?limit=2\"")
	want(t, g.Do(t, "GET", "/docs/a+b%2Fc?ids[]=4&limit=2", nil).Body, "GET /v1/docs/a%2Bb%2Fc?ids=4&limit=2")
}

func TestSlowBodyIsCutOff(t *testing.T) {
	t.Parallel()
	g := serveAPI(t, echo, docTool)
	conn, err := net.Dial("tcp", strings.TrimPrefix(g.Server.URL, "http://"))
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	fmt.Fprintf(conn, "POST /mcp HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer %s\r\nContent-Length: 100\r\n\r\n{", g.Token)
	response, err := http.ReadResponse(bufio.NewReader(conn), nil)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body)
	want(t, response.Status+string(body), "408", "did not arrive within 20s")
}
