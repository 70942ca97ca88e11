package controllers_test

import (
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/postern-mcp/postern/api/v1alpha1"
	"github.com/postern-mcp/postern/controllers/render"
	"github.com/postern-mcp/postern/internal/bundle"
	"github.com/postern-mcp/postern/internal/keys"
	"github.com/postern-mcp/postern/test/testenv"
)

// The parts of the gateway "shop".
const (
	plainUpstream = "upstreams: [{name: api, url: 'http://api'}]"
	tokenUpstream = "upstreams: [{name: api, url: 'http://api', headers: [{name: Authorization, secretKeyRef: {name: api, key: token}}]}]"
	server        = "shop-postern"
	configName    = "shop-postern-config"
	valkey        = "shop-postern-valkey"
)

var tokenRef = v1alpha1.SecretKeyRef{Name: "api", Key: "token"}

func tools(names ...string) string {
	var written []string
	for _, name := range names {
		written = append(written, fmt.Sprintf("{name: %s, request: {path: /%s}}", name, name))
	}
	return "tools: [" + strings.Join(written, ", ") + "]"
}

const brokenTools = "tools: [{name: broken, request: {path: /x}, response: {jq: '.a | | .b'}}]"

func (w *world) shop(parts ...string) {
	w.Helper()
	w.apply("MCPGateway", "shop", strings.Join(parts, ", "))
}

func (w *world) credential(name, token string) {
	w.Helper()
	credential := &corev1.Secret{ObjectMeta: w.named(name), StringData: map[string]string{"token": token}}
	credential.Labels = map[string]string{v1alpha1.CredentialLabel: "true"}
	w.create(credential)
}

func (w *world) config() (*bundle.Bundle, error) {
	var stored corev1.Secret
	if err := w.read(configName, &stored); err != nil {
		return nil, err
	}
	return bundle.Decode(stored.Data[bundle.SecretKey])
}

func (w *world) awaitConfig(check func(*bundle.Bundle) error) {
	w.Helper()
	w.eventually(func() error {
		config, err := w.config()
		if err != nil {
			return err
		}
		return check(config)
	})
}

func hasTools(names string) func(*bundle.Bundle) error {
	return func(config *bundle.Bundle) error {
		all := config.Spec.Tools
		for _, set := range config.ToolSets {
			all = append(all, set.Tools...)
		}
		var got []string
		for _, tool := range all {
			got = append(got, tool.Name)
		}
		return testenv.Equal("tools", strings.Join(got, " "), names)
	}
}

func hasToken(token string) func(*bundle.Bundle) error {
	return func(config *bundle.Bundle) error {
		return testenv.Equal("token", config.Secrets[tokenRef].Reveal(), token)
	}
}

// pod stands in for the kubelet, which this cluster lacks: it makes a ready Pod
// whose admin port reports the current revision, or what it is told to.
func (w *world) pod(name, component string) *atomic.Pointer[bundle.Report] {
	w.Helper()
	var told atomic.Pointer[bundle.Report]
	admin := httptest.NewServer(http.HandlerFunc(func(response http.ResponseWriter, _ *http.Request) {
		var report bundle.Report
		if fixed := told.Load(); fixed != nil {
			report = *fixed
		}
		if config, err := w.config(); err == nil && report.Revision == "" {
			report.Revision = config.Revision
		}
		_ = json.NewEncoder(response).Encode(report)
	}))
	w.Cleanup(admin.Close)
	pod := &corev1.Pod{ObjectMeta: w.named(name), Spec: corev1.PodSpec{Containers: []corev1.Container{{
		Name:  "main",
		Image: "none",
		Ports: []corev1.ContainerPort{{Name: bundle.AdminPortName, ContainerPort: int32(admin.Listener.Addr().(*net.TCPAddr).Port)}},
	}}}}
	pod.Labels = render.Selector("shop", component)
	w.create(pod)
	pod.Status = corev1.PodStatus{PodIP: "127.0.0.1", Conditions: []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}}}
	testenv.Check(w, w.Status().Update(w.Context(), pod))
	return &told
}

func (w *world) pods() {
	w.Helper()
	w.pod("server", render.ComponentServer)
	w.pod("valkey", render.ComponentValkey)
}

// key applies an ApiKey of shop whose key is its name.
func (w *world) key(name, account string, more ...string) {
	w.Helper()
	w.generatedKey(name, account, append(more, hashOf(name))...)
}

func (w *world) generatedKey(name, account string, more ...string) {
	w.Helper()
	w.apply("ApiKey", name, strings.Join(append(more, "gatewayRef: {name: shop}", "accountRef: {name: "+account+"}"), ", "))
}

func hashOf(key string) string { return fmt.Sprintf("keyHash: '%s'", keys.Hash(key)) }

// working lists the keys that a server would accept, by the server's own rule.
func (w *world) working() []string {
	w.Helper()
	var accounts v1alpha1.AccountList
	var all v1alpha1.ApiKeyList
	testenv.Check(w, w.List(w.Context(), &accounts, client.InNamespace(w.namespace)))
	testenv.Check(w, w.List(w.Context(), &all, client.InNamespace(w.namespace)))
	var names []string
	for _, key := range all.Items {
		if slices.ContainsFunc(accounts.Items, func(account v1alpha1.Account) bool { return len(keys.Working(&account, &key)) > 0 }) {
			names = append(names, key.Name)
		}
	}
	return names
}

func (w *world) awaitWorking(names string) {
	w.Helper()
	w.eventually(func() error { return testenv.Equal("working keys", strings.Join(w.working(), " "), names) })
}
