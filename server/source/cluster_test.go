package source_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/postern-mcp/postern/api/v1alpha1"
	"github.com/postern-mcp/postern/internal/bundle"
	"github.com/postern-mcp/postern/internal/keys"
	"github.com/postern-mcp/postern/server/source"
	"github.com/postern-mcp/postern/test/testenv"
	"github.com/postern-mcp/postern/test/testenv/kube"
)

func TestMain(m *testing.M) { kube.Main(m) }

// namespace plays the operator for the gateway "shop".
type namespace struct {
	testing.TB
	*kube.Cluster
	name string
}

func newNamespace(t testing.TB) *namespace {
	cluster := kube.Shared(t)
	return &namespace{t, cluster, cluster.Namespace(t)}
}

func (n *namespace) named(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: n.name, Name: name}
}

func (n *namespace) follow(config *rest.Config) *sink {
	return follow(n, source.Cluster{Config: config, Namespace: n.name, Gateway: "shop", Logger: quiet})
}

func (n *namespace) configure(version string) {
	b := &bundle.Bundle{Spec: v1alpha1.MCPGatewaySpec{Server: v1alpha1.Server{Version: version}}}
	b.Stamp(nil)
	encoded, err := bundle.Encode(b)
	testenv.Check(n, err)
	config := &corev1.Secret{ObjectMeta: n.named(bundle.SecretName("shop")), Data: map[string][]byte{bundle.SecretKey: encoded}}
	if n.Client.Update(n.Context(), config) != nil {
		testenv.Check(n, n.Client.Create(n.Context(), config))
	}
}

// account makes an account whose keys are all admitted. Those named other-* are another gateway's.
func (n *namespace) account(name string, keyNames ...string) error {
	account := &v1alpha1.Account{ObjectMeta: n.named(name)}
	if err := n.Client.Create(n.Context(), account); err != nil {
		return err
	}
	for _, keyName := range keyNames {
		key := &v1alpha1.ApiKey{ObjectMeta: n.named(keyName), Spec: v1alpha1.ApiKeySpec{
			AccountRef: v1alpha1.LocalRef{Name: name}, GatewayRef: v1alpha1.LocalRef{Name: "shop"}, KeyHash: keys.Hash(keyName),
		}}
		if strings.HasPrefix(keyName, "other-") {
			key.Spec.GatewayRef.Name = "other"
		}
		if err := n.Client.Create(n.Context(), key); err != nil {
			return err
		}
		account.Status.Keys = append(account.Status.Keys, v1alpha1.KeySlot{Name: keyName, KeyHash: key.Spec.KeyHash})
	}
	return n.Client.Status().Update(n.Context(), account)
}

func (n *namespace) patch(object client.Object, patch string) {
	testenv.Check(n, n.Client.Patch(n.Context(), object, client.RawPatch(types.MergePatchType, []byte(patch))))
}

func TestAnEventCostsOneAccount(t *testing.T) {
	t.Parallel()
	n := newNamespace(t)
	testenv.Check(t, n.account("acme", "a", "b", "other-c"))
	testenv.Check(t, n.account("globex", "g"))
	s := n.follow(n.Config)
	s.await(t, "nothing acme[a b] globex[g]")
	n.configure("v1")
	await(t, s, func() string { return s.atSync }, "v1 acme[a b] globex[g]")

	n.patch(&v1alpha1.ApiKey{ObjectMeta: n.named("g")}, `{"metadata":{"labels":{"of":"no-concern"}}}`)
	n.patch(&v1alpha1.ApiKey{ObjectMeta: n.named("a")}, `{"spec":{"revoked":true}}`)
	s.await(t, "v1 acme[b] globex[g]")
	n.patch(&v1alpha1.Account{ObjectMeta: n.named("acme")}, `{"spec":{"paused":true}}`)
	s.await(t, "v1 acme[paused b] globex[g]")
	testenv.Check(t, n.Client.Delete(t.Context(), &v1alpha1.Account{ObjectMeta: n.named("globex")}))
	s.await(t, "v1 acme[paused b]")
	await(t, s, func() int { return s.delivered }, 2+3)

	n.configure("refused")
	n.patch(&corev1.Secret{ObjectMeta: n.named(bundle.SecretName("shop"))}, `{"stringData":{"`+bundle.SecretKey+`":"junk"}}`)
	testenv.Check(t, n.Client.Delete(t.Context(), &corev1.Secret{ObjectMeta: n.named(bundle.SecretName("shop"))}))
	n.configure("v2")
	s.await(t, "v2 acme[paused b]")
	await(t, s, func() int { return s.bundles }, 2)
}

