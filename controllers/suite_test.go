package controllers_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-logr/logr"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/yaml"

	"github.com/postern-mcp/postern/api/v1alpha1"
	"github.com/postern-mcp/postern/controllers"
	"github.com/postern-mcp/postern/controllers/render"
	"github.com/postern-mcp/postern/internal/keys"
	"github.com/postern-mcp/postern/test/testenv"
	"github.com/postern-mcp/postern/test/testenv/kube"
)

func TestMain(m *testing.M) {
	log.SetLogger(logr.Discard())
	kube.Main(m)
}

// world is one namespace, and an operator for it that has only the generated rights.
type world struct {
	*testing.T
	client.WithWatch
	cluster   *kube.Cluster
	namespace string
	// clockAhead moves the operator's clock.
	clockAhead atomic.Int64
	// writes counts the operator's requests that are not reads or Events. Those past crashAfter, if set, are lost.
	writes, crashAfter atomic.Int64
	stop               func()
	managementAddress  string
}

func newWorld(t *testing.T) *world {
	t.Parallel()
	return newWorldOn(t, kube.Shared(t))
}

func newWorldOn(t *testing.T, cluster *kube.Cluster) *world {
	w := &world{T: t, WithWatch: cluster.Client, cluster: cluster, namespace: cluster.Namespace(t)}
	generated, err := os.ReadFile(filepath.Join(testenv.Root(), "config", "rbac", "role.yaml"))
	testenv.Check(w, err)
	var role rbacv1.Role
	testenv.Check(w, yaml.Unmarshal(generated, &role))
	w.create(&rbacv1.Role{ObjectMeta: w.named("operator"), Rules: role.Rules})
	w.create(&rbacv1.RoleBinding{
		ObjectMeta: w.named("operator"),
		RoleRef:    rbacv1.RoleRef{Kind: "Role", Name: "operator"},
		Subjects:   []rbacv1.Subject{{Kind: rbacv1.UserKind, Name: "operator"}},
	})
	return w
}

// operated is a world whose operator is running.
func operated(t *testing.T) *world {
	w := newWorld(t)
	w.start()
	return w
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(request *http.Request) (*http.Response, error) { return f(request) }

func (w *world) start() {
	config := rest.CopyConfig(w.cluster.Config)
	config.Impersonate.UserName = "operator"
	config.Wrap(func(next http.RoundTripper) http.RoundTripper {
		return roundTripper(func(request *http.Request) (*http.Response, error) {
			if request.Method != http.MethodGet && !strings.Contains(request.URL.Path, "/events") {
				if count, last := w.writes.Add(1), w.crashAfter.Load(); last > 0 && count > last {
					return nil, errors.New("the operator has crashed")
				}
			}
			return next.RoundTrip(request)
		})
	})
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() {
		err := controllers.Run(ctx, config, controllers.Options{
			Settings:          render.Settings{Image: "postern:test", ValkeyImage: "valkey:test", OperatorNamespace: "postern-system"},
			WatchNamespace:    w.namespace,
			MaxKeysPerAccount: keys.DefaultLimit,
			Logger:            logr.Discard(),
			ManagementAddress: w.managementAddress,
			Now:               func() time.Time { return time.Now().Add(time.Duration(w.clockAhead.Load())) },
		})
		if err != nil && ctx.Err() == nil {
			w.Errorf("the operator ended: %v", err)
		}
	})
	w.stop = func() { cancel(); running.Wait() }
	w.Cleanup(w.stop)
}

// skipAhead moves the clock while the operator is stopped, since its timers run on the real one.
func (w *world) skipAhead(by time.Duration) {
	w.stop()
	w.clockAhead.Add(int64(by))
	w.start()
}

// settle waits until the operator has gone a while without a write, and returns the count so far.
func (w *world) settle() int64 {
	w.Helper()
	w.eventually(func() error {
		before := w.writes.Load()
		time.Sleep(700 * time.Millisecond)
		return testenv.Equal("writes while settling", w.writes.Load()-before, 0)
	})
	return w.writes.Load()
}

func (w *world) eventually(check func() error) {
	w.Helper()
	testenv.Eventually(w, check)
}

