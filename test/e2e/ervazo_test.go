//go:build e2e

package e2e

import (
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/postern-mcp/postern/internal/keys"
	"github.com/postern-mcp/postern/test/clients"
	"github.com/postern-mcp/postern/test/contract"
	"github.com/postern-mcp/postern/test/testenv"
	"github.com/postern-mcp/postern/test/testenv/live"
)

func mentions(text, wanted string) error {
	if !strings.Contains(text, wanted) {
		return fmt.Errorf("%q is not in %.600s", wanted, text)
	}
	return nil
}

func officialClients(t *testing.T, g *live.Gateway, key string) {
	session := g.Caller.WithToken(key).ConnectGoSDK(t)
	listed, err := session.ListTools(t.Context(), nil)
	testenv.Check(t, err)
	contract.WantEqual(t, "status.tools", g.Get(t, "{.status.tools}", g.Object), fmt.Sprint(len(listed.Tools)))
	result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "list_dossiers"})
	testenv.Check(t, err)
	testenv.Check(t, mentions(result.Content[0].(*mcp.TextContent).Text, "dos_1"))

	// These clients use a key that the operator made, which outlives its Secret.
	g.Apply(t, "{apiVersion: postern.dev/v1alpha1, kind: ApiKey, metadata: {name: made}, spec: {accountRef: {name: globex}, gatewayRef: {name: ervazo}}}")
	g.AwaitReady(t, "apikey/made")
	made, err := base64.StdEncoding.DecodeString(g.Get(t, "{.data.key}", "secret/made-apikey"))
	testenv.Check(t, err)
	g.Kubectl(t, "delete", "secret/made-apikey", "--timeout=1m")
	for _, version := range []clients.Client{clients.V1, clients.V2} {
		seen := clients.Session{Client: version, URL: g.Caller.URL(), Host: g.Host, Token: string(made)}.
			Run(t, clients.Call{Method: "tools/list"}, clients.Tool("list_dossiers", nil))
		contract.WantEqual(t, "tools", len(seen.Outcomes[0].Names(t, "tools")), len(listed.Tools))
		text, _ := seen.Outcomes[1].Text(t)
		testenv.Check(t, mentions(text, "dos_4"))
	}
	testenv.Check(t, mentions(g.Caller.WithToken(key).Do(t, http.MethodGet, "/api/v1/dossiers", nil).WantStatus(t, http.StatusOK).Body, "dos_1"))
	g.Caller.Do(t, http.MethodGet, "/metrics", nil).WantStatus(t, http.StatusNotFound)
}

func sharedLimit(t *testing.T, g *live.Gateway) {
	// The servers may have started before their Valkey.
	for _, pod := range g.Pods(t) {
		admin := contract.Caller{Server: g.Forward(t, "pod/"+pod, 9090)}
		testenv.Eventually(t, func() error {
			if strings.Contains(admin.Do(t, http.MethodGet, "/status", nil).Body, "redisDown") {
				return errors.New(pod + " has not reached the Valkey")
			}
			return nil
		})
	}
	replicas := g.Replicas(t, g.NewKey(t, "limited", 10))
	contract.WantEqual(t, "replicas", len(replicas), 2)
	// Nine on one replica are more than its share, so only a shared count gives ten in all.
	var statuses []int
	for _, replica := range []int{0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 0} {
		statuses = append(statuses, replicas[replica].Tool(t, "list_dossiers", nil).Status)
	}
	contract.WantEqual(t, "statuses", fmt.Sprint(statuses), "[200 200 200 200 200 200 200 200 200 200 429 429]")
}

func commands(t *testing.T, g *live.Gateway) {
	testenv.Eventually(t, func() error { return mentions(g.Postern(t, "key", "list", "--output=json"), "lastUsed") })
	testenv.Check(t, mentions(g.Postern(t, "status"), "http://"+g.Host+"/api/mcp"))
}

func edits(t *testing.T, g *live.Gateway, key string) {
	restarts := func() string {
		return g.Get(t, "{.items[*].metadata.uid} {.items[*].status.containerStatuses[*].restartCount}", "pods")
	}
	before := restarts()
	replicas := g.Replicas(t, key)
	everywhere := func(tool, wanted string) {
		t.Helper()
		for _, replica := range replicas {
			testenv.Eventually(t, func() error { return mentions(replica.Tool(t, tool, nil).Body, wanted) })
		}
	}
	edit := func(operation string) { g.Kubectl(t, "patch", g.Object, "--type=json", "--patch", "["+operation+"]") }

	edit(`{op: add, path: /spec/tools/0, value: {name: count, request: {path: /dossiers}, response: {jq: "{total: howmany}"}}}`)
	testenv.Eventually(t, func() error {
		return mentions(g.Get(t, `{.status.conditions[?(@.type=="Accepted")].message}`, g.Object), "howmany")
	})
	everywhere("list_dossiers", "dos_1")

	g.Patch(t, "secret/ervazo-backend", "stringData: {token: wrong}")
	everywhere("list_dossiers", `"isError":true`)
	g.Patch(t, "secret/ervazo-backend", `stringData: {token: "sample-gateway-token\n"}`)
	everywhere("list_dossiers", "dos_1")

	edit(`{op: replace, path: /spec/tools/0/response/jq, value: "{total: length}"}`)
	everywhere("count", "total")
	g.AwaitReady(t, g.Object)
	contract.WantEqual(t, "pods and restarts", restarts(), before)
}

func management(t *testing.T, g *live.Gateway) {
	g.Patch(t, g.Object, fmt.Sprintf("spec: {management: {tokens: [{name: web, tokenHash: '%s'}]}}", keys.Hash("sample")))
	g.AwaitReady(t, g.Object)
	app := contract.Caller{Server: live.Namespace(live.OperatorNamespace).Forward(t, "service/postern-test-management", 8080), Token: "sample"}
	path := fmt.Sprintf("/v1/namespaces/%s/gateways/ervazo/accounts/globex/keys", g.Namespace)
	created := contract.Decode[struct{ Name, Key string }](t, app.Do(t, http.MethodPost, path, nil).WantStatus(t, http.StatusCreated).Body)
	live.AwaitStatus(t, http.StatusOK, g.Caller.WithToken(created.Key))
	app.Do(t, http.MethodDelete, path+"/"+created.Name, nil).WantStatus(t, http.StatusOK)
	live.AwaitStatus(t, http.StatusUnauthorized, g.Caller.WithToken(created.Key))
}
