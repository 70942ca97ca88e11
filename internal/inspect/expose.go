package inspect

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	"github.com/postern-mcp/postern/api/v1alpha1"
	"github.com/postern-mcp/postern/internal/bundle"
)

// examineIngress looks for what an Ingress names. A gateway is Ready without it, as the
// operator may read neither, and the API server takes an Ingress that nothing will serve.
func (c *Cluster) examineIngress(ctx context.Context, gateway *v1alpha1.MCPGateway, g *Gateway) error {
	ingress := gateway.Spec.Expose.Ingress
	if ingress == nil {
		return nil
	}
	return errors.Join(c.examineIngressClass(ctx, ingress, g), c.examineCertificate(ctx, ingress, g))
}

// examineRoute looks for parents that have not answered. The operator reports those that refuse.
func (c *Cluster) examineRoute(ctx context.Context, gateway *v1alpha1.MCPGateway, g *Gateway) error {
	spec := gateway.Spec.Expose.HTTPRoute
	if spec == nil {
		return nil
	}
	var route gatewayv1.HTTPRoute
	if err := c.Client.Get(ctx, client.ObjectKey{Namespace: g.Namespace, Name: bundle.ServerName(g.Name)}, &route); err != nil {
		return client.IgnoreNotFound(err)
	}
	for _, parent := range spec.ParentRefs {
		answered := func(status gatewayv1.RouteParentStatus) bool { return string(status.ParentRef.Name) == parent.Name }
		if namespace := cmp.Or(parent.Namespace, g.Namespace); !slices.ContainsFunc(route.Status.Parents, answered) {
			g.fault("Check that it exists and that its controller runs: kubectl -n "+namespace+" describe gateway "+parent.Name,
				"Gateway %s/%s has not taken the HTTPRoute, so it does not serve %s", namespace, parent.Name, spec.Host)
		}
	}
	return nil
}

// classAnnotation picks an ingress controller that has no IngressClass.
const classAnnotation = "kubernetes.io/ingress.class"

func (c *Cluster) examineIngressClass(ctx context.Context, ingress *v1alpha1.Ingress, g *Gateway) error {
	var classes metav1.PartialObjectMetadataList
	classes.SetGroupVersionKind(networkingv1.SchemeGroupVersion.WithKind("IngressClassList"))
	if err := c.Client.List(ctx, &classes); err != nil {
		return err
	}
	var names []string
	var hasDefault bool
	for _, class := range classes.Items {
		names, hasDefault = append(names, class.Name), hasDefault || class.Annotations[networkingv1.AnnotationIsDefaultIngressClass] == "true"
	}
	next := "Install an ingress controller, and name its class in expose.ingress.className"
	if len(names) > 0 {
		next = "Set expose.ingress.className to one of: " + strings.Join(names, ", ")
	}
	switch {
	case ingress.ClassName != "" && !slices.Contains(names, ingress.ClassName):
		g.fault(next, "IngressClass %q does not exist, so nothing serves %s", ingress.ClassName, ingress.Host)
	case ingress.ClassName == "" && !hasDefault && ingress.Annotations[classAnnotation] == "":
		// No fault, since some controllers take every Ingress that has no class.
		g.note(next, "The Ingress names no class and the cluster has no default one, so perhaps nothing serves %s", ingress.Host)
	}
	return nil
}

// examineCertificate asks for the Secret's metadata only, never for its key.
func (c *Cluster) examineCertificate(ctx context.Context, ingress *v1alpha1.Ingress, g *Gateway) error {
	name := ingress.TLSSecretName
	if name == "" {
		return nil
	}
	var certificate metav1.PartialObjectMetadata
	certificate.SetGroupVersionKind(corev1.SchemeGroupVersion.WithKind("Secret"))
	if err := c.Client.Get(ctx, client.ObjectKey{Namespace: g.Namespace, Name: name}, &certificate); !apierrors.IsNotFound(err) {
		return err
	}
	next := g.kubectl("create secret tls", name, "--cert FILE --key FILE")
	ofCertManager := func(annotation string) bool { return strings.HasPrefix(annotation, "cert-manager.io/") }
	if slices.ContainsFunc(slices.Collect(maps.Keys(ingress.Annotations)), ofCertManager) {
		next = g.kubectl("describe certificate", name)
	}
	g.fault(next, "Secret %q, which is to hold the certificate of %s, does not exist", name, ingress.Host)
	return nil
}
