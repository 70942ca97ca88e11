// Package cluster_test runs the real binary as operator, as servers and as
// commands, against a real API server.
package cluster_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os/exec"
	"strconv"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/postern-mcp/postern/api/v1alpha1"
	"github.com/postern-mcp/postern/internal/bundle"
	"github.com/postern-mcp/postern/test/contract"
	"github.com/postern-mcp/postern/test/testenv"
	"github.com/postern-mcp/postern/test/testenv/kube"
)

func TestMain(m *testing.M) { kube.Main(m) }

const manifests = `
apiVersion: v1
kind: Secret
metadata: {name: redis, labels: {postern.dev/credential: "true"}}
stringData: {url: %q}
---
apiVersion: postern.dev/v1alpha1
kind: MCPGateway
metadata: {name: shop}
spec:
  auth: {apiKeys: {prefix: shop_}}
  rateLimit: {requestsPerMinute: 1000000}
  redis: {urlFrom: {secretKeyRef: {name: redis, key: url}}}
  upstreams: [{name: api, url: %q}]
  tools:
    - {name: hello, description: Says hello., request: {path: /}}
    - {name: request_key, builtin: RequestKey}
    - {name: collect_key, builtin: CollectKey}
---
apiVersion: postern.dev/v1alpha1
kind: Account
metadata: {name: acme}
`

// world is a namespace with the gateway "shop", the Account "acme" and an operator.
type world struct {
	testing.TB
	*kube.Cluster
	namespace, kubeconfig string
	redis                 *testenv.RedisServer
	operator              *testenv.Process
	servers               []*testenv.Server
}

func newWorld(t testing.TB) *world {
	w := &world{TB: t, Cluster: kube.Shared(t), redis: testenv.Redis(t)}
	w.namespace = w.Namespace(t)
	w.kubeconfig = kube.Kubeconfig(t, w.Config, w.namespace)
	upstream := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, _ *http.Request) {
		out.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(out, `"hello"`)
	}))
	t.Cleanup(upstream.Close)
	w.kubectl("apply", "-f", testenv.WriteFile(t, "manifests.yaml", fmt.Sprintf(manifests, w.redis.URL, upstream.URL)))
	w.operator = testenv.Start(t, w.command("operator", "--image=postern:test", "--leader-elect=false", "--watch-namespace="+w.namespace))
	return w
}

func (w *world) kubectl(args ...string) string {
	w.Helper()
	args = append([]string{"--kubeconfig", w.kubeconfig, "--cache-dir", w.TempDir()}, args...)
	return w.succeeded(testenv.Run(w, exec.Command(testenv.Tool(w, "kubectl"), args...)))
}

func (w *world) command(args ...string) *exec.Cmd {
	cmd := testenv.Postern(w, args...)
	cmd.Env = append(cmd.Env, "KUBECONFIG="+w.kubeconfig)
	return cmd
}

func (w *world) succeeded(result testenv.Result) string {
	w.Helper()
	if result.Code != 0 {
		w.Fatalf("exit code %d:\n%s%s", result.Code, result.Stdout, result.Stderr)
	}
	return strings.TrimSpace(result.Stdout)
}

// postern runs a command line that must succeed, and returns its output.
func (w *world) postern(line string) string {
	w.Helper()
	return w.succeeded(testenv.Run(w, w.command(strings.Fields(line)...)))
}

// refuses runs a command line that must fail, and say why.
func (w *world) refuses(line, why string) testenv.Result {
	w.Helper()
	result := testenv.Run(w, w.command(strings.Fields(line)...))
	if result.Code != 1 || !strings.Contains(result.Stdout+result.Stderr, why) {
		w.Fatalf("postern %s: want exit code 1 and %q, got %+v", line, why, result)
	}
	return result
}

// serve starts two servers, with only the rights that the operator gives them.
func (w *world) serve() *world {
	config := rest.CopyConfig(w.Config)
	config.Impersonate.UserName = "system:serviceaccount:" + w.namespace + ":" + bundle.ServerName("shop")
	env := []string{"KUBECONFIG=" + kube.Kubeconfig(w, config, "")}
	for range 2 {
		w.servers = append(w.servers, testenv.ServeWithEnv(w, env, "--gateway=shop", "--namespace="+w.namespace))
	}
	return w
}

// asPods makes the servers look like the gateway's pods. An API server proxies
// to no pod on loopback, so commands go through one in front of it that does.
func (w *world) asPods() *world {
	gateway := &v1alpha1.MCPGateway{}
	testenv.Eventually(w, func() error {
		if err := w.Client.Get(w.Context(), client.ObjectKey{Namespace: w.namespace, Name: "shop"}, gateway); err != nil || gateway.Status.Selector == "" {
			return fmt.Errorf("no selector yet: %w", err)
		}
		return nil
	})
	podLabels, err := labels.ConvertSelectorToLabelsMap(gateway.Status.Selector)
	testenv.Check(w, err)
	proxyTo := func(address string) *httputil.ReverseProxy {
		target, err := url.Parse(address)
		testenv.Check(w, err)
		return httputil.NewSingleHostReverseProxy(target)
	}
	front, apiServer := http.NewServeMux(), proxyTo(w.Config.Host)
	apiServer.Transport, err = rest.TransportFor(w.Config)
	testenv.Check(w, err)
	front.Handle("/", apiServer)
	for i, server := range w.servers {
		pod := &corev1.Pod{
			ObjectMeta: metav1.ObjectMeta{Namespace: w.namespace, Name: "shop-" + strconv.Itoa(i), Labels: podLabels},
			Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "server", Image: "postern:test"}}},
		}
		testenv.Check(w, w.Client.Create(w.Context(), pod))
		pod.Status.Phase = corev1.PodRunning
		testenv.Check(w, w.Client.Status().Update(w.Context(), pod))
		prefix := fmt.Sprintf("/api/v1/namespaces/%s/pods/http:%s:%d/proxy", w.namespace, pod.Name, bundle.AdminPort)
		front.Handle(prefix+"/", http.StripPrefix(prefix, proxyTo(server.AdminURL)))
	}
	listener := httptest.NewServer(front)
	w.Cleanup(listener.Close)
	w.kubeconfig = kube.Kubeconfig(w, &rest.Config{Host: listener.URL}, w.namespace)
	return w
}

func (w *world) caller(server int, key string) contract.Caller {
	return contract.Caller{Server: w.servers[server].URL, Endpoint: "/mcp", Token: key}
}

// await waits until every server answers key with status.
func (w *world) await(key string, status int) {
	w.Helper()
	for i := range w.servers {
		testenv.Eventually(w, func() error {
			if reply := w.caller(i, key).Tool(w, "hello", nil); reply.Status != status {
				return fmt.Errorf("server %d answers %d, not %d: %s", i, reply.Status, status, reply.Body)
			}
			return nil
		})
	}
}

// fields decodes a JSON object of strings.
func (w *world) fields(text string) (fields map[string]string) {
	w.Helper()
	testenv.Check(w, json.Unmarshal([]byte(text), &fields))
	return fields
}
