package gateway

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/postern-mcp/postern/test/clients"
	"github.com/postern-mcp/postern/test/contract"
	"github.com/postern-mcp/postern/test/testenv"
)

// peer is an MCP server on the official SDK. With sessions it speaks only the legacy revisions.
type peer struct {
	url, name string
	sessions  bool
	server    atomic.Pointer[mcp.Server]
	handler   atomic.Pointer[mcp.StreamableHTTPHandler]
	// waiting and cancelled tell of calls of the tool "wait".
	waiting, cancelled chan struct{}
}

func newPeer(t *testing.T, name string, sessions bool) *peer {
	p := &peer{name: name, sessions: sessions, waiting: make(chan struct{}, 10), cancelled: make(chan struct{}, 10)}
	p.restart()
	p.url = listen(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { p.handler.Load().ServeHTTP(w, r) }))
	return p
}

func (p *peer) addTool(name string, call func(context.Context, *mcp.CallToolRequest) string) {
	tool := &mcp.Tool{Name: name, Description: name, InputSchema: object{"type": "object", "properties": object{}}}
	p.server.Load().AddTool(tool, func(ctx context.Context, r *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: call(ctx, r)}}, IsError: strings.Contains(string(r.Params.Arguments), "fail")}, nil
	})
}

// restart forgets every session.
func (p *peer) restart() {
	server := mcp.NewServer(&mcp.Implementation{Name: p.name, Version: "1"}, &mcp.ServerOptions{PageSize: 3})
	p.server.Store(server)
	p.addTool("find", func(_ context.Context, r *mcp.CallToolRequest) string {
		return fmt.Sprint(p.name, " ", r.Params.Name, " ", r.Extra.Header.Get("X-Postern-Subject"), r.Extra.Header.Get("Authorization"))
	})
	p.addTool("session", func(_ context.Context, r *mcp.CallToolRequest) string { return r.Session.ID() })
	p.addTool("wait", func(ctx context.Context, r *mcp.CallToolRequest) string {
		_ = r.Session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{ProgressToken: r.Params.GetProgressToken(), Progress: 1})
		p.waiting <- struct{}{}
		<-ctx.Done()
		p.cancelled <- struct{}{}
		return ""
	})
	for _, name := range []string{"a", "b", "c", "json"} {
		p.addTool(name, func(context.Context, *mcp.CallToolRequest) string { return `{"id":1,"url":"private"}` })
	}
	server.AddPrompt(&mcp.Prompt{Name: "greet"}, func(context.Context, *mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
		return &mcp.GetPromptResult{Messages: []*mcp.PromptMessage{{Role: "user", Content: &mcp.TextContent{Text: "from " + p.name}}}}, nil
	})
	server.AddResource(&mcp.Resource{Name: p.name, URI: p.name + "://readme"}, func(_ context.Context, r *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
		return &mcp.ReadResourceResult{Contents: []*mcp.ResourceContents{{URI: r.Params.URI, Text: "from " + p.name}}}, nil
	})
	options := &mcp.StreamableHTTPOptions{Stateless: !p.sessions, PropagateRequestCancellation: true}
	p.handler.Store(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, options))
}

// servePair runs two replicas on one Redis. The gateway's callers reach them in turn.
func servePair(t *testing.T, spec string) *gateway {
	g := serve(t, spec, "--redis", testenv.Redis(t).URL)
	replicas := []string{g.Server.URL, testenv.Serve(t, g.args...).URL}
	var turn atomic.Int32
	front := listen(t, &httputil.ReverseProxy{FlushInterval: -1, Rewrite: func(r *httputil.ProxyRequest) {
		target, _ := url.Parse(replicas[turn.Add(1)%2])
		r.SetURL(target)
	}})
	g.Caller.Server, g.admin.Server, g.stranger.Server = front, front, front
	return g
}

