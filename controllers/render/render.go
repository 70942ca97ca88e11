// Package render says, in pure functions, which objects a gateway or a key needs.
package render

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/postern-mcp/postern/api/v1alpha1"
	"github.com/postern-mcp/postern/internal/bundle"
)

// Labels of everything that the operator makes. It caches only what has ManagedByLabel.
const (
	ManagedByLabel = "app.kubernetes.io/managed-by"
	ManagedBy      = "postern"
	ComponentLabel = "app.kubernetes.io/component"
	// GatewayLabel holds the gateway's name. It is not app.kubernetes.io/instance, which Argo CD takes for its own.
	GatewayLabel = "postern.dev/gateway"
	nameLabel    = "app.kubernetes.io/name"
)

// Values of ComponentLabel.
const (
	ComponentServer = "server"
	ComponentValkey = "valkey"
	componentKey    = "apikey"
	// componentOperator is set by the chart and the kustomize base.
	componentOperator = "operator"
)

// Settings are what the operator's administrator decides for every gateway.
type Settings struct {
	Image, ValkeyImage string
	ImagePullPolicy    string
	// ImagePullSecrets name Secrets in each gateway's namespace.
	ImagePullSecrets []string
	// OperatorNamespace is let through a gateway's NetworkPolicy.
	OperatorNamespace string
}

// Gateway is everything that a gateway's children depend on.
type Gateway struct {
	Settings
	// Object owns the children and gives the replicas. All else comes from Bundle,
	// which after a bad edit holds an older spec.
	Object  *v1alpha1.MCPGateway
	Bundle  *bundle.Bundle
	Secrets GeneratedSecrets
	// PublicPaths are the prefixes to route.
	PublicPaths []string
}

// Children lists the objects in the order to apply them. The config Secret and
// the ServiceAccount lead: if someone else's has that name, the Role and the
// pods that would gain from it must not be made.
func (g *Gateway) Children() ([]client.Object, error) {
	config, err := g.configSecret()
	if err != nil {
		return nil, err
	}
	spec := &g.Bundle.Spec
	children := []client.Object{config, g.serviceAccount(), g.role(), g.roleBinding()}
	if spec.Expose.NetworkPolicy != nil {
		children = append(children, g.serverPolicy())
	}
	if spec.Redis == nil {
		if spec.Expose.NetworkPolicy != nil {
			children = append(children, g.valkeyPolicy())
		}
		children = append(children, g.valkeySecret(), g.valkeyService(), g.valkeyDeployment())
	}
	children = append(children, g.serverService(), g.serverDeployment(), g.disruptionBudget())
	if spec.Expose.Ingress != nil {
		children = append(children, g.ingress())
	}
	if spec.Expose.HTTPRoute != nil {
		children = append(children, g.httpRoute())
	}
	return children, nil
}

// Applied is the form in which a child is sent. The operator comes to own every
// field of it, so the golden files show this form, stray zero values included.
func Applied(child client.Object) (*unstructured.Unstructured, error) {
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(child)
	if err != nil {
		return nil, fmt.Errorf("convert %s: %w", child.GetName(), err)
	}
	delete(fields, "status")
	return &unstructured.Unstructured{Object: fields}, nil
}

// Selector matches the pods of one component of a gateway.
func Selector(gateway, component string) map[string]string {
	return map[string]string{ManagedByLabel: ManagedBy, GatewayLabel: gateway, ComponentLabel: component}
}

func labelsOf(gateway, component string) map[string]string {
	return labels.Merge(Selector(gateway, component), map[string]string{nameLabel: "postern"})
}

func (g *Gateway) selector(component string) *metav1.LabelSelector {
	return &metav1.LabelSelector{MatchLabels: Selector(g.Object.Name, component)}
}

func (g *Gateway) serverMeta() metav1.ObjectMeta {
	return g.meta(bundle.ServerName(g.Object.Name), ComponentServer)
}

func (g *Gateway) valkeyMeta() metav1.ObjectMeta {
	return g.meta(bundle.ValkeyName(g.Object.Name), ComponentValkey)
}

func (g *Gateway) meta(name, component string) metav1.ObjectMeta {
	return metav1.ObjectMeta{
		Namespace:       g.Object.Namespace,
		Name:            name,
		Labels:          labelsOf(g.Object.Name, component),
		OwnerReferences: ownedBy("MCPGateway", g.Object),
	}
}

// ownedBy does not block the owner's deletion, so nothing here can make it hang.
func ownedBy(kind string, owner metav1.Object) []metav1.OwnerReference {
	return []metav1.OwnerReference{{
		APIVersion: v1alpha1.GroupVersion.String(),
		Kind:       kind,
		Name:       owner.GetName(),
		UID:        owner.GetUID(),
		Controller: new(true),
	}}
}

func kind(apiVersion, name string) metav1.TypeMeta {
	return metav1.TypeMeta{APIVersion: apiVersion, Kind: name}
}

func newSecret(meta metav1.ObjectMeta, data map[string][]byte) *corev1.Secret {
	return &corev1.Secret{TypeMeta: kind("v1", "Secret"), ObjectMeta: meta, Type: corev1.SecretTypeOpaque, Data: data}
}
