// Package oauth_test signs in to the real server with JWTs.
package oauth_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/postern-mcp/postern/test/contract"
	"github.com/postern-mcp/postern/test/testenv"
)

type object = contract.Object

const manifest = `
apiVersion: postern.dev/v1alpha1
kind: MCPGateway
metadata: {name: shop}
spec:
  auth: %s
  upstreams: [{name: api, url: %q}]
  tools:
    - {name: whoami, request: {path: /whoami}, rest: {path: /api/whoami}}
    - {name: sign, request: {path: /whoami}, roles: [notary]}
  agents:
    - {name: clerk, instructions: Helps., tools: [whoami]}
    - {name: porter, instructions: Helps., tools: [whoami]}
`

// gateway stands before an API that answers with what it was told of its caller.
type gateway struct {
	contract.Caller
	server *testenv.Server
	api    *contract.Tap
	file   string
}

func newKeys() *contract.Keys { return &contract.Keys{Gateway: "shop", Prefix: "pst_"} }

func serve(t *testing.T, auth string, args ...string) gateway {
	t.Helper()
	echo := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(map[string]string{
			"account": r.Header.Get("X-Postern-Account"), "subject": r.Header.Get("X-Postern-Subject"),
			"roles": r.Header.Get("X-Postern-Roles"), "authorization": r.Header.Get("Authorization"),
		})
	}))
	t.Cleanup(echo.Close)
	g := gateway{api: contract.NewTap(t, echo.URL)}
	g.file = testenv.WriteFile(t, "gateway.yaml", fmt.Sprintf(manifest, auth, g.api.URL))
	g.server = testenv.Serve(t, append(args, "-f", g.file)...)
	g.Caller = contract.Caller{Server: g.server.URL, Endpoint: "/mcp"}
	return g
}

func (g gateway) ping(t *testing.T, token string) contract.Reply {
	t.Helper()
	return g.WithToken(token).RPC(t, "ping", nil)
}

func (g gateway) at(agent string) gateway {
	g.Endpoint += "/agents/" + agent
	return g
}
