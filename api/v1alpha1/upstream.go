package v1alpha1

import apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

// Upstream is an API or MCP server behind the gateway.
// +kubebuilder:validation:XValidation:rule="!(has(self.openapi) && has(self.mcp))",message="set at most one of openapi and mcp"
// +kubebuilder:validation:XValidation:rule="!(has(self.basicAuth) && has(self.oauth2))",message="set at most one of basicAuth and oauth2"
type Upstream struct {
	// Name by which tools refer to it.
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-_a-z0-9]*[a-z0-9])?$`
	Name string `json:"name"`
	// URL is the base of every request. No request leaves its host or path.
	// +kubebuilder:validation:MaxLength=2048
	// +kubebuilder:validation:Pattern=`^https?://`
	URL string `json:"url"`
	// Timeout of one request. Default: 30s.
	// +optional
	Timeout Duration `json:"timeout,omitempty"`
	// MaxResponseBytes is the largest reply that is read. Default: 16 MiB.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=268435456
	// +optional
	MaxResponseBytes int64 `json:"maxResponseBytes,omitempty"`
	// MaxInFlight is the most requests that one replica has open to this
	// upstream; more get 503. Default: 1024.
	// +kubebuilder:validation:Minimum=1
	// +optional
	MaxInFlight int32 `json:"maxInFlight,omitempty"`
	// Headers are sent with every request.
	// +kubebuilder:validation:MaxItems=32
	// +listType=map
	// +listMapKey=name
	// +optional
	Headers []NamedValue `json:"headers,omitempty"`
	// Query parameters are sent with every request.
	// +kubebuilder:validation:MaxItems=32
	// +listType=map
	// +listMapKey=name
	// +optional
	Query []NamedValue `json:"query,omitempty"`
	// BasicAuth signs in with a user name and password.
	// +optional
	BasicAuth *BasicAuth `json:"basicAuth,omitempty"`
	// OAuth2 signs in with the client credentials grant.
	// +optional
	OAuth2 *OAuth2 `json:"oauth2,omitempty"`
	// TLS sets a private CA or a client certificate.
	// +optional
	TLS *TLS `json:"tls,omitempty"`
	// Errors apply to every tool of this upstream, after the tool's own.
	// +kubebuilder:validation:MaxItems=32
	// +listType=map
	// +listMapKey=status
	// +optional
	Errors []ErrorMapping `json:"errors,omitempty"`
	// OpenAPI makes tools from the API's own description.
	// +optional
	OpenAPI *OpenAPISource `json:"openapi,omitempty"`
	// MCP marks the upstream as an MCP server whose tools, resources and prompts
	// are merged with the gateway's own.
	// +optional
	MCP *MCPSource `json:"mcp,omitempty"`
}

// NamedValue is a header or query parameter that no caller can set.
// +kubebuilder:validation:XValidation:rule="(has(self.value)?1:0) + (has(self.secretKeyRef)?1:0) + (has(self.accountCredential)?1:0) == 1",message="set exactly one of value, secretKeyRef and accountCredential"
type NamedValue struct {
	// Name of the header or parameter.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=128
	Name string `json:"name"`
	// Prefix goes before the value, such as "Bearer ".
	// +kubebuilder:validation:MaxLength=128
	// +optional
	Prefix string `json:"prefix,omitempty"`
	// Value in plain text.
	// +kubebuilder:validation:MaxLength=8192
	// +optional
	Value string `json:"value,omitempty"`
	// SecretKeyRef takes the value from a Secret.
	// +optional
	SecretKeyRef *SecretKeyRef `json:"secretKeyRef,omitempty"`
	// AccountCredential takes the value from the entry of this name in the calling
	// Account's credentials. A caller without one is refused.
	// +kubebuilder:validation:MaxLength=63
	// +optional
	AccountCredential string `json:"accountCredential,omitempty"`
}

// BasicAuth is HTTP basic authentication.
type BasicAuth struct {
	// Username to sign in as.
	// +kubebuilder:validation:MaxLength=256
	// +kubebuilder:validation:Pattern=`^[^:]*$`
	Username string `json:"username"`
	// PasswordFrom holds the password.
	PasswordFrom SecretSource `json:"passwordFrom"`
}

// OAuth2 is the client credentials grant. Tokens are renewed before they expire.
type OAuth2 struct {
	// TokenURL is the provider's token endpoint.
	// +kubebuilder:validation:MaxLength=2048
	// +kubebuilder:validation:Pattern=`^https?://`
	TokenURL string `json:"tokenURL"`
	// ClientID of the gateway.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=256
	ClientID string `json:"clientID"`
	// ClientSecretFrom holds the client's secret.
	ClientSecretFrom SecretSource `json:"clientSecretFrom"`
	// Scopes to ask for.
	// +kubebuilder:validation:MaxItems=32
	// +listType=set
	// +optional
	Scopes []string `json:"scopes,omitempty"`
	// Parameters are added to the token request, such as audience or resource.
	// +kubebuilder:validation:MaxProperties=16
	// +optional
	Parameters map[string]string `json:"parameters,omitempty"`
}

