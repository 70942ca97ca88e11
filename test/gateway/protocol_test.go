package gateway

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/postern-mcp/postern/test/clients"
	"github.com/postern-mcp/postern/test/contract"
)

const stockTools = `  server: {cors: {allowedOrigins: ["HTTPS://App.Example.com:443/"]}}
  rateLimit: {requestsPerMinute: 6}
  tools:
  - name: stock
    title: Stock
    input: {properties: {region: {type: string, x-mcp-header: Region}}}
    output: {type: object, properties: {count: {type: integer}}, required: [count]}
    request: {path: /stock}
  - {name: counts, output: {type: array}, request: {path: /stock}, response: {jq: '[.count]'}}
  - {name: misfit, output: {type: object, required: [other]}, request: {path: /stock}}
  - {name: restock, roles: [admin], request: {method: DELETE, path: /stock}, rest: {method: DELETE, path: /stock}}
`

func serveStock(t *testing.T) *gateway {
	t.Parallel()
	return serveAPI(t, func(w http.ResponseWriter, _ *http.Request) { answer(w, 200, `{"count":3}`) }, stockTools)
}

func TestEachRevisionInItsOwnTerms(t *testing.T) {
	g := serveStock(t)
	const first = `"name":"stock","inputSchema":{"type":"object","properties":{"region":{"type":"string","x-mcp-header":"Region"}}}`
	const hints = `,"annotations":{"readOnlyHint":true,"destructiveHint":false}`
	for revision, entry := range map[string]string{
		"2024-11-05": first + "}", "2025-03-26": first + hints + "}",
		"2025-06-18": first + hints + `,"title":"Stock","outputSchema":`, "2025-11-25": first + hints + `,"title":"Stock","outputSchema":`,
	} {
		want(t, g.RPC(t, "initialize", object{"protocolVersion": revision}).Result(t), `"protocolVersion":"`+revision)
		c := g.WithHeader("MCP-Protocol-Version", revision)
		list := c.RPC(t, "tools/list", nil).Result(t)
		want(t, list, entry)
		wantNot(t, list+c.Tool(t, "counts", nil).Result(t), `"type":"array"`, "structuredContent", "resultType", "ttlMs")
		contract.WantEqual(t, revision+" is structured", strings.Contains(c.Tool(t, "stock", nil).Body, `"structuredContent":{"count":3}`), revision >= "2025-06-18")
	}
	want(t, g.RPC(t, "initialize", object{"protocolVersion": "2099-01-01"}).Result(t), `"protocolVersion":"2025-11-25"`)
	want(t, string(g.WithHeader("MCP-Protocol-Version", "2099-01-01").RPC(t, "ping", nil).WantStatus(t, 400).WantError(t, -32022).Data), `"2026-07-28"`, `"requested":"2099-01-01"`)
	want(t, g.Tool(t, "misfit", nil).ErrorText(t), "output schema", "other")

	want(t, modern(t, g.Caller, "server/discover", nil).Result(t), `"supportedVersions":["2026-07-28",`, `"cacheScope":"private"`, `serverInfo":{"name":"shop"`)
	want(t, modern(t, g.Caller, "tools/call", object{"name": "counts"}).Result(t), `"structuredContent":[3]`, `"resultType":"complete"`)
	modern(t, g.Caller, "ping", nil).WantStatus(t, 404).WantError(t, -32601)
	modern(t, g.Caller, "tools/list", object{"cursor": "x"}).WantStatus(t, 400).WantError(t, -32602)
	inZurich := object{"name": "stock", "arguments": object{"region": "Zürich"}}
	modern(t, g.WithHeader("Mcp-Param-Region", "=?base64?WsO8cmljaA==?="), "tools/call", inZurich).Text(t)
	for _, c := range []contract.Caller{g.Caller, g.WithHeader("Mcp-Param-Region", "Bern"), g.WithHeader("Mcp-Name", "counts")} {
		modern(t, c, "tools/call", inZurich).WantStatus(t, 400).WantError(t, -32020)
	}
}

func TestOfficialClientsTakeStructuredResults(t *testing.T) {
	g := serveStock(t)
	for _, session := range []clients.Session{{Client: clients.V1}, {Client: clients.V2, Negotiate: "auto"}} {
		session.URL, session.Token = g.Caller.URL(), g.Token
		seen := session.Run(t, clients.Call{Method: "tools/list"}, clients.Tool("stock", object{"region": "Zürich"}), clients.Tool("counts", object{}))
		contract.WantEqual(t, "revision", seen.ProtocolVersion, map[clients.Client]string{clients.V1: "2025-11-25", clients.V2: "2026-07-28"}[session.Client])
		want(t, string(seen.Outcomes[1].Result)+seen.Outcomes[1].Error, `"structuredContent":{"count":3}`)
		want(t, string(seen.Outcomes[2].Result)+seen.Outcomes[2].Error, `"text":"[3]"`)
	}
}

