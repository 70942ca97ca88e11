package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// MCPGateway is one guarded MCP server in front of a company's APIs.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:categories=postern,shortName=mcpgw
// +kubebuilder:subresource:status
// +kubebuilder:subresource:scale:specpath=.spec.deployment.replicas,statuspath=.status.replicas,selectorpath=.status.selector
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Reason",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name="Tools",type=integer,JSONPath=`.status.tools`
// +kubebuilder:printcolumn:name="Replicas",type=integer,JSONPath=`.status.readyReplicas`
// +kubebuilder:printcolumn:name="URL",type=string,JSONPath=`.status.url`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:validation:XValidation:rule="self.metadata.name.size() <= 40 && self.metadata.name.matches('^[a-z]([-a-z0-9]*[a-z0-9])?$')",message="metadata.name must be a DNS label of at most 40 characters that starts with a letter"
type MCPGateway struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	Spec MCPGatewaySpec `json:"spec"`
	// +optional
	Status MCPGatewayStatus `json:"status,omitzero"`
}

// MCPGatewayList is a list of MCPGateways.
//
// +kubebuilder:object:root=true
type MCPGatewayList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitzero"`
	Items           []MCPGateway `json:"items"`
}

// MCPGatewaySpec says what a gateway serves, to whom, and how it runs.
type MCPGatewaySpec struct {
	// Server sets how the endpoint presents itself and what it accepts.
	// +optional
	Server Server `json:"server,omitzero"`
	// Auth sets who may call. Default: API keys only.
	// +optional
	Auth Auth `json:"auth,omitzero"`
	// RateLimit sets how much one caller may ask for.
	// +optional
	RateLimit RateLimit `json:"rateLimit,omitzero"`
	// Redis shares limits and the cache between replicas. Omitted: the operator
	// runs a Valkey for this gateway.
	// +optional
	Redis *Redis `json:"redis,omitempty"`
	// Upstreams are the APIs and MCP servers behind the gateway.
	// +kubebuilder:validation:MaxItems=64
	// +listType=map
	// +listMapKey=name
	// +optional
	Upstreams []Upstream `json:"upstreams,omitempty"`
	// Tools are the gateway's own operations. An MCPToolSet adds more.
	// +kubebuilder:validation:MaxItems=2000
	// +listType=map
	// +listMapKey=name
	// +optional
	Tools []Tool `json:"tools,omitempty"`
	// Definitions holds jq functions that every program of this gateway can call.
	// +optional
	Definitions *Expression `json:"definitions,omitempty"`
	// Cache sets where and how long the results of tools with `cache` are kept.
	// +optional
	Cache Cache `json:"cache,omitzero"`
	// Placeholders replace {name} in the query values of a resource URI.
	// +kubebuilder:validation:MaxProperties=32
	// +optional
	Placeholders map[string]string `json:"placeholders,omitempty"`
	// ResourceGroups offer upstream paths as MCP resources.
	// +kubebuilder:validation:MaxItems=128
	// +listType=map
	// +listMapKey=name
	// +optional
	ResourceGroups []ResourceGroup `json:"resourceGroups,omitempty"`
	// Agents are narrower views of the gateway, each a prompt and an endpoint.
	// +kubebuilder:validation:MaxItems=64
	// +listType=map
	// +listMapKey=name
	// +optional
	Agents []Agent `json:"agents,omitempty"`
	// Deployment sets how the servers run.
	// +kubebuilder:default={}
	// +optional
	Deployment Deployment `json:"deployment,omitzero"`
	// Expose makes the gateway reachable from outside the cluster.
	// +optional
	Expose Expose `json:"expose,omitzero"`
	// Management lets a product manage its customers' keys over HTTP.
	// +optional
	Management Management `json:"management,omitzero"`
}

// MCPGatewayStatus is what the operator last saw of a gateway.
type MCPGatewayStatus struct {
	// ObservedGeneration is the generation that this status describes.
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`
	// Conditions are Ready, Accepted, ResolvedRefs and Programmed.
	// +listType=map
	// +listMapKey=type
	// +optional
	Conditions []metav1.Condition `json:"conditions,omitempty"`
	// URL is the MCP endpoint that clients use.
	// +optional
	URL string `json:"url,omitempty"`
	// Tools is the number of tools being served.
	// +optional
	Tools int32 `json:"tools,omitempty"`
	// Replicas is the number of server pods.
	// +optional
	Replicas int32 `json:"replicas,omitempty"`
	// ReadyReplicas is the number of server pods that take traffic.
	// +optional
	ReadyReplicas int32 `json:"readyReplicas,omitempty"`
	// Selector matches the server pods, for autoscalers.
	// +optional
	Selector string `json:"selector,omitempty"`
	// Upstreams describes each upstream as the servers see it.
	// +listType=map
	// +listMapKey=name
	// +optional
	Upstreams []UpstreamStatus `json:"upstreams,omitempty"`
	// Warnings name settings that are valid but probably not meant.
	// +listType=atomic
	// +optional
	Warnings []string `json:"warnings,omitempty"`
}

// UpstreamStatus describes one upstream as a server sees it.
type UpstreamStatus struct {
	// Name of the upstream.
	Name string `json:"name"`
	// Healthy is false while the upstream's last contact or discovery failed.
	Healthy bool `json:"healthy"`
	// Message says why the upstream is not healthy.
	// +optional
	Message string `json:"message,omitempty"`
	// Tools is the number of tools that call this upstream.
	// +optional
	Tools int32 `json:"tools,omitempty"`
	// SkippedCount is the number of discovered operations that are not served.
	// +optional
	SkippedCount int32 `json:"skippedCount,omitempty"`
	// Skipped names the first 50 of them.
	// +listType=atomic
	// +optional
	Skipped []SkippedOperation `json:"skipped,omitempty"`
}

// SkippedOperation is something an upstream offers that is not served.
type SkippedOperation struct {
	// Name of the operation, tool, prompt or resource.
	Name string `json:"name"`
	// Reason it is not served.
	Reason string `json:"reason"`
}
