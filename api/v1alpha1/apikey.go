package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// What the operator remembers of an ApiKey is in annotations, since backups keep no status.
const (
	// GeneratedKeyHashAnnotation holds the hash of the key that the operator made.
	GeneratedKeyHashAnnotation = "postern.dev/generated-key-hash"
	// LostKeyHashesAnnotation mirrors status.lostKeyHashes.
	LostKeyHashesAnnotation = "postern.dev/lost-key-hashes"
)

// ApiKey lets one caller of an account use one gateway.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:categories=postern
// +kubebuilder:subresource:status
// +kubebuilder:selectablefield:JSONPath=`.spec.accountRef.name`
// +kubebuilder:selectablefield:JSONPath=`.spec.gatewayRef.name`
// +kubebuilder:validation:XValidation:rule="self.metadata.name.size() <= 246",message="metadata.name must have at most 246 characters"
// +kubebuilder:printcolumn:name="Account",type=string,JSONPath=`.spec.accountRef.name`
// +kubebuilder:printcolumn:name="Gateway",type=string,JSONPath=`.spec.gatewayRef.name`
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Reason",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name="Expires",type=string,JSONPath=`.spec.expiresAt`
// +kubebuilder:printcolumn:name="Secret",type=string,JSONPath=`.status.secretName`,priority=1
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type ApiKey struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	Spec ApiKeySpec `json:"spec"`
	// +optional
	Status ApiKeyStatus `json:"status,omitzero"`
}

// ApiKeyList is a list of ApiKeys.
//
// +kubebuilder:object:root=true
type ApiKeyList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitzero"`
	Items           []ApiKey `json:"items"`
}

// ApiKeyStatus is what the operator last saw of an ApiKey.
type ApiKeyStatus struct {
	// ObservedGeneration is the generation that this status describes.
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`
	// Conditions include Ready.
	// +listType=map
	// +listMapKey=type
	// +optional
	Conditions []metav1.Condition `json:"conditions,omitempty"`
	// GeneratedKeyHash is the hash of the key that the operator made.
	// +optional
	GeneratedKeyHash KeyHash `json:"generatedKeyHash,omitempty"`
	// SecretName is the Secret that holds that key, while it exists.
	// +optional
	SecretName string `json:"secretName,omitempty"`
	// LostKeyHashes are those of this ApiKey's hashes that another ApiKey had first.
	// They stay refused once that is deleted.
	// +kubebuilder:validation:MaxItems=2
	// +listType=set
	// +optional
	LostKeyHashes []KeyHash `json:"lostKeyHashes,omitempty"`
}

// KeyHash is "sha256:" and the hex SHA-256 of a whole key.
// +kubebuilder:validation:MaxLength=71
// +kubebuilder:validation:Pattern=`^sha256:[0-9a-fA-F]{64}$`
type KeyHash string

// ApiKeySpec says whose key it is and what it may do.
// +kubebuilder:validation:XValidation:rule="!(has(oldSelf.revoked) && oldSelf.revoked) || (has(self.revoked) && self.revoked)",message="a revoked key stays revoked; make a new one"
// +kubebuilder:validation:XValidation:rule="!has(oldSelf.keyHash) || has(self.keyHash)",message="keyHash can be replaced but not removed"
// +kubebuilder:validation:XValidation:rule="!has(self.previous) || has(self.keyHash)",message="previous needs keyHash, the hash of the new key"
type ApiKeySpec struct {
	// AccountRef is the account whose slot the key takes. Immutable.
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="accountRef is immutable"
	AccountRef LocalRef `json:"accountRef"`
	// GatewayRef is the gateway that accepts the key. Immutable.
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="gatewayRef is immutable"
	GatewayRef LocalRef `json:"gatewayRef"`
	// KeyHash is "sha256:" and the hex SHA-256 of the whole key. Omitted: the
	// operator makes a key, once, in the Secret <name>-apikey.
	// +optional
	KeyHash KeyHash `json:"keyHash,omitempty"`
	// Previous keeps the key from before a rotation working until a deadline, in
	// the same slot and quota.
	// +optional
	Previous *PreviousKey `json:"previous,omitempty"`
	// Subject is who uses the key, for upstreams and the audit trail. Default: the name.
	// +kubebuilder:validation:Pattern=`^[^\x00-\x1f\x7f]{1,256}$`
	// +optional
	Subject string `json:"subject,omitempty"`
	// Roles that the key holds.
	// +optional
	Roles Roles `json:"roles,omitempty"`
	// ExpiresAt ends the key and frees its slot. Default: never.
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:Format=date-time
	// +kubebuilder:validation:Pattern=`^[-0-9]{10}T[:0-9]{8}(\.[0-9]+)?(Z|[+-]([01][0-9]|2[0-3]):[0-5][0-9])$`
	// +optional
	ExpiresAt *metav1.Time `json:"expiresAt,omitempty"`
	// RequestsPerMinute replaces the gateway's limit for this key.
	// +kubebuilder:validation:Minimum=1
	// +optional
	RequestsPerMinute int32 `json:"requestsPerMinute,omitempty"`
	// Revoked ends the key for good and frees its slot.
	// +optional
	Revoked bool `json:"revoked,omitempty"`
}

// The patterns on times are narrower than the date-time format, which admits
// spellings that would stop every watcher from decoding the whole list.

// PreviousKey is the key from before a rotation.
type PreviousKey struct {
	// KeyHash of the old key.
	KeyHash KeyHash `json:"keyHash"`
	// ExpiresAt ends the old key.
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:Format=date-time
	// +kubebuilder:validation:Pattern=`^[-0-9]{10}T[:0-9]{8}(\.[0-9]+)?(Z|[+-]([01][0-9]|2[0-3]):[0-5][0-9])$`
	ExpiresAt metav1.Time `json:"expiresAt"`
}