func TestBatches(t *testing.T) {
	g := serveStock(t)
	const ping, note = `{"jsonrpc":"2.0","id":"p","method":"ping"}`, `{"jsonrpc":"2.0","method":"notifications/initialized"}`
	batch := func(items ...string) string { return "[" + strings.Join(items, ",") + "]" }
	reply := g.stranger.Post(t, batch(note, ping, `7`, `{"jsonrpc":"2.0","id":2,"method":"initialize"}`)).WantStatus(t, 200)
	contract.WantEqual(t, "responses", len(contract.Decode[[]object](t, reply.Body)), 3)
	want(t, reply.Body, `[{"jsonrpc":"2.0","id":"p","result":{}},`, `"id":2,"error":{"code":-32600`)
	contract.WantEqual(t, "remaining", reply.Header.Get("RateLimit-Remaining"), "2")
	for range 3 {
		refused := g.stranger.Post(t, batch(ping, ping, ping)).WantStatus(t, 429)
		want(t, refused.Body+refused.Header.Get("RateLimit-Remaining"), "this batch counts as 3", "}2")
	}
	want(t, g.stranger.Post(t, batch(ping, ping, ping, ping, ping, ping, ping)).WantStatus(t, 400).Body, "never allows more than 6 at once")
	g.stranger.Post(t, batch(ping, ping)).WantStatus(t, 200)

	g.Post(t, batch(note, note)).WantStatus(t, 202)
	want(t, g.Post(t, "["+strings.Repeat(ping+",", 20)+ping+"]").WantStatus(t, 400).Body, "1 to 20")
	want(t, g.WithHeader("MCP-Protocol-Version", "2025-06-18").Post(t, batch(ping)).WantStatus(t, 400).Body, "only revision 2025-03-26")
}

func TestClientHabits(t *testing.T) {
	g := serveStock(t)
	for _, c := range []contract.Caller{
		g.WithHeader("Accept", "*/*"), g.WithHeader("Accept", "application/json"), g.WithHeader("Mcp-Session-Id", "from-before-a-restart"),
		{Server: g.Server.URL, Endpoint: "/mcp/", Token: g.Token}, g.WithToken("").WithHeader("Authorization", "bearer  "+g.Token),
	} {
		reply := c.RPC(t, "tools/list", nil).WantStatus(t, 200)
		contract.WantEqual(t, "type", reply.Header.Get("Content-Type"), "application/json")
	}
	g.Post(t, "\ufeff"+`{"jsonrpc":"2.0","id":1,"method":"ping"}`+"\r\n").Result(t)
	want(t, g.WithHeader("Accept", "text/event-stream").Do(t, "GET", "/mcp", nil).WantStatus(t, 405).Header.Get("Allow"), "POST")
	g.Do(t, "GET", "/.well-known/oauth-protected-resource", nil).WantStatus(t, 404)
	contract.WantEqual(t, "challenge", g.WithToken("pst_wrong").RPC(t, "ping", nil).WantStatus(t, 401).Header.Get("WWW-Authenticate"), "Bearer")
}

func TestOrigins(t *testing.T) {
	g := serveStock(t)
	page := g.WithToken("").WithHeader("Origin", "https://app.example.com")
	preflight := page.WithHeader("Access-Control-Request-Method", "POST").Do(t, "OPTIONS", "/mcp", nil).WantStatus(t, 204)
	want(t, preflight.Header.Get("Access-Control-Allow-Headers"), "Authorization", "MCP-Protocol-Version")
	refusal := page.RPC(t, "ping", nil).WantStatus(t, 401)
	want(t, fmt.Sprint(refusal.Header), "Allow-Origin:[https://app.example.com]", "Expose-Headers:[WWW-Authenticate")
	g.WithHeader("Origin", "https://other.example.com").RPC(t, "ping", nil).WantStatus(t, 403)
	g.WithHeader("Origin", "http://rebound.example.com").WithHeader("Host", "rebound.example.com").RPC(t, "ping", nil).WantStatus(t, 403)
}

func TestRolesHoldOnEveryFace(t *testing.T) {
	g := serveStock(t)
	contract.WantEqual(t, "listed", names(t, g.Caller, "tools/list", "tools"), []string{"stock", "counts", "misfit"})
	want(t, g.Tool(t, "restock", nil).ErrorText(t), "one of the roles: admin")
	g.Do(t, "DELETE", "/stock", nil).WantStatus(t, 403)
	wantNot(t, g.Do(t, "GET", "/mcp/openapi.json", nil).Body, "restock")
	wantNot(t, g.WithToken("").Do(t, "GET", "/mcp/openapi.json", nil).WantStatus(t, 200).Body, "stock")
	g.audited(t, `"tool":"restock"`, `"outcome":"denied"`, `"key":"key-01"`)
	g.admin.Do(t, "DELETE", "/stock", nil).WantStatus(t, 200)
	want(t, g.admin.Do(t, "GET", "/mcp/openapi.json", nil).Body, `"/stock":{"delete":`)
}