func bothEras(t *testing.T) (g *gateway, crm, wiki *peer) {
	t.Parallel()
	crm, wiki = newPeer(t, "crm", false), newPeer(t, "wiki", true)
	return servePair(t, fmt.Sprintf("  upstreams: [{name: crm, url: %s, mcp: {}}, {name: wiki, url: %s, mcp: {}}]\n", crm.url, wiki.url)), crm, wiki
}

func TestEveryClientReachesBothErasOverTwoReplicas(t *testing.T) {
	g, _, _ := bothEras(t)
	for _, c := range []struct {
		clients.Session
		revision string
	}{{clients.Session{Client: clients.V1}, "2025-11-25"}, {clients.Session{Client: clients.V2}, "2025-11-25"}, {clients.Session{Client: clients.V2, Negotiate: "auto"}, "2026-07-28"}} {
		c.URL, c.Token = g.Caller.URL(), g.admin.Token
		calls := []clients.Call{{Method: "tools/list"}}
		for _, name := range []string{"crm", "wiki"} {
			calls = append(calls, clients.Tool(name+"_find", object{}),
				clients.Call{Method: "prompts/get", Params: object{"name": name + "_greet"}}, clients.Call{Method: "resources/read", Params: object{"uri": name + "://readme"}})
		}
		seen := c.Run(t, calls...)
		contract.WantEqual(t, "revision", seen.ProtocolVersion, c.revision)
		contract.WantEqual(t, "tools", len(seen.Outcomes[0].Names(t, "tools")), 14)
		for i, text := range []string{`"crm find ada"`, "from crm", "from crm", `"wiki find ada"`, "from wiki", "from wiki"} {
			want(t, string(seen.Outcomes[i+1].Result)+seen.Outcomes[i+1].Error, text)
		}
	}
	for _, revision := range []string{"2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25", "2026-07-28"} {
		transport := &mcp.StreamableClientTransport{Endpoint: g.Caller.URL(), HTTPClient: &http.Client{Transport: g.admin}}
		session, err := mcp.NewClient(&mcp.Implementation{Name: "test", Version: "1"}, nil).Connect(t.Context(), transport, &mcp.ClientSessionOptions{ProtocolVersion: revision})
		if err != nil {
			t.Fatal(err)
		}
		contract.WantEqual(t, "revision", session.InitializeResult().ProtocolVersion, revision)
		for _, name := range []string{"crm", "wiki"} {
			result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: name + "_find"})
			want(t, contract.Encode(t, result)+fmt.Sprint(err), `"`+name+` find ada"`)
		}
		session.Close()
	}
	for _, era := range []string{"legacy", "modern"} {
		for _, name := range []string{"crm", "wiki"} {
			ran := testenv.Run(t, clients.Program(t, "mcp-inspector", "--cli", g.Caller.URL(), "--transport", "http", "--protocol-era", era, "--stored-auth-only",
				"--format", "json", "--method", "tools/call", "--tool-name", name+"_find", "--header", "Authorization: Bearer "+g.admin.Token))
			want(t, ran.Stdout+ran.Stderr, name+" find ada")
		}
	}
}

func TestUpstreamSessionsBelongToOneCaller(t *testing.T) {
	g, _, wiki := bothEras(t)
	sessions := func() (all []string) {
		for _, c := range []contract.Caller{g.Caller, g.admin, g.stranger} {
			first, onOtherReplica := c.Tool(t, "wiki_session", nil).Text(t), c.Tool(t, "wiki_session", nil).Text(t)
			contract.WantEqual(t, "the caller's session", onOtherReplica, first)
			all = append(all, first)
		}
		return all
	}
	before := sessions()
	wiki.restart()
	all := slices.Concat(before, sessions())
	slices.Sort(all)
	contract.WantEqual(t, "distinct sessions", len(slices.Compact(all)), 6)
}