// TLS sets whom a connection trusts and who it claims to be.
// +kubebuilder:validation:XValidation:rule="has(self.certificateFrom) == has(self.keyFrom)",message="set certificateFrom and keyFrom together"
type TLS struct {
	// CAFrom holds PEM certificates to trust in place of the public roots.
	// +optional
	CAFrom *SecretSource `json:"caFrom,omitempty"`
	// CertificateFrom holds a PEM client certificate, for mutual TLS.
	// +optional
	CertificateFrom *SecretSource `json:"certificateFrom,omitempty"`
	// KeyFrom holds that certificate's PEM private key.
	// +optional
	KeyFrom *SecretSource `json:"keyFrom,omitempty"`
	// ServerName to verify. Default: the URL's host.
	// +kubebuilder:validation:MaxLength=253
	// +optional
	ServerName string `json:"serverName,omitempty"`
}

// Selection picks and guards what an upstream offers.
type Selection struct {
	// Include keeps only the names that match one of these patterns, where * is
	// any text. Names are matched without the prefix. Default: all.
	// +kubebuilder:validation:MaxItems=512
	// +listType=set
	// +optional
	Include []string `json:"include,omitempty"`
	// Exclude drops the names that match one of these patterns.
	// +kubebuilder:validation:MaxItems=512
	// +listType=set
	// +optional
	Exclude []string `json:"exclude,omitempty"`
	// Roles that may use what is discovered: any one of them. Default: every caller.
	// +optional
	Roles Roles `json:"roles,omitempty"`
	// Refresh is how often servers look for changes. Default: 5m for OpenAPI, 30s for MCP.
	// +optional
	Refresh Duration `json:"refresh,omitempty"`
}

// OpenAPISource makes tools from a Swagger 2.0 or OpenAPI 3 document.
type OpenAPISource struct {
	// URL of the document, which may be relative to the upstream's; never a file.
	// It is fetched with the upstream's credentials only if it is on the upstream's host.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=2048
	URL string `json:"url"`
	// Methods to offer. Default: GET only, so nothing writes until someone says so.
	// +kubebuilder:validation:MaxItems=7
	// +listType=set
	// +optional
	Methods []Method `json:"methods,omitempty"`
	// Tags keeps only operations with one of these tags. Default: all.
	// +kubebuilder:validation:MaxItems=128
	// +listType=set
	// +optional
	Tags []string `json:"tags,omitempty"`
	// Prefix starts each tool's name. Default: none.
	// +kubebuilder:validation:Pattern=`^[A-Za-z0-9_-]{0,24}$`
	// +optional
	Prefix string `json:"prefix,omitempty"`
	// MaxNameLength caps tool names, for clients that add a prefix of their own. Default: 64.
	// +kubebuilder:validation:Minimum=32
	// +kubebuilder:validation:Maximum=64
	// +optional
	MaxNameLength int32 `json:"maxNameLength,omitempty"`

	Selection `json:",inline"`

	// Overrides change single discovered tools.
	// +kubebuilder:validation:MaxItems=512
	// +listType=map
	// +listMapKey=name
	// +optional
	Overrides []ToolOverride `json:"overrides,omitempty"`
}

// ToolOverride changes one discovered tool.
type ToolOverride struct {
	// Name of the tool, without the prefix.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=128
	Name string `json:"name"`
	// Description replaces the document's.
	// +kubebuilder:validation:MaxLength=32768
	// +optional
	Description string `json:"description,omitempty"`
	// Fields is an allow-list for the result, as in a tool's response.
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=512
	// +listType=set
	// +optional
	Fields []string `json:"fields,omitempty"`
	// Omit drops members of these names from the result, at any depth.
	// +kubebuilder:validation:MaxItems=128
	// +listType=set
	// +optional
	Omit []string `json:"omit,omitempty"`
	// Roles replace the source's.
	// +optional
	Roles Roles `json:"roles,omitempty"`
	// FixedArguments are always sent with these values, and callers do not see them.
	// +kubebuilder:validation:MaxProperties=64
	// +optional
	FixedArguments map[string]apiextensionsv1.JSON `json:"fixedArguments,omitempty"`
	// HiddenArguments are optional arguments that callers do not see and that are never sent.
	// +kubebuilder:validation:MaxItems=128
	// +listType=set
	// +optional
	HiddenArguments []string `json:"hiddenArguments,omitempty"`
}

// MCPSource merges another MCP server into the gateway.
type MCPSource struct {
	// Prefix starts each tool's and prompt's name. Default: the upstream's name
	// and "_". "" adds none.
	// +kubebuilder:validation:Pattern=`^[A-Za-z0-9_.-]{0,64}$`
	// +optional
	Prefix *string `json:"prefix,omitempty"`

	Selection `json:",inline"`
}
