package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// ApiKeyRequest is a caller's wish for a key of their own. Approval lives in its status, which servers cannot write.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:categories=postern
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Reason",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type ApiKeyRequest struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	Spec ApiKeyRequestSpec `json:"spec"`
	// +optional
	Status ApiKeyRequestStatus `json:"status,omitzero"`
}

// ApiKeyRequestList is a list of ApiKeyRequests.
//
// +kubebuilder:object:root=true
type ApiKeyRequestList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitzero"`
	Items           []ApiKeyRequest `json:"items"`
}

// ApiKeyRequestStatus is what the operator last saw of an ApiKeyRequest.
type ApiKeyRequestStatus struct {
	// ObservedGeneration is the generation that this status describes.
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`
	// Conditions include Ready.
	// +listType=map
	// +listMapKey=type
	// +optional
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}

// ApiKeyRequestSpec says who asks, as the gateway authenticated them.
type ApiKeyRequestSpec struct {
	// GatewayRef is the gateway that was asked.
	GatewayRef LocalRef `json:"gatewayRef"`
	// AccountRef is the requester's Account.
	AccountRef LocalRef `json:"accountRef"`
	// Source is the authenticator that vouched for the requester.
	// +kubebuilder:validation:MaxLength=600
	Source string `json:"source"`
	// Subject is the requester.
	// +kubebuilder:validation:Pattern=`^[^\x00-\x1f\x7f]{1,256}$`
	Subject string `json:"subject"`
	// Roles are what the requester held, and the most that the key gets.
	// +optional
	Roles Roles `json:"roles,omitempty"`
	// Purpose is what the requester said the key is for.
	// +kubebuilder:validation:MaxLength=512
	// +optional
	Purpose string `json:"purpose,omitempty"`
	// KeyHash is set once, by the server that hands the key over.
	// +optional
	KeyHash KeyHash `json:"keyHash,omitempty"`
}