func TestReadyReplicasAreCountedByPod(t *testing.T) {
	t.Parallel()
	n := newNamespace(t)
	s := n.follow(n.Config)
	// Nothing connects to these addresses, which are set aside for examples.
	for family, address := range map[discoveryv1.AddressType]string{"IPv4": "192.0.2.%d", "IPv6": "2001:db8::%d"} {
		slice := &discoveryv1.EndpointSlice{ObjectMeta: n.named(strings.ToLower(string(family))), AddressType: family}
		slice.Labels = map[string]string{discoveryv1.LabelServiceName: bundle.ServerName("shop")}
		for i, ready := range []bool{true, true, false} {
			slice.Endpoints = append(slice.Endpoints, discoveryv1.Endpoint{
				Addresses: []string{fmt.Sprintf(address, i+1)}, Conditions: discoveryv1.EndpointConditions{Ready: &ready},
				TargetRef: &corev1.ObjectReference{Name: fmt.Sprint("pod-", i)},
			})
		}
		testenv.Check(t, n.Client.Create(t.Context(), slice))
	}
	await(t, s, func() int { return s.replicas }, 2)
	restarted := n.follow(n.Config)
	await(t, restarted, func() int { return restarted.replicas }, 2)
	testenv.Check(t, n.Client.DeleteAllOf(t.Context(), &discoveryv1.EndpointSlice{}, client.InNamespace(n.name)))
	await(t, s, func() int { return s.replicas }, 0)
}

// cutOff returns a sink whose way to the API server can be cut in silence.
func (n *namespace) cutOff() (*sink, *testenv.Link) {
	link := testenv.NewLink(n, strings.Trim(strings.TrimPrefix(n.Config.Host, "https:"), "/"))
	config := rest.CopyConfig(n.Config)
	config.Host = "https://" + link.Address
	return n.follow(config), link
}

func TestASilentCutIsNoticedAndMadeGood(t *testing.T) {
	t.Parallel()
	n := newNamespace(t)
	n.configure("v1")
	testenv.Check(t, n.account("acme", "a", "b", "c"))
	s, link := n.cutOff()
	s.await(t, "v1 acme[a b c]")

	link.Cut()
	n.patch(&v1alpha1.ApiKey{ObjectMeta: n.named("a")}, `{"spec":{"revoked":true}}`)
	testenv.Check(t, n.Client.Delete(t.Context(), &v1alpha1.ApiKey{ObjectMeta: n.named("b")}))
	n.configure("v2")
	s.await(t, "v1 acme[a b c] stale")
	link.Heal()
	s.await(t, "v2 acme[c]")
}

func TestAServerThatMayNotWatchKeysIsNotSynced(t *testing.T) {
	t.Parallel()
	n := newNamespace(t)
	n.configure("v1")
	testenv.Check(t, n.account("acme", "a"))
	allow := func(resource string) {
		testenv.Check(t, n.Client.Create(t.Context(), &rbacv1.Role{ObjectMeta: n.named(resource), Rules: []rbacv1.PolicyRule{
			{APIGroups: []string{"*"}, Resources: []string{resource}, Verbs: []string{"list", "watch"}},
		}}))
		testenv.Check(t, n.Client.Create(t.Context(), &rbacv1.RoleBinding{
			ObjectMeta: n.named(resource), RoleRef: rbacv1.RoleRef{Kind: "Role", Name: resource}, Subjects: []rbacv1.Subject{{Kind: "User", Name: "server"}},
		}))
	}
	allow("secrets")
	allow("accounts")
	config := rest.CopyConfig(n.Config)
	config.Impersonate.UserName = "server"
	s := n.follow(config)
	await(t, s, func() string { return s.summary() + s.atSync }, "v1 stale")
	allow("apikeys")
	s.await(t, "v1 acme[a]")
	await(t, s, func() bool { return s.atSync != "" }, true)
}

// BenchmarkHeal times how long after a silent cut has healed a revocation takes to arrive.
func BenchmarkHeal(b *testing.B) {
	n := newNamespace(b)
	n.configure("v1")
	s, link := n.cutOff()
	for b.Loop() {
		b.StopTimer()
		s.await(b, "v1")
		link.Cut()
		s.await(b, "v1 stale")
		link.Heal()
		b.StartTimer()
		s.await(b, "v1")
	}
}

func BenchmarkSyncTenThousandKeys(b *testing.B) {
	const accounts = 1250
	n := newNamespace(b)
	n.configure("v1")
	var creating errgroup.Group
	creating.SetLimit(8)
	for i := range accounts {
		creating.Go(func() error {
			names := make([]string, keys.DefaultLimit)
			for j := range names {
				names[j] = fmt.Sprint("key-", i, "-", j)
			}
			return n.account(fmt.Sprint("account-", i), names...)
		})
	}
	testenv.Check(b, creating.Wait())
	heap := func() float64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return float64(stats.HeapAlloc) / (1 << 20)
	}
	before := heap()
	for b.Loop() {
		s := n.follow(n.Config)
		await(b, s, func() bool { return s.atSync != "" && len(s.working) == accounts }, true)
	}
	b.ReportMetric((heap()-before)/float64(b.N), "MB-held/op")
}
