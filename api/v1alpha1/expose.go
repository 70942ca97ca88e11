package v1alpha1

import networkingv1 "k8s.io/api/networking/v1"

// Expose says who can reach a gateway, and at what address.
// +kubebuilder:validation:XValidation:rule="!(has(self.ingress) && has(self.httpRoute))",message="set at most one of ingress and httpRoute"
type Expose struct {
	// Ingress routes a host to the gateway.
	// +optional
	Ingress *Ingress `json:"ingress,omitempty"`
	// HTTPRoute routes a host to the gateway through the Gateway API.
	// +optional
	HTTPRoute *HTTPRoute `json:"httpRoute,omitempty"`
	// BaseURL is the scheme, host and port that clients use, where a load balancer
	// or a port makes it differ from what the route implies.
	// +kubebuilder:validation:MaxLength=300
	// +kubebuilder:validation:Pattern=`^https?://[][A-Za-z0-9.:-]+/?$`
	// +optional
	BaseURL string `json:"baseURL,omitempty"`
	// NetworkPolicy limits who can connect to the servers. Omitted: anyone in the cluster.
	// +optional
	NetworkPolicy *NetworkPolicy `json:"networkPolicy,omitempty"`
}

// Host is a DNS name in lower case, without scheme, port or wildcard.
// +kubebuilder:validation:MaxLength=253
// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$`
type Host string

// Ingress routes a host to a gateway.
type Ingress struct {
	// Host that clients use.
	Host Host `json:"host"`
	// ClassName of the ingress controller. Default: the cluster's default.
	// +kubebuilder:validation:MaxLength=253
	// +optional
	ClassName string `json:"className,omitempty"`
	// TLSSecretName holds the host's certificate. Only the ingress controller reads
	// it, so it needs no label. Omitted: plain HTTP.
	// +kubebuilder:validation:MaxLength=253
	// +optional
	TLSSecretName string `json:"tlsSecretName,omitempty"`
	// Annotations of the Ingress, such as cert-manager.io/cluster-issuer.
	// +kubebuilder:validation:MaxProperties=32
	// +kubebuilder:validation:XValidation:rule="self.all(name, !name.contains('snippet') && !name.endsWith('secret'))",message="annotations that hold a snippet or name a Secret act with the ingress controller's rights; write such an Ingress yourself"
	// +optional
	Annotations map[string]string `json:"annotations,omitempty"`
}

// HTTPRoute routes a host to a gateway through the Gateway API.
type HTTPRoute struct {
	// Host that clients use.
	Host Host `json:"host"`
	// ParentRefs are the Gateway API Gateways to attach to. TLS is set on their listeners.
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=8
	// +listType=atomic
	ParentRefs []ParentRef `json:"parentRefs"`
	// Scheme of the listener, for the gateway's URL. Default: https.
	// +kubebuilder:validation:Enum=http;https
	// +optional
	Scheme string `json:"scheme,omitempty"`
}

// ParentRef names a Gateway API Gateway.
type ParentRef struct {
	// Name of the Gateway.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	Name string `json:"name"`
	// Namespace of the Gateway. Default: this one.
	// +kubebuilder:validation:MaxLength=63
	// +optional
	Namespace string `json:"namespace,omitempty"`
	// SectionName picks one listener. Default: all that allow the route.
	// +kubebuilder:validation:MaxLength=253
	// +optional
	SectionName string `json:"sectionName,omitempty"`
}

// NetworkPolicy limits who can connect to a gateway's servers. The operator can
// always reach their admin port, and only they can reach their Valkey.
type NetworkPolicy struct {
	// From are the peers that may call, such as the ingress controller's namespace.
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=16
	// +listType=atomic
	From []networkingv1.NetworkPolicyPeer `json:"from"`
	// MetricsFrom are the peers that may reach the admin port, such as Prometheus.
	// +kubebuilder:validation:MaxItems=16
	// +listType=atomic
	// +optional
	MetricsFrom []networkingv1.NetworkPolicyPeer `json:"metricsFrom,omitempty"`
}
