package controllers

import (
	"context"
	"net/http"
	"sync"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	policyv1 "k8s.io/api/policy/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	"github.com/postern-mcp/postern/api/v1alpha1"
	"github.com/postern-mcp/postern/controllers/render"
)

func addGatewayController(mgr manager.Manager, o *operator) error {
	r := &gatewayReconciler{
		operator: o,
		routes:   &routeWatch{manager: mgr},
		servers: &http.Client{
			Timeout: reportTimeout,
			// No proxy, and no idle connection to a pod that may be gone by the next poll.
			Transport:     &http.Transport{DisableKeepAlives: true},
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
	}
	ofSet := handler.EnqueueRequestsFromMapFunc(func(_ context.Context, set client.Object) []reconcile.Request {
		return []reconcile.Request{requestFor(set.GetNamespace(), set.(*v1alpha1.MCPToolSet).Spec.GatewayRef.Name)}
	})
	ofPod := handler.EnqueueRequestsFromMapFunc(func(_ context.Context, pod client.Object) []reconcile.Request {
		return []reconcile.Request{requestFor(pod.GetNamespace(), pod.GetLabels()[render.GatewayLabel])}
	})
	// Any gateway nearby may use a credential: the spec that it serves need not be the one that it shows.
	nearby := handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, changed client.Object) (requests []reconcile.Request) {
		if account, isAccount := changed.(*v1alpha1.Account); isAccount && len(account.Spec.Credentials) == 0 {
			return nil
		}
		var gateways v1alpha1.MCPGatewayList
		logDropped(ctx, o.client.List(ctx, &gateways, client.InNamespace(changed.GetNamespace()), client.UnsafeDisableDeepCopy))
		for _, gateway := range pointers(gateways.Items) {
			requests = append(requests, requestFor(gateway.Namespace, gateway.Name))
		}
		return requests
	})
	edited := builder.WithPredicates(specEdited)

	var err error
	r.routes.controller, err = builder.ControllerManagedBy(mgr).
		For(&v1alpha1.MCPGateway{}, edited).
		Owns(&corev1.Secret{}).Owns(&corev1.Service{}).Owns(&appsv1.Deployment{}).Owns(&policyv1.PodDisruptionBudget{}).
		Owns(&corev1.ServiceAccount{}).Owns(&rbacv1.Role{}).Owns(&rbacv1.RoleBinding{}).
		Owns(&networkingv1.Ingress{}).Owns(&networkingv1.NetworkPolicy{}).
		Watches(&v1alpha1.MCPToolSet{}, ofSet, edited).
		Watches(&v1alpha1.Account{}, nearby, edited).
		Watches(&corev1.Pod{}, ofPod).
		WatchesRawSource(source.Kind[client.Object](o.credentials, &corev1.Secret{}, nearby)).
		Build(r)
	if err != nil {
		return err
	}
	_, err = r.routes.start()
	return err
}

// routeWatch watches HTTPRoutes once the cluster has them, which may be never, or after the operator's start.
type routeWatch struct {
	manager    manager.Manager
	controller controller.Controller

	mutex   sync.Mutex
	started bool
}

func (w *routeWatch) running() bool {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	return w.started
}

// start reports whether the cluster has HTTPRoutes.
func (w *routeWatch) start() (bool, error) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if w.started {
		return true, nil
	}
	mapper := w.manager.GetRESTMapper()
	_, err := mapper.RESTMapping(schema.GroupKind{Group: gatewayv1.GroupName, Kind: "HTTPRoute"}, gatewayv1.GroupVersion.Version)
	if meta.IsNoMatchError(err) {
		return false, nil
	}
	if err == nil {
		owner := handler.EnqueueRequestForOwner(w.manager.GetScheme(), mapper, &v1alpha1.MCPGateway{}, handler.OnlyControllerOwner())
		err = w.controller.Watch(source.Kind[client.Object](w.manager.GetCache(), &gatewayv1.HTTPRoute{}, owner))
	}
	w.started = err == nil
	return w.started, err
}
