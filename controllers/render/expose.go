package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	"github.com/postern-mcp/postern/api/v1alpha1"
	"github.com/postern-mcp/postern/internal/bundle"
)

// maxRouteMatches is the Gateway API's bound on the matches of one rule.
const maxRouteMatches = 64

// URL is the MCP endpoint that clients use: the public one, else the Service's.
func URL(namespace, gateway string, spec *v1alpha1.MCPGatewaySpec) string {
	return baseURL(namespace, gateway, &spec.Expose) + cmp.Or(spec.Server.Path, v1alpha1.DefaultPath)
}

func baseURL(namespace, gateway string, expose *v1alpha1.Expose) string {
	switch {
	case expose.BaseURL != "":
		return strings.TrimSuffix(expose.BaseURL, "/")
	case expose.Ingress != nil && expose.Ingress.TLSSecretName != "":
		return "https://" + string(expose.Ingress.Host)
	case expose.Ingress != nil:
		return "http://" + string(expose.Ingress.Host)
	case expose.HTTPRoute != nil:
		return cmp.Or(expose.HTTPRoute.Scheme, "https") + "://" + string(expose.HTTPRoute.Host)
	default:
		return fmt.Sprintf("http://%s:%d", serviceHost(namespace, bundle.ServerName(gateway)), bundle.PublicPort)
	}
}

// ingress routes only the gateway's own paths, so that it can share a host with a product.
func (g *Gateway) ingress() *networkingv1.Ingress {
	spec := g.Bundle.Spec.Expose.Ingress
	ingress := &networkingv1.Ingress{TypeMeta: kind("networking.k8s.io/v1", "Ingress"), ObjectMeta: g.serverMeta()}
	ingress.Annotations = spec.Annotations

	backend := networkingv1.IngressBackend{Service: &networkingv1.IngressServiceBackend{
		Name: bundle.ServerName(g.Object.Name),
		Port: networkingv1.ServiceBackendPort{Name: bundle.PublicPortName},
	}}
	var routes networkingv1.HTTPIngressRuleValue
	for _, path := range g.PublicPaths {
		routes.Paths = append(routes.Paths, networkingv1.HTTPIngressPath{Path: path, PathType: new(networkingv1.PathTypePrefix), Backend: backend})
	}
	ingress.Spec.Rules = []networkingv1.IngressRule{{Host: string(spec.Host), IngressRuleValue: networkingv1.IngressRuleValue{HTTP: &routes}}}
	ingress.Spec.IngressClassName = optional[string](spec.ClassName)
	if spec.TLSSecretName != "" {
		ingress.Spec.TLS = []networkingv1.IngressTLS{{Hosts: []string{string(spec.Host)}, SecretName: spec.TLSSecretName}}
	}
	return ingress
}

func (g *Gateway) httpRoute() *gatewayv1.HTTPRoute {
	spec := g.Bundle.Spec.Expose.HTTPRoute
	route := &gatewayv1.HTTPRoute{
		TypeMeta:   metav1.TypeMeta{APIVersion: gatewayv1.GroupVersion.String(), Kind: "HTTPRoute"},
		ObjectMeta: g.serverMeta(),
		Spec:       gatewayv1.HTTPRouteSpec{Hostnames: []gatewayv1.Hostname{gatewayv1.Hostname(spec.Host)}},
	}
	for _, parent := range spec.ParentRefs {
		route.Spec.ParentRefs = append(route.Spec.ParentRefs, gatewayv1.ParentReference{
			Name:        gatewayv1.ObjectName(parent.Name),
			Namespace:   optional[gatewayv1.Namespace](parent.Namespace),
			SectionName: optional[gatewayv1.SectionName](parent.SectionName),
		})
	}
	backend := gatewayv1.HTTPBackendRef{BackendRef: gatewayv1.BackendRef{BackendObjectReference: gatewayv1.BackendObjectReference{
		Name: gatewayv1.ObjectName(bundle.ServerName(g.Object.Name)),
		Port: new(gatewayv1.PortNumber(bundle.PublicPort)),
	}}}
	for paths := range slices.Chunk(g.PublicPaths, maxRouteMatches) {
		rule := gatewayv1.HTTPRouteRule{BackendRefs: []gatewayv1.HTTPBackendRef{backend}}
		for _, path := range paths {
			rule.Matches = append(rule.Matches, gatewayv1.HTTPRouteMatch{
				Path: &gatewayv1.HTTPPathMatch{Type: new(gatewayv1.PathMatchPathPrefix), Value: &path},
			})
		}
		route.Spec.Rules = append(route.Spec.Rules, rule)
	}
	return route
}

func optional[T ~string](text string) *T {
	if text == "" {
		return nil
	}
	return new(T(text))
}
