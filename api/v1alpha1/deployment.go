package v1alpha1

import corev1 "k8s.io/api/core/v1"

// Deployment sets how a gateway's servers run. It has no image, volume or
// service account: those would let a gateway's author act as someone else.
type Deployment struct {
	// Replicas is the number of servers, also behind the scale subresource. Default: 2.
	// +kubebuilder:default=2
	// +kubebuilder:validation:Minimum=0
	// +optional
	Replicas *int32 `json:"replicas,omitempty"`
	// Resources of each server. Default: requests of 50m CPU and 64Mi, and a limit of 512Mi.
	// +optional
	Resources *ComputeResources `json:"resources,omitempty"`
	// Env sets variables of the servers. A change restarts them, one at a time.
	// +kubebuilder:validation:MaxItems=64
	// +listType=map
	// +listMapKey=name
	// +optional
	Env []EnvVar `json:"env,omitempty"`
	// Labels are added to the server pods.
	// +kubebuilder:validation:MaxProperties=32
	// +optional
	Labels map[string]string `json:"labels,omitempty"`
	// Annotations are added to the server pods.
	// +kubebuilder:validation:MaxProperties=32
	// +optional
	Annotations map[string]string `json:"annotations,omitempty"`
	// NodeSelector limits the nodes of the servers and the Valkey.
	// +kubebuilder:validation:MaxProperties=32
	// +optional
	NodeSelector map[string]string `json:"nodeSelector,omitempty"`
	// NodeAffinity of the servers and the Valkey.
	// +optional
	NodeAffinity *corev1.NodeAffinity `json:"nodeAffinity,omitempty"`
	// Tolerations of the servers and the Valkey.
	// +kubebuilder:validation:MaxItems=32
	// +listType=atomic
	// +optional
	Tolerations []corev1.Toleration `json:"tolerations,omitempty"`
	// PriorityClassName of the servers and the Valkey.
	// +kubebuilder:validation:MaxLength=253
	// +optional
	PriorityClassName string `json:"priorityClassName,omitempty"`
	// Spread keeps the servers apart. Default: over nodes and zones, where possible.
	// +kubebuilder:validation:MaxItems=8
	// +listType=map
	// +listMapKey=topologyKey
	// +optional
	Spread []Spread `json:"spread,omitempty"`
}

// ComputeResources are a container's requests and limits.
type ComputeResources struct {
	// Requests, such as cpu and memory.
	// +optional
	Requests corev1.ResourceList `json:"requests,omitempty"`
	// Limits, such as cpu and memory.
	// +optional
	Limits corev1.ResourceList `json:"limits,omitempty"`
}

// EnvVar is one variable of a gateway's servers.
// +kubebuilder:validation:XValidation:rule="!(has(self.value) && has(self.valueFrom))",message="set at most one of value and valueFrom"
type EnvVar struct {
	// Name of the variable.
	// +kubebuilder:validation:MaxLength=128
	// +kubebuilder:validation:Pattern=`^[A-Za-z_][A-Za-z0-9_]*$`
	// +kubebuilder:validation:XValidation:rule="!self.startsWith('KUBE')",message="variables that start with KUBE say where the server sends its token, and cannot be set"
	Name string `json:"name"`
	// Value in plain text.
	// +kubebuilder:validation:MaxLength=8192
	// +optional
	Value string `json:"value,omitempty"`
	// ValueFrom takes the value from a Secret.
	// +optional
	ValueFrom *SecretSource `json:"valueFrom,omitempty"`
}

// Spread keeps a gateway's servers evenly over the values of one node label.
type Spread struct {
	// TopologyKey is the node label, such as topology.kubernetes.io/zone.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=317
	TopologyKey string `json:"topologyKey"`
	// Required leaves a server unscheduled sooner than spread unevenly.
	// +optional
	Required bool `json:"required,omitempty"`
}
