package flowtly_test

import (
	"net/http"
	"testing"

	"github.com/postern-mcp/postern/test/clients"
	"github.com/postern-mcp/postern/test/contract"
)

const (
	workspaceOrigin = "https://workspace.flowtly.eu"
	otherOrigin     = "https://other.example.com"
)

func (c caller) wantCORS(t *testing.T, origin, allowed, credentials string) {
	t.Helper()
	from := caller{c.WithHeader("Origin", origin)}
	preflight := from.as("").WithHeader("Access-Control-Request-Method", http.MethodPost).Do(t, http.MethodOptions, "/mcp", nil)
	for _, reply := range []contract.Reply{preflight, from.ping(t)} {
		contract.WantEqual(t, origin+" is refused", reply.Status == http.StatusForbidden, allowed == "")
		contract.WantEqual(t, "allowed origin", reply.Header.Get("Access-Control-Allow-Origin"), allowed)
		contract.WantEqual(t, "credentials", reply.Header.Get("Access-Control-Allow-Credentials"), credentials)
	}
}

func TestOnlyTheWorkspaceGetsCredentials(t *testing.T) {
	f, c := start(t)
	c.wantCORS(t, workspaceOrigin, workspaceOrigin, "true")
	for _, origin := range []string{otherOrigin, "null", "http://workspace.flowtly.eu", workspaceOrigin + ".example.com"} {
		c.wantCORS(t, origin, "", "")
	}

	f.edit(t, "["+workspaceOrigin+"]", "["+workspaceOrigin+`, "*"]`)
	open := f.serve(t, nil)
	open.wantCORS(t, workspaceOrigin, workspaceOrigin, "true")
	open.wantCORS(t, otherOrigin, "*", "")
}

func TestCORSInChromium(t *testing.T) {
	f := newFlowtly(t)
	// With the fallback on, a page needs no token, so only the origin check keeps it out.
	c := f.serve(t, []string{"FLOWTLY_API_KEY=" + f.token(t, admin)})
	const logTime = `{"jsonrpc":"2.0","id":1,"method":"tools/call",
		"params":{"name":"log_work_time","arguments":{"date":"2026-04-03","seconds":60}}}`
	headers := func(token string) map[string]string {
		return map[string]string{
			"Authorization": "Bearer " + token, "Content-Type": "application/json",
			"instance": "acme", "MCP-Protocol-Version": "2024-11-05",
		}
	}
	outcomes := clients.Browse(t,
		clients.Fetch{Origin: workspaceOrigin, URL: c.URL(), Headers: headers(c.Token), Body: logTime},
		clients.Fetch{Origin: workspaceOrigin, URL: c.URL(), Headers: headers("flw_wrong"), Body: logTime},
		clients.Fetch{Origin: otherOrigin, URL: c.URL(), Headers: headers(c.Token), Body: logTime},
		clients.Fetch{Origin: otherOrigin, URL: c.URL(), Body: logTime}, // needs no preflight
	)

	contract.Reply{Status: outcomes[0].Status, Body: outcomes[0].Body}.Text(t)
	if outcomes[1].Status != http.StatusUnauthorized || outcomes[1].Headers["www-authenticate"] == "" {
		t.Errorf("the page cannot read the challenge: %+v", outcomes[1])
	}
	contract.WantEqual(t, "the other origin's fetches", outcomes[2:], []clients.Fetched{{Blocked: true}, {Blocked: true}})
	contract.WantEqual(t, "the one write", f.request(t).Method, http.MethodPost)
}
