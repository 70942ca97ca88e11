package controllers

import (
	"context"
	"errors"
	"reflect"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	"github.com/postern-mcp/postern/api/v1alpha1"
	"github.com/postern-mcp/postern/controllers/render"
	"github.com/postern-mcp/postern/internal/bundle"
)

// applyChildren stops at the first child that cannot be applied. A fault that
// needs a person is its state; only one that may pass is an error.
func (r *gatewayReconciler) applyChildren(ctx context.Context, gateway *v1alpha1.MCPGateway, config *configuration) (state, error) {
	if config.bundle == nil {
		return config.written, nil
	}
	desired := render.Gateway{Settings: r.Settings, Object: gateway, Bundle: config.bundle, Secrets: config.generated, PublicPaths: config.publicPaths}
	children, err := desired.Children()
	if err == nil {
		err = r.applyChild(ctx, gateway, config, children[0])
	}
	if config.written, err = asState(err); !config.written.ok {
		return config.written, err
	}
	// Before the rest, so that a route that was taken out goes even if something else fails.
	if err := r.prune(ctx, gateway, children); err != nil {
		return asState(err)
	}
	for _, child := range children[1:] {
		if route, isRoute := child.(*gatewayv1.HTTPRoute); isRoute {
			return r.applyRoute(ctx, gateway, route)
		}
		if err := r.applyChild(ctx, gateway, config, child); err != nil {
			return asState(err)
		}
	}
	return fine, nil
}

func (r *gatewayReconciler) applyChild(ctx context.Context, gateway *v1alpha1.MCPGateway, config *configuration, child client.Object) error {
	if _, isSecret := child.(*corev1.Secret); isSecret {
		return r.apply(ctx, gateway, child, config.stored[child.GetName()])
	}
	_, err := r.ensure(ctx, gateway, child)
	return err
}

func (r *gatewayReconciler) applyRoute(ctx context.Context, gateway *v1alpha1.MCPGateway, route *gatewayv1.HTTPRoute) (state, error) {
	if available, err := r.routes.start(); !available {
		return bad(reasonGatewayAPIMissing, "The cluster has no HTTPRoutes; install the Gateway API's CRDs, or use expose.ingress"), err
	}
	current, err := r.ensure(ctx, gateway, route)
	if err != nil {
		return asState(err)
	}
	for _, parent := range current.(*gatewayv1.HTTPRoute).Status.Parents {
		for _, condition := range parent.Conditions {
			refused := condition.Type == string(gatewayv1.RouteConditionAccepted) && condition.Status == metav1.ConditionFalse
			if refused && condition.ObservedGeneration == current.GetGeneration() {
				return bad(reasonRouteNotAccepted, "Gateway %q refuses HTTPRoute %q: %s %s", parent.ParentRef.Name, route.Name, condition.Reason, condition.Message), nil
			}
		}
	}
	return fine, nil
}

// prune removes those of the optional children that are not wanted.
func (r *gatewayReconciler) prune(ctx context.Context, gateway *v1alpha1.MCPGateway, wanted []client.Object) error {
	server, valkey := bundle.ServerName(gateway.Name), bundle.ValkeyName(gateway.Name)
	optional := map[string][]client.Object{
		server: {&networkingv1.Ingress{}, &networkingv1.NetworkPolicy{}},
		valkey: {&appsv1.Deployment{}, &corev1.Service{}, &corev1.Secret{}, &networkingv1.NetworkPolicy{}},
	}
	if r.routes.running() {
		optional[server] = append(optional[server], &gatewayv1.HTTPRoute{})
	}
	var failures []error
	for name, children := range optional {
		for _, child := range children {
			same := func(other client.Object) bool {
				return other.GetName() == name && reflect.TypeOf(other) == reflect.TypeOf(child)
			}
			if !slices.ContainsFunc(wanted, same) {
				failures = append(failures, r.remove(ctx, gateway, child, name))
			}
		}
	}
	return errors.Join(failures...)
}

// asState turns the outcome of writing a child into a state if it needs a
// person, and leaves it an error if trying again may do.
func asState(err error) (state, error) {
	var foreign *foreignError
	switch {
	case err == nil:
		return fine, nil
	case errors.As(err, &foreign):
		return bad(reasonNameConflict, "%v", err), nil
	case apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause):
		return state{}, err
	case errors.Is(err, bundle.ErrTooLarge), apierrors.IsInvalid(err), apierrors.IsForbidden(err), apierrors.IsBadRequest(err):
		return bad(reasonApplyFailed, "%v", err), nil
	default:
		return state{}, err
	}
}
