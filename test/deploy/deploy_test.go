// Package deploy tests what an administrator does with the chart, the backups
// and the real binaries, on an API server without nodes.
package deploy

import (
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/postern-mcp/postern/api/v1alpha1"
	"github.com/postern-mcp/postern/internal/keys"
	"github.com/postern-mcp/postern/test/contract"
	"github.com/postern-mcp/postern/test/testenv"
	"github.com/postern-mcp/postern/test/testenv/kube"
)

const namespace = "prod"

func TestMain(m *testing.M) {
	log.SetLogger(logr.Discard())
	m.Run()
}

// site is a cluster of its own, and an administrator's shell.
type site struct {
	testing.TB
	*kube.Cluster
	env []string
}

func newSite(t testing.TB) *site {
	cluster := kube.APIServer(t)
	path := []string{filepath.Dir(testenv.Tool(t, "kubectl")), filepath.Dir(testenv.Tool(t, "helm")), os.Getenv("PATH")}
	return &site{t, cluster, []string{
		"KUBECONFIG=" + kube.Kubeconfig(t, cluster.Config, namespace),
		"KUBECACHEDIR=" + t.TempDir(),
		"PATH=" + strings.Join(path, string(os.PathListSeparator)),
	}}
}

// shell runs script in dir, and returns what it printed.
func (s *site) shell(dir, script string) string {
	s.Helper()
	cmd := exec.Command("bash", "-euo", "pipefail", "-c", script)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), s.env...)
	result := testenv.Run(s, cmd)
	if result.Code != 0 {
		s.Fatalf("%s\nended with %d: %s", script, result.Code, result.Stderr)
	}
	return result.Stdout
}

func (s *site) startOperator(args ...string) *testenv.Process {
	cmd := testenv.Postern(s, append([]string{"operator", "--image=postern:test", "--leader-elect=false"}, args...)...)
	cmd.Env = append(cmd.Env, s.env...)
	return testenv.Start(s, cmd)
}

// serve runs a gateway's server as a process, since no pod can start here.
func (s *site) serve(gateway string) *testenv.Server {
	return testenv.ServeWithEnv(s, s.env, "--gateway", gateway, "--namespace", namespace)
}

func named(name string) metav1.ObjectMeta { return metav1.ObjectMeta{Namespace: namespace, Name: name} }

// prepare makes the namespace, and the Secret of the Redis that newGateway names.
func (s *site) prepare(redis *testenv.RedisServer) {
	credential := &corev1.Secret{ObjectMeta: named("redis"), StringData: map[string]string{"url": redis.URL}}
	credential.Labels = map[string]string{v1alpha1.CredentialLabel: "true"}
	testenv.Check(s, s.Client.Create(s.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: namespace}}))
	testenv.Check(s, s.Client.Create(s.Context(), credential))
}

// newGateway is only ever pinged, so its upstream need not exist.
func newGateway(name string) *v1alpha1.MCPGateway {
	return &v1alpha1.MCPGateway{ObjectMeta: named(name), Spec: v1alpha1.MCPGatewaySpec{
		Redis:     &v1alpha1.Redis{URLFrom: v1alpha1.SecretSource{SecretKeyRef: v1alpha1.SecretKeyRef{Name: "redis", Key: "url"}}},
		RateLimit: v1alpha1.RateLimit{RequestsPerMinute: 100_000},
		Upstreams: []v1alpha1.Upstream{{Name: "api", URL: "http://127.0.0.1:1"}},
		Tools:     []v1alpha1.Tool{{Name: "orders", Request: &v1alpha1.Request{Path: "/orders"}}},
	}}
}

// newKey's key is tokenOf its name.
func newKey(name, account, gateway string) *v1alpha1.ApiKey {
	return &v1alpha1.ApiKey{ObjectMeta: named(name), Spec: v1alpha1.ApiKeySpec{
		AccountRef: v1alpha1.LocalRef{Name: account},
		GatewayRef: v1alpha1.LocalRef{Name: gateway},
		KeyHash:    keys.Hash(tokenOf(name)),
	}}
}

func tokenOf(name string) string { return v1alpha1.DefaultKeyPrefix + name }

func works(t testing.TB, server *testenv.Server, token string) bool {
	return contract.Caller{Server: server.URL, Endpoint: v1alpha1.DefaultPath, Token: token}.RPC(t, "ping", nil).Status == http.StatusOK
}

func isReady(conditions []metav1.Condition) bool {
	return meta.IsStatusConditionTrue(conditions, v1alpha1.ConditionReady)
}