func TestProgressStreamsAndCancellationIsPassedOn(t *testing.T) {
	g, crm, wiki := bothEras(t)
	const modernMeta = `,"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}`
	for _, p := range []*peer{crm, wiki} {
		for _, meta := range []string{"", modernMeta} {
			c := g.WithHeader("Accept", "application/json, text/event-stream").WithHeader("Mcp-Session-Id", "one")
			if meta != "" {
				c = c.WithHeader("MCP-Protocol-Version", "2026-07-28").WithHeader("Mcp-Method", "tools/call").WithHeader("Mcp-Name", p.name+"_wait")
			}
			request, _ := http.NewRequest(http.MethodPost, c.URL(), strings.NewReader(
				fmt.Sprintf(`{"jsonrpc":"2.0","id":7,"method":"tools/call","params":{"name":"%s_wait","_meta":{"progressToken":"mine"%s}}}`, p.name, meta)))
			response, err := c.RoundTrip(request)
			if err != nil {
				t.Fatal(err)
			}
			event, _ := bufio.NewReader(response.Body).ReadString('}')
			want(t, event, "notifications/progress", `"progressToken":"mine"`)
			<-p.waiting
			if meta == "" {
				// It reaches the other replica.
				c.Post(t, `{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":7}}`).WantStatus(t, 202)
			} else {
				response.Body.Close()
			}
			testenv.Eventually(t, func() error { return contains(fmt.Sprint(len(p.cancelled)), "1") })
			<-p.cancelled
			response.Body.Close()
		}
	}
}

func TestATimedOutCallIsNotReplayed(t *testing.T) {
	t.Parallel()
	wiki := newPeer(t, "wiki", true)
	g := serve(t, fmt.Sprintf("  upstreams: [{name: wiki, url: %s, timeout: 3s, mcp: {}}]\n", wiki.url))
	testenv.Eventually(t, func() error { return contains(g.RPC(t, "tools/list", nil).Body, "wiki_wait") })
	want(t, g.Tool(t, "wiki_wait", nil).ErrorText(t), "did not answer within 3s")
	g.audited(t, `"tool":"wiki_wait"`, `"outcome":"unknown"`)
	contract.WantEqual(t, "calls", len(wiki.waiting), 1)
}

func TestDeadAndHangingUpstreamsTakeNoOtherDown(t *testing.T) {
	t.Parallel()
	spec, peers := "  upstreams:\n", []*peer{}
	for i := range 8 {
		peers = append(peers, newPeer(t, fmt.Sprint("p", i), i%2 == 0))
		spec += fmt.Sprintf("  - {name: p%d, url: %s, mcp: {include: [find, new], refresh: 200ms}}\n", i, peers[i].url)
	}
	late := newPeer(t, "late", true)
	hanging := make(chan struct{})
	heal := sync.OnceFunc(func() { close(hanging) })
	defer heal()
	spec += fmt.Sprintf("  - {name: dead, url: \"http://%s\", mcp: {}}\n  - {name: late, timeout: 5m, url: %s, mcp: {include: [find]}}\n", testenv.FreeAddress(t),
		listen(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			<-hanging
			late.handler.Load().ServeHTTP(w, r)
		})))
	g := serve(t, spec)
	listed := func(count int) {
		t.Helper()
		testenv.Eventually(t, func() error {
			if tools := names(t, g.Caller, "tools/list", "tools"); len(tools) != count {
				return errors.New(fmt.Sprint("listed: ", tools))
			}
			return nil
		})
	}
	listed(8)
	for _, p := range peers {
		want(t, g.Tool(t, p.name+"_find", nil).Text(t), p.name+" find")
	}
	want(t, fmt.Sprintf("%+v", contract.Report(t, g.Server).Upstreams), "Name:dead Healthy:false Message:it refused the connection", "Name:late Healthy:false", "Name:p7 Healthy:true")
	want(t, contract.Admin(t, g.Server, "/metrics").Body, `postern_upstream_healthy{upstream="dead"} 0`, `postern_upstream_healthy{upstream="late"} 0`)

	heal()
	for _, p := range peers[:2] {
		p.sessions = !p.sessions // it comes back in the other era
		p.restart()
		p.addTool("new", func(context.Context, *mcp.CallToolRequest) string { return "new" })
		want(t, g.Tool(t, p.name+"_find", nil).Text(t), p.name+" find")
	}
	listed(11)
}

