package v1alpha1

// Server sets how the endpoint presents itself and what it accepts.
type Server struct {
	// Name in serverInfo. Default: the gateway's name.
	// +kubebuilder:validation:MaxLength=128
	// +optional
	Name string `json:"name,omitempty"`
	// Version in serverInfo. Default: 1.0.0.
	// +kubebuilder:validation:MaxLength=64
	// +optional
	Version string `json:"version,omitempty"`
	// Instructions tell a model how to use this server.
	// +kubebuilder:validation:MaxLength=32768
	// +optional
	Instructions string `json:"instructions,omitempty"`
	// Path of the MCP endpoint. Default: /mcp.
	// +kubebuilder:validation:MaxLength=256
	// +kubebuilder:validation:Pattern=`^(/[A-Za-z0-9._~-]+)+$`
	// +optional
	Path string `json:"path,omitempty"`
	// HealthPath, if set, is a liveness check on the public port that needs no key.
	// +kubebuilder:validation:MaxLength=256
	// +kubebuilder:validation:Pattern=`^(/[A-Za-z0-9._~-]+)+$`
	// +optional
	HealthPath string `json:"healthPath,omitempty"`
	// TimeZone of jq's date helpers, as an IANA name. Default: UTC.
	// +kubebuilder:validation:MaxLength=64
	// +optional
	TimeZone string `json:"timeZone,omitempty"`
	// ProtocolVersions are the MCP revisions to speak. Default: all.
	// +kubebuilder:validation:MaxItems=8
	// +kubebuilder:validation:items:Enum="2024-11-05";"2025-03-26";"2025-06-18";"2025-11-25";"2026-07-28"
	// +listType=set
	// +optional
	ProtocolVersions []string `json:"protocolVersions,omitempty"`
	// MaxBodyBytes is the largest request body; a larger one gets 413. Default: 1 MiB.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=67108864
	// +optional
	MaxBodyBytes int64 `json:"maxBodyBytes,omitempty"`
	// MaxBatchSize is the longest JSON-RPC batch; 0 refuses batches. Default: 20.
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=100
	// +optional
	MaxBatchSize *int32 `json:"maxBatchSize,omitempty"`
	// UnknownArguments says what becomes of an argument that a tool does not
	// declare: Reject names it in an error, Ignore drops it. Default: Reject.
	// +kubebuilder:validation:Enum=Reject;Ignore
	// +optional
	UnknownArguments string `json:"unknownArguments,omitempty"`
	// ToolSearch lists search_tools and call_tool in place of all the tools.
	// +optional
	ToolSearch bool `json:"toolSearch,omitempty"`
	// Messages replace the server's own wording.
	// +optional
	Messages Messages `json:"messages,omitzero"`
	// CORS lets browsers on other origins call. Any other Origin gets 403.
	// +optional
	CORS CORS `json:"cors,omitzero"`
	// TrustedProxies are the CIDRs whose X-Forwarded-For names the client.
	// Default: none, so the client is the connection's peer.
	// +kubebuilder:validation:MaxItems=32
	// +kubebuilder:validation:items:MaxLength=64
	// +listType=set
	// +optional
	TrustedProxies []string `json:"trustedProxies,omitempty"`
}

// DefaultPath is the endpoint of a gateway that sets no path.
const DefaultPath = "/mcp"

// IgnoreUnknownArguments is the Server.UnknownArguments value that drops them.
const IgnoreUnknownArguments = "Ignore"

// Messages replace the server's own wording.
type Messages struct {
	// UnknownTool, if set, answers a call of an unknown tool as a tool error with
	// this text. Unset: JSON-RPC error -32602.
	// +kubebuilder:validation:MaxLength=1024
	// +optional
	UnknownTool string `json:"unknownTool,omitempty"`
	// UpstreamFailed is said when an upstream fails and no `errors` entry applies.
	// +kubebuilder:validation:MaxLength=1024
	// +optional
	UpstreamFailed string `json:"upstreamFailed,omitempty"`
}

// CORS lets browsers on other origins call.
type CORS struct {
	// AllowedOrigins, such as https://app.example.com, may call with credentials.
	// "*" lets every other origin call without them.
	// +kubebuilder:validation:MaxItems=64
	// +kubebuilder:validation:items:MaxLength=256
	// +listType=set
	// +optional
	AllowedOrigins []string `json:"allowedOrigins,omitempty"`
}

// RateLimit sets how much one caller may ask for.
type RateLimit struct {
	// RequestsPerMinute is the most that one key gets in any 60 seconds, over all
	// replicas. Default: 120.
	// +kubebuilder:validation:Minimum=1
	// +optional
	RequestsPerMinute int32 `json:"requestsPerMinute,omitempty"`
	// Burst is the most that one key gets at once. Default: its whole limit.
	// +kubebuilder:validation:Minimum=1
	// +optional
	Burst int32 `json:"burst,omitempty"`
	// AccountRequestsPerMinute is the most that all callers of one account get
	// together. Default: no such limit.
	// +kubebuilder:validation:Minimum=1
	// +optional
	AccountRequestsPerMinute int32 `json:"accountRequestsPerMinute,omitempty"`
	// MaxInFlight is the most requests that one caller may have open on one
	// replica; more get 503. Default: 128.
	// +kubebuilder:validation:Minimum=1
	// +optional
	MaxInFlight int32 `json:"maxInFlight,omitempty"`
}

// Redis says how to reach a Redis or Valkey.
type Redis struct {
	// URLFrom holds a redis:// or rediss:// URL, with user and password if any.
	URLFrom SecretSource `json:"urlFrom"`
	// Topology says what the URL points at. Default: Standalone.
	// +kubebuilder:validation:Enum=Standalone;Sentinel;Cluster
	// +optional
	Topology string `json:"topology,omitempty"`
	// TLS sets a private CA or a client certificate for rediss://.
	// +optional
	TLS *TLS `json:"tls,omitempty"`
}

// Cache sets where and how long cached results are kept.
type Cache struct {
	// Prefix starts every cache key. Default: postern:cache:v1:.
	// +kubebuilder:validation:MaxLength=128
	// +optional
	Prefix string `json:"prefix,omitempty"`
	// TTL is an entry's lifetime unless its tool sets one. Default: 5m.
	// +optional
	TTL Duration `json:"ttl,omitempty"`
	// EnvPrefix lets the servers' variables <prefix>ENABLED, <prefix>REDIS_URL,
	// <prefix>PREFIX and <prefix>TTL_SECONDS override these settings.
	// +kubebuilder:validation:MaxLength=64
	// +kubebuilder:validation:Pattern=`^[A-Za-z_][A-Za-z0-9_]*$`
	// +optional
	EnvPrefix string `json:"envPrefix,omitempty"`
}

// Duration is a length of time such as 500ms, 30s or 1h30m. It is a string
// with a pattern, since one malformed metav1.Duration would stop every watcher
// from decoding the whole list.
// +kubebuilder:validation:MaxLength=32
// +kubebuilder:validation:Pattern=`^([0-9]{1,6}(\.[0-9]{1,3})?(h|m|s|ms)){1,4}$`
type Duration string
