package render

import (
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/postern-mcp/postern/internal/bundle"
)

func (g *Gateway) serverPolicy() *networkingv1.NetworkPolicy {
	spec := g.Bundle.Spec.Expose.NetworkPolicy
	operator := networkingv1.NetworkPolicyPeer{
		NamespaceSelector: &metav1.LabelSelector{MatchLabels: map[string]string{corev1.LabelMetadataName: g.OperatorNamespace}},
		PodSelector:       &metav1.LabelSelector{MatchLabels: map[string]string{nameLabel: "postern", ComponentLabel: componentOperator}},
	}
	return g.policy(g.serverMeta(), ComponentServer,
		allow(bundle.PublicPort, spec.From...),
		allow(bundle.AdminPort, append([]networkingv1.NetworkPolicyPeer{operator}, spec.MetricsFrom...)...))
}

func (g *Gateway) valkeyPolicy() *networkingv1.NetworkPolicy {
	return g.policy(g.valkeyMeta(), ComponentValkey,
		allow(valkeyPort, networkingv1.NetworkPolicyPeer{PodSelector: g.selector(ComponentServer)}))
}

func (g *Gateway) policy(meta metav1.ObjectMeta, component string, rules ...networkingv1.NetworkPolicyIngressRule) *networkingv1.NetworkPolicy {
	return &networkingv1.NetworkPolicy{
		TypeMeta:   kind("networking.k8s.io/v1", "NetworkPolicy"),
		ObjectMeta: meta,
		Spec: networkingv1.NetworkPolicySpec{
			PodSelector: *g.selector(component),
			PolicyTypes: []networkingv1.PolicyType{networkingv1.PolicyTypeIngress},
			Ingress:     rules,
		},
	}
}

func allow(port int32, from ...networkingv1.NetworkPolicyPeer) networkingv1.NetworkPolicyIngressRule {
	return networkingv1.NetworkPolicyIngressRule{
		From:  from,
		Ports: []networkingv1.NetworkPolicyPort{{Protocol: new(corev1.ProtocolTCP), Port: new(intstr.FromInt32(port))}},
	}
}
