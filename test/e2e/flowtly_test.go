//go:build e2e

package e2e

import (
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/postern-mcp/postern/api/v1alpha1"
	"github.com/postern-mcp/postern/test/clients"
	"github.com/postern-mcp/postern/test/contract"
	"github.com/postern-mcp/postern/test/testenv"
	"github.com/postern-mcp/postern/test/testenv/live"
)

func flowtly(t *testing.T) {
	expose := "ingress: {host: %s}"
	if namespace, name, set := strings.Cut(os.Getenv("HTTPROUTE_PARENT"), "/"); set {
		expose = "httpRoute: {host: %s, scheme: http, parentRefs: [{namespace: " + namespace + ", name: " + name + "}]}"
	}
	g := live.Deploy(t, "flowtly", "/mcp", expose)
	backend := contract.Caller{Server: g.Forward(t, "service/flowtly-backend", 8080), Token: "sample-gateway-token"}
	token := contract.Decode[struct{ Token string }](t, backend.Do(t, http.MethodPost, "/admin/tokens/ben", nil).Body).Token
	ben := g.Caller.WithToken(token)

	type ticket struct{ Request, State, Key string }
	call := func(tool string, arguments contract.Object) ticket {
		return contract.Decode[ticket](t, ben.Tool(t, tool, arguments).Text(t))
	}
	asked := call("request_key", contract.Object{"purpose": "My editor"})
	contract.WantEqual(t, "before approval", call("collect_key", nil), ticket{asked.Request, v1alpha1.ReasonAwaitingApproval, ""})
	g.Postern(t, "key", "approve", asked.Request)
	key := call("collect_key", nil).Key
	live.AwaitStatus(t, http.StatusOK, g.Replicas(t, key)...)
	if again := ben.Tool(t, "collect_key", nil).Body; strings.Contains(again, v1alpha1.DefaultKeyPrefix) {
		t.Error("a key was handed over twice")
	}

	seen := clients.Session{Client: clients.V1, URL: g.Caller.URL(), Host: g.Host, Token: key}.
		Run(t, clients.Tool("read_resource", contract.Object{"uri": "/api/projects"}))
	text, _ := seen.Outcomes[0].Text(t)
	testenv.Check(t, mentions(text, "/projects/1"))

	// A gateway takes its children with it, and leaves its keys to say why they do not work.
	g.Kubectl(t, "delete", g.Object, "--timeout=1m")
	g.Kubectl(t, "wait", "apikey", "--all", "--for=jsonpath={.status.conditions[0].reason}=GatewayNotFound", "--timeout=1m")
	g.Kubectl(t, "wait", "deployments,services,secrets,roles,ingresses", "--selector=postern.dev/gateway=flowtly", "--for=delete", "--timeout=5m")
}
