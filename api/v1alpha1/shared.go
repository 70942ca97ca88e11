package v1alpha1

import (
	"cmp"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Precedence orders resources that claim the same thing: the older first, then by name.
func Precedence[T metav1.Object](a, b T) int {
	return cmp.Or(a.GetCreationTimestamp().Compare(b.GetCreationTimestamp().Time), cmp.Compare(a.GetName(), b.GetName()))
}

// CredentialLabel must be "true" on every Secret that a spec refers to. Without
// it, the right to edit a gateway would be the right to read every Secret beside it.
const CredentialLabel = "postern.dev/credential"

// Condition types.
const (
	// ConditionReady is reported by every kind.
	ConditionReady = "Ready"
	// ConditionAccepted says that a spec compiles.
	ConditionAccepted = "Accepted"
	// ConditionResolvedRefs says that every Secret a spec names can be read.
	ConditionResolvedRefs = "ResolvedRefs"
	// ConditionProgrammed says that a gateway's pods have loaded its config.
	ConditionProgrammed = "Programmed"
	// ConditionApproved holds the verdict on an ApiKeyRequest.
	ConditionApproved = "Approved"
)

// ReasonScaledToZero says that a gateway is not Ready because it asks for no pods.
const ReasonScaledToZero = "ScaledToZero"

// ReasonGatewayNotFound says that a gatewayRef names no MCPGateway.
const ReasonGatewayNotFound = "GatewayNotFound"

// LocalRef names an object in the same namespace.
type LocalRef struct {
	// Name of the object.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	Name string `json:"name"`
}

// SecretKeyRef names one value of a Secret in the same namespace. The Secret
// must be labelled postern.dev/credential: "true".
type SecretKeyRef struct {
	// Name of the Secret.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	Name string `json:"name"`
	// Key within the Secret's data.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	Key string `json:"key"`
}

// SecretSource says where a confidential value comes from.
type SecretSource struct {
	// SecretKeyRef names a value of a Secret labelled postern.dev/credential: "true".
	SecretKeyRef SecretKeyRef `json:"secretKeyRef"`
}

// Expression is a jq program.
type Expression struct {
	// JQ is the program's source.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=65536
	JQ string `json:"jq"`
}

// Roles is a set of role names. Roles travel to upstreams in one
// comma-separated header, so a name has no commas or control characters.
// +kubebuilder:validation:MaxItems=64
// +kubebuilder:validation:items:MaxLength=128
// +kubebuilder:validation:items:Pattern=`^[^,\x00-\x20\x7f]([^,\x00-\x1f\x7f]*[^,\x00-\x20\x7f])?$`
// +listType=set
type Roles []string

// Method is an HTTP method.
// +kubebuilder:validation:Enum=GET;HEAD;POST;PUT;PATCH;DELETE;OPTIONS
type Method string