func TestFederatedNamesRolesAndViews(t *testing.T) {
	t.Parallel()
	crm, wiki, vault := newPeer(t, "crm", false), newPeer(t, "wiki", true), newPeer(t, "vault", false)
	g := serve(t, fmt.Sprintf(`  upstreams:
  - {name: crm, url: %s, mcp: {prefix: "", include: [find, "js*"]}, headers: [{name: Authorization, prefix: "Bearer ", secretKeyRef: {name: api, key: token}}]}
  - {name: wiki, url: %s, mcp: {prefix: "", exclude: [a, b, c, wait, json, greet]}}
  - {name: vault, url: %s, mcp: {roles: [admin], include: [find, greet, "vault://*"]}}
  agents: [{name: discreet, instructions: Be discreet., tools: [json], omit: [url]}]
`, crm.url, wiki.url, vault.url))
	contract.WantEqual(t, "tools", names(t, g.Caller, "tools/list", "tools"), []string{"find", "json", "session"})
	want(t, g.Tool(t, "find", nil).Text(t), "crm find key-01Bearer upstream-token")
	contract.WantEqual(t, "a failure", g.Tool(t, "find", object{"fail": true}).ErrorText(t), "crm find key-01Bearer [redacted]")
	want(t, g.Stderr.String(), `"name":"find"`, "is taken by")
	want(t, fmt.Sprint(contract.Report(t, g.Server).Upstreams[1].Skipped), `find the name "find" is taken by upstream "crm"`)

	contract.WantEqual(t, "prompts", names(t, g.Caller, "prompts/list", "prompts"), []string{"discreet"})
	contract.WantEqual(t, "resources", names(t, g.Caller, "resources/list", "resources"), []string{"wiki"})
	for method, params := range map[string]object{"tools/call": {"name": "vault_find"}, "prompts/get": {"name": "vault_greet"}, "resources/read": {"uri": "vault://readme"}} {
		want(t, g.RPC(t, method, params).Body, "one of the roles: admin")
		wantNot(t, g.admin.RPC(t, method, params).Result(t), "roles")
	}
	g.RPC(t, "resources/read", object{"uri": "crm://readme"}).WantError(t, -32002)

	g.Endpoint += "/agents/discreet"
	contract.WantEqual(t, "in the view", g.Tool(t, "json", nil).Text(t), `{"id":1}`)
	g.Tool(t, "find", nil).WantError(t, -32602)
}

func TestARequestOfASessionlessServerFailsAtOnce(t *testing.T) {
	t.Parallel()
	g := serve(t, fmt.Sprintf("  upstreams: [{name: old, url: %s, mcp: {}}]\n", listen(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var request struct {
			ID     json.RawMessage
			Method string
		}
		if _ = json.NewDecoder(r.Body).Decode(&request); request.Method != "tools/call" {
			answer(w, 200, `{"id":%s,"result":{"protocolVersion":"2025-11-25","capabilities":{"tools":{}},"tools":[{"name":"ask","inputSchema":{"type":"object"}}]}}`, request.ID)
			return
		}
		w.Header().Set("Content-Type", "Text/Event-Stream")
		fmt.Fprintf(w, "event: other\ndata: {\"id\":%s,\"result\":{}}\n\n", request.ID)
		fmt.Fprint(w, "data: {\"id\":1,\"method\":\"elicitation/create\"}\r\n\r\n")
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	}))))
	testenv.Eventually(t, func() error { return contains(g.RPC(t, "tools/list", nil).Body, "old_ask") })
	want(t, g.Tool(t, "old_ask", nil).ErrorText(t), "elicitation/create", "does not relay")
}
