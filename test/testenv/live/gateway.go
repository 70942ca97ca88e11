package live

import (
	"cmp"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/postern-mcp/postern/test/contract"
	"github.com/postern-mcp/postern/test/testenv"
)

// Gateway is a deployed example.
type Gateway struct {
	Namespace
	Name, Host string
	// Object is the MCPGateway and Servers is its Deployment, as kubectl names them.
	Object, Servers string
	// Caller goes through the ingress, and has no token.
	Caller contract.Caller
}

// Deploy applies an example to a new namespace, exposes it as expose says, where
// %s is a fresh host, and waits until the ingress leads to it.
func Deploy(t *testing.T, example, endpoint, expose string) *Gateway {
	t.Helper()
	n := NewNamespace(t)
	g := &Gateway{Namespace: n, Name: example, Host: string(n) + ".test", Object: "mcpgateway/" + example, Servers: "deployment/" + example + "-postern"}
	g.Caller = contract.Caller{Server: cmp.Or(os.Getenv("INGRESS_URL"), "http://127.0.0.1"), Endpoint: endpoint}.WithHeader("Host", g.Host)
	g.Kubectl(t, "apply", "--filename", filepath.Join(testenv.Root(), "examples", example, "manifests"))
	g.Patch(t, g.Object, "spec: {expose: {"+fmt.Sprintf(expose, g.Host)+"}}")
	g.AwaitReady(t, g.Object)
	g.AwaitRollout(t, g.Servers)
	g.AwaitRollout(t, "deployment/"+example+"-backend")
	AwaitStatus(t, http.StatusUnauthorized, g.Caller)
	return g
}

// AwaitRollout waits until all of a Deployment's pods are new and ready.
func (n Namespace) AwaitRollout(t testing.TB, deployment string) {
	t.Helper()
	n.Kubectl(t, "rollout", "status", deployment, patience)
}

// AwaitStatus waits until each caller's ping gets status.
func AwaitStatus(t testing.TB, status int, callers ...contract.Caller) {
	t.Helper()
	for _, caller := range callers {
		testenv.Eventually(t, func() error {
			if reply := caller.RPC(t, "ping", nil); reply.Status != status {
				return fmt.Errorf("%s: got %d %.200s, want %d", caller.Server, reply.Status, reply.Body, status)
			}
			return nil
		})
	}
}

// NewKey makes a key for the example's account acme.
func (g *Gateway) NewKey(t testing.TB, name string, requestsPerMinute int) string {
	t.Helper()
	return g.Postern(t, "key", "create", name, "--account=acme", fmt.Sprint("--requests-per-minute=", requestsPerMinute))
}

// Pods names the servers that are not on their way out.
func (g *Gateway) Pods(t testing.TB) []string {
	t.Helper()
	names := "{{range .items}}{{if not .metadata.deletionTimestamp}}{{.metadata.name}} {{end}}{{end}}"
	return strings.Fields(g.Kubectl(t, "get", "pods", "--selector", g.Get(t, "{.status.selector}", g.Object), "--output=go-template="+names))
}

// Replicas returns a caller with token for each server, past the ingress.
func (g *Gateway) Replicas(t testing.TB, token string) []contract.Caller {
	t.Helper()
	var callers []contract.Caller
	for _, pod := range g.Pods(t) {
		callers = append(callers, contract.Caller{Server: g.Forward(t, "pod/"+pod, 8080), Endpoint: g.Caller.Endpoint, Token: token})
	}
	return callers
}

var forwarding = regexp.MustCompile(`from (127\.0\.0\.1:\d+)`)

// Forward returns a loopback URL that leads to a port of a pod or Service for the rest of the test.
func (n Namespace) Forward(t testing.TB, target string, port int) string {
	t.Helper()
	kubectl := testenv.Start(t, exec.Command(testenv.Tool(t, "kubectl"), "--namespace", string(n), "port-forward", "--address=127.0.0.1", target, fmt.Sprint(":", port)))
	testenv.Eventually(t, func() error {
		if !forwarding.MatchString(kubectl.Stdout.String()) {
			return fmt.Errorf("no port-forward to %s: %s", target, kubectl.Stderr.String())
		}
		return nil
	})
	return "http://" + forwarding.FindStringSubmatch(kubectl.Stdout.String())[1]
}
