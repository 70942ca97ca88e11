package v1alpha1

import (
	"cmp"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// AdmittedKeysAnnotation mirrors an Account's status.keys, since backups keep no status.
const AdmittedKeysAnnotation = "postern.dev/admitted-keys"

// Account is a customer or team that holds keys.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:categories=postern
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Reason",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name="Keys",type=string,JSONPath=`.status.slots`
// +kubebuilder:printcolumn:name="Waiting",type=integer,JSONPath=`.status.waiting`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type Account struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	// +kubebuilder:default={}
	// +optional
	Spec AccountSpec `json:"spec"`
	// +optional
	Status AccountStatus `json:"status,omitzero"`
}

// EffectiveID is what upstreams call the account.
func (a *Account) EffectiveID() string { return cmp.Or(a.Spec.ExternalID, a.Name) }

// The states of an Account, which are also reasons of its Ready condition.
const (
	ReasonActive            = "Active"
	ReasonPaused            = "Paused"
	ReasonPublicAPIDisabled = "PublicAPIDisabled"
)

// State says whether the spec lets the account's callers in.
func (a *Account) State() string {
	switch {
	case a.Spec.Paused:
		return ReasonPaused
	case a.Spec.PublicAPI == PublicAPIDisabled:
		return ReasonPublicAPIDisabled
	}
	return ReasonActive
}

// AccountList is a list of Accounts.
//
// +kubebuilder:object:root=true
type AccountList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitzero"`
	Items           []Account `json:"items"`
}

// AccountStatus is what the operator last saw of an Account.
type AccountStatus struct {
	// ObservedGeneration is the generation that this status describes.
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`
	// Conditions include Ready.
	// +listType=map
	// +listMapKey=type
	// +optional
	Conditions []metav1.Condition `json:"conditions,omitempty"`
	// Keys are the holders of the slots. Only these keys work.
	// +listType=map
	// +listMapKey=name
	// +optional
	Keys []KeySlot `json:"keys,omitempty"`
	// MaxKeys is the number of slots.
	// +optional
	MaxKeys int32 `json:"maxKeys,omitempty"`
	// Slots is how many are taken, such as 3/8.
	// +optional
	Slots string `json:"slots,omitempty"`
	// Waiting is the number of keys that wait for a slot.
	// +optional
	Waiting int32 `json:"waiting,omitempty"`
}

// PublicAPIDisabled is the AccountSpec.PublicAPI value that refuses all callers.
const PublicAPIDisabled = "Disabled"

// AccountSpec is the state of an account.
type AccountSpec struct {
	// Paused answers every caller of the account with 403, and loses nothing.
	// +optional
	Paused bool `json:"paused,omitempty"`
	// PublicAPI set to Disabled also answers 403, with its own message. Default: Enabled.
	// +kubebuilder:validation:Enum=Enabled;Disabled
	// +optional
	PublicAPI string `json:"publicAPI,omitempty"`
	// ExternalID is what upstreams call this account, and how delegated and OIDC
	// callers meet it. Upstreams are told the name if it is omitted. Of Accounts that
	// share one, callers meet the oldest, and obey the pause of each.
	// +kubebuilder:validation:Pattern=`^[^\x00-\x1f\x7f]{1,256}$`
	// +optional
	ExternalID string `json:"externalID,omitempty"`
	// RequestsPerMinute replaces each gateway's accountRequestsPerMinute.
	// +kubebuilder:validation:Minimum=1
	// +optional
	RequestsPerMinute int32 `json:"requestsPerMinute,omitempty"`
	// Credentials are the account's own, for upstreams that use accountCredential.
	// +kubebuilder:validation:MaxItems=16
	// +listType=map
	// +listMapKey=name
	// +optional
	Credentials []AccountCredential `json:"credentials,omitempty"`
}

// AccountCredential is one of an account's own upstream credentials.
type AccountCredential struct {
	// Name that an upstream's accountCredential uses.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	Name string `json:"name"`
	// SecretKeyRef holds the value.
	SecretKeyRef SecretKeyRef `json:"secretKeyRef"`
}

// KeySlot is one admitted key.
type KeySlot struct {
	// Name of the ApiKey.
	Name string `json:"name"`
	// UID of the ApiKey, so that a new one of the same name joins the queue.
	// +optional
	UID types.UID `json:"uid,omitempty"`
	// KeyHash that was admitted. Empty until the operator has made the key.
	// +optional
	KeyHash KeyHash `json:"keyHash,omitempty"`
	// PreviousKeyHash was admitted too, for the overlap of a rotation.
	// +optional
	PreviousKeyHash KeyHash `json:"previousKeyHash,omitempty"`
	// ReservedUntil is set while a restored Account waits for this ApiKey to be restored too.
	// +optional
	ReservedUntil *metav1.Time `json:"reservedUntil,omitempty"`
}
