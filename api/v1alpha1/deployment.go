package v1alpha1

// Deployment sets how a gateway's servers run.
type Deployment struct {
	// Replicas is the number of servers, also behind the scale subresource. Default: 2.
	// +kubebuilder:default=2
	// +kubebuilder:validation:Minimum=0
	// +optional
	Replicas *int32 `json:"replicas,omitempty"`
}

// Expose makes a gateway reachable from outside the cluster.
type Expose struct {
	// Ingress routes a host to the gateway.
	// +optional
	Ingress *Ingress `json:"ingress,omitempty"`
}

// Ingress routes a host to a gateway.
type Ingress struct {
	// Host that clients use.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	Host string `json:"host"`
	// ClassName of the ingress controller. Default: the cluster's default.
	// +optional
	ClassName string `json:"className,omitempty"`
	// TLSSecretName holds the host's certificate. Omitted: plain HTTP.
	// +optional
	TLSSecretName string `json:"tlsSecretName,omitempty"`
}
