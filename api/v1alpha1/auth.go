package v1alpha1

// Auth sets who may call. A token meets exactly one authenticator.
type Auth struct {
	// APIKeys sets the form of Postern's own keys.
	// +optional
	APIKeys APIKeyAuth `json:"apiKeys,omitzero"`
	// Delegated accepts the upstream API's own tokens.
	// +optional
	Delegated *DelegatedAuth `json:"delegated,omitempty"`
	// OIDC accepts JWT access tokens from these issuers.
	// +kubebuilder:validation:MaxItems=8
	// +listType=map
	// +listMapKey=issuer
	// +optional
	OIDC []OIDCAuth `json:"oidc,omitempty"`
	// Anonymous serves requests that bring no token, limited by client address.
	// +optional
	Anonymous *AnonymousAuth `json:"anonymous,omitempty"`
}

// DefaultKeyPrefix starts every key of a gateway that sets no prefix.
const DefaultKeyPrefix = "pst_"

// APIKeyAuth sets the form of Postern's own keys.
type APIKeyAuth struct {
	// Prefix starts every key that Postern makes. Default: pst_.
	// +kubebuilder:validation:Pattern=`^[A-Za-z][A-Za-z0-9_-]{1,23}$`
	// +optional
	Prefix string `json:"prefix,omitempty"`
}

// DelegatedAuth lets an API verify its own tokens, and get them back on each call.
type DelegatedAuth struct {
	// Upstream verifies the tokens, and is the only one that sees them. Optional
	// when there is one.
	// +kubebuilder:validation:MaxLength=63
	// +optional
	Upstream string `json:"upstream,omitempty"`
	// Request answers 2xx with JSON for a good token, and 401 or 403 for a bad one.
	Request VerifyRequest `json:"request"`
	// Identity turns that JSON into {account, subject, roles}.
	Identity Expression `json:"identity"`
	// ForwardHeaders of the caller go to the upstream with the token.
	// +kubebuilder:validation:MaxItems=16
	// +kubebuilder:validation:items:MaxLength=128
	// +listType=set
	// +optional
	ForwardHeaders []string `json:"forwardHeaders,omitempty"`
	// Fallback supplies a token for requests that bring none.
	// +optional
	Fallback *TokenFallback `json:"fallback,omitempty"`
}

// VerifyRequest is the GET that checks a token.
type VerifyRequest struct {
	// Path below the upstream's URL.
	// +kubebuilder:validation:MaxLength=1024
	// +kubebuilder:validation:Pattern=`^/`
	Path string `json:"path"`
}

// TokenFallback supplies a token for requests that bring none.
type TokenFallback struct {
	// Env is the server's variable that holds the token.
	// +kubebuilder:validation:MaxLength=128
	// +kubebuilder:validation:Pattern=`^[A-Za-z_][A-Za-z0-9_]*$`
	Env string `json:"env"`
	// AnyCaller lends the token to anyone who can reach the server. Default: only
	// while the server listens on loopback and the Host is loopback too.
	// +optional
	AnyCaller bool `json:"anyCaller,omitempty"`
}

// OIDCAuth accepts the JWT access tokens of one issuer.
type OIDCAuth struct {
	// Issuer is the provider's URL, exactly as in its tokens' iss claim.
	// +kubebuilder:validation:MaxLength=512
	// +kubebuilder:validation:Pattern=`^https?://`
	Issuer string `json:"issuer"`
	// Audience must be in a token's aud claim. It is normally the endpoint's public URL.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=512
	Audience string `json:"audience"`
	// Identity turns the claims into {account, subject, roles}. Default: the
	// issuer's host, sub and the roles claim.
	// +optional
	Identity *Expression `json:"identity,omitempty"`
	// Scopes are advertised to clients, and a token needs all of them.
	// +kubebuilder:validation:MaxItems=32
	// +kubebuilder:validation:items:Pattern=`^[!#-\[\]-~]{1,128}$`
	// +listType=set
	// +optional
	Scopes []string `json:"scopes,omitempty"`
	// JWKSURL is where the signing keys are. Default: from the issuer's discovery document.
	// +kubebuilder:validation:MaxLength=512
	// +kubebuilder:validation:Pattern=`^https?://`
	// +optional
	JWKSURL string `json:"jwksURL,omitempty"`
	// TLS sets a private CA for the issuer.
	// +optional
	TLS *TLS `json:"tls,omitempty"`
}

// AnonymousAuth serves requests that bring no token.
type AnonymousAuth struct {
	// Roles of an anonymous caller. Default: none.
	// +optional
	Roles Roles `json:"roles,omitempty"`
}