func (w *world) named(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: w.namespace, Name: name}
}

func (w *world) create(object client.Object) {
	w.Helper()
	testenv.Check(w, w.Create(w.Context(), object))
}

func (w *world) read(name string, into client.Object) error {
	return w.Get(w.Context(), client.ObjectKey{Namespace: w.namespace, Name: name}, into)
}

type object[T any] interface {
	*T
	client.Object
}

// await returns the object once it exists.
func await[T any, P object[T]](w *world, name string) P {
	w.Helper()
	found := P(new(T))
	w.eventually(func() error { return w.read(name, found) })
	return found
}

func awaitGone[T any, P object[T]](w *world, name string) {
	w.Helper()
	w.eventually(func() error {
		if err := w.read(name, P(new(T))); err != nil {
			return client.IgnoreNotFound(err)
		}
		return fmt.Errorf("%T %s exists", *new(T), name)
	})
}

func patch[T any, P object[T]](w *world, name, merge string) {
	w.Helper()
	testenv.Check(w, tryPatch[T, P](w, name, merge))
}

func tryPatch[T any, P object[T]](w *world, name, merge string) error {
	w.Helper()
	body, err := yaml.YAMLToJSON([]byte(merge))
	testenv.Check(w, err)
	return w.Patch(w.Context(), await[T, P](w, name), client.RawPatch(types.MergePatchType, body))
}

func remove[T any, P object[T]](w *world, name string) {
	w.Helper()
	testenv.Check(w, w.Delete(w.Context(), await[T, P](w, name)))
}

// apply is kubectl apply --server-side of one Postern resource.
func (w *world) apply(kind, name, spec string) {
	w.Helper()
	testenv.Check(w, w.tryApply(kind, name, spec))
}

func (w *world) tryApply(kind, name, spec string) error {
	w.Helper()
	var manifest unstructured.Unstructured
	testenv.Check(w, yaml.Unmarshal(fmt.Appendf(nil, "{apiVersion: %s, kind: %s, metadata: {namespace: %s, name: %s}, spec: {%s}}",
		v1alpha1.GroupVersion, kind, w.namespace, name, strings.ReplaceAll(spec, "\t", " ")), &manifest))
	return w.Apply(w.Context(), client.ApplyConfigurationFromUnstructured(&manifest), client.FieldOwner("user"), client.ForceOwnership)
}

// awaitReason waits for a Ready condition that has reason and describes the current generation.
func awaitReason[T any, P object[T]](w *world, name, reason string, mentions ...string) P {
	w.Helper()
	var found P
	w.eventually(func() error {
		found = new(T)
		if err := w.read(name, found); err != nil {
			return err
		}
		ready, err := coherentReady(found)
		if err != nil {
			return err
		}
		for _, mention := range mentions {
			if !strings.Contains(ready.Message, mention) {
				return fmt.Errorf("%s: %s %q does not mention %q", name, ready.Reason, ready.Message, mention)
			}
		}
		return testenv.Equal(name+" ("+ready.Message+")", ready.Reason, reason)
	})
	return found
}

// coherentReady checks the rules of every status: it is current, and it is Ready only if nothing else is False.
func coherentReady(of client.Object) (*metav1.Condition, error) {
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(of)
	if err != nil {
		return nil, err
	}
	var reported struct {
		Status v1alpha1.ApiKeyStatus `json:"status"`
	}
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(fields, &reported); err != nil {
		return nil, err
	}
	ready := meta.FindStatusCondition(reported.Status.Conditions, v1alpha1.ConditionReady)
	if ready == nil || ready.Message == "" || ready.ObservedGeneration != of.GetGeneration() || reported.Status.ObservedGeneration != of.GetGeneration() {
		return nil, fmt.Errorf("%s has no current status: %+v", of.GetName(), reported.Status)
	}
	for _, condition := range reported.Status.Conditions {
		if ready.Status == metav1.ConditionTrue && condition.Status != metav1.ConditionTrue {
			return nil, fmt.Errorf("%s is Ready, but not %s", of.GetName(), condition.Type)
		}
	}
	return ready, nil
}
