package v1alpha1

// Management lets a product manage its customers' keys for this gateway over
// HTTP, without Kubernetes rights. The operator must have the API turned on.
type Management struct {
	// Tokens that may call. None: the API is closed for this gateway.
	// +kubebuilder:validation:MaxItems=16
	// +listType=map
	// +listMapKey=name
	// +optional
	Tokens []ManagementToken `json:"tokens,omitempty"`
}

// ManagementToken is one caller of the management API.
type ManagementToken struct {
	// Name that the log gives the caller.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	Name string `json:"name"`
	// TokenHash is "sha256:" and the hex SHA-256 of the token.
	TokenHash KeyHash `json:"tokenHash"`
	// GrantableRoles are the only roles that it may give a key. Default: none.
	// +optional
	GrantableRoles Roles `json:"grantableRoles,omitempty"`
}
