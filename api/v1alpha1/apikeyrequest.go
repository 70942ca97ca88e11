package v1alpha1

import (
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// ApiKeyRequest is a caller's wish for a key of their own. Approval lives in its status, which servers cannot write.
//
// +kubebuilder:validation:XValidation:rule="!has(self.spec.keyHash) || (oldSelf.hasValue() && (has(oldSelf.value().spec.keyHash) || (has(self.status) && has(self.status.conditions) && self.status.conditions.exists(c, c.type == 'Approved' && c.status == 'True'))))",message="keyHash can be set only after approval",optionalOldSelf=true
// +kubebuilder:object:root=true
// +kubebuilder:resource:categories=postern
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name="Account",type=string,JSONPath=`.spec.accountRef.name`
// +kubebuilder:printcolumn:name="Subject",type=string,JSONPath=`.spec.subject`
// +kubebuilder:printcolumn:name="Roles",type=string,JSONPath=`.spec.roles`
// +kubebuilder:printcolumn:name="Purpose",type=string,JSONPath=`.spec.purpose`,priority=1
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

// Verdict is the Approved condition once it is True or False, and nil until then.
func (r *ApiKeyRequest) Verdict() *metav1.Condition {
	if verdict := meta.FindStatusCondition(r.Status.Conditions, ConditionApproved); verdict != nil && verdict.Status != metav1.ConditionUnknown {
		return verdict
	}
	return nil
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
	// Conditions are Approved, which an approver sets, and Ready.
	// +kubebuilder:validation:MaxItems=8
	// +listType=map
	// +listMapKey=type
	// +optional
	Conditions []metav1.Condition `json:"conditions,omitempty"`
	// KeyName is the ApiKey that was made. It is made only once.
	// +optional
	KeyName string `json:"keyName,omitempty"`
}

// Reasons of an ApiKeyRequest's Ready condition.
const (
	ReasonAwaitingApproval   = "AwaitingApproval"
	ReasonDenied             = "Denied"
	ReasonAwaitingCollection = "AwaitingCollection"
	ReasonCollected          = "Collected"
)

// ApiKeyRequestSpec says who asks, as the gateway authenticated them.
// +kubebuilder:validation:XValidation:rule="self.gatewayRef == oldSelf.gatewayRef && self.accountRef == oldSelf.accountRef && self.source == oldSelf.source && self.subject == oldSelf.subject && (has(self.roles) ? has(oldSelf.roles) && self.roles == oldSelf.roles : !has(oldSelf.roles)) && (has(self.purpose) ? has(oldSelf.purpose) && self.purpose == oldSelf.purpose : !has(oldSelf.purpose))",message="only keyHash can change"
// +kubebuilder:validation:XValidation:rule="!has(oldSelf.keyHash) || (has(self.keyHash) && self.keyHash == oldSelf.keyHash)",message="keyHash is set once"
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
