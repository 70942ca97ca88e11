package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// MCPToolSet adds tools to a gateway, so that teams own theirs and one typo blocks nobody else.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:categories=postern
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name="Gateway",type=string,JSONPath=`.spec.gatewayRef.name`
// +kubebuilder:printcolumn:name="Tools",type=integer,JSONPath=`.status.tools`
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Reason",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type MCPToolSet struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	Spec MCPToolSetSpec `json:"spec"`
	// +optional
	Status MCPToolSetStatus `json:"status,omitzero"`
}

// MCPToolSetList is a list of MCPToolSets.
//
// +kubebuilder:object:root=true
type MCPToolSetList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitzero"`
	Items           []MCPToolSet `json:"items"`
}

// MCPToolSetStatus is what the operator last saw of an MCPToolSet.
type MCPToolSetStatus struct {
	// ObservedGeneration is the generation that this status describes.
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`
	// Conditions include Ready.
	// +listType=map
	// +listMapKey=type
	// +optional
	Conditions []metav1.Condition `json:"conditions,omitempty"`
	// Tools is the number of this set's tools that the gateway has: after a bad
	// edit, those of the last good version.
	// +optional
	Tools int32 `json:"tools,omitempty"`
}

// MCPToolSetSpec names a gateway and the tools to add to it.
type MCPToolSetSpec struct {
	// GatewayRef is the gateway that serves the tools.
	GatewayRef LocalRef `json:"gatewayRef"`
	// Tools to add. A name that the gateway or an older set has is refused.
	// +kubebuilder:validation:MaxItems=2000
	// +listType=map
	// +listMapKey=name
	Tools []Tool `json:"tools"`
}
