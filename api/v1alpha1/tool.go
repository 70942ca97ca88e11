package v1alpha1

import apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

// Tool is an operation: arguments, then one request or several steps, then a shaped result.
// +kubebuilder:validation:XValidation:rule="(has(self.request)?1:0) + (has(self.steps)?1:0) + (has(self.builtin)?1:0) == 1",message="set exactly one of request, steps and builtin"
type Tool struct {
	// Name that clients call.
	// +kubebuilder:validation:Pattern=`^[A-Za-z0-9_.-]{1,128}$`
	Name string `json:"name"`
	// Title that clients show to people.
	// +kubebuilder:validation:MaxLength=256
	// +optional
	Title string `json:"title,omitempty"`
	// Description tells a model what the tool does.
	// +kubebuilder:validation:MaxLength=32768
	// +optional
	Description string `json:"description,omitempty"`
	// Upstream that is called. Optional when there is one.
	// +kubebuilder:validation:MaxLength=63
	// +optional
	Upstream string `json:"upstream,omitempty"`
	// Input is the JSON Schema of the arguments. Default: no arguments.
	// +kubebuilder:validation:Type=object
	// +optional
	Input *apiextensionsv1.JSON `json:"input,omitempty"`
	// Output is the JSON Schema of the result. If set, results are also sent as
	// structured content, and one that does not fit is an error.
	// +kubebuilder:validation:Type=object
	// +optional
	Output *apiextensionsv1.JSON `json:"output,omitempty"`
	// Annotations override the hints that follow from the HTTP methods.
	// +optional
	Annotations *ToolAnnotations `json:"annotations,omitempty"`
	// Request is the tool's one upstream request.
	// +optional
	Request *Request `json:"request,omitempty"`
	// Steps are several requests, run side by side unless `needs` orders them.
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=32
	// +listType=map
	// +listMapKey=name
	// +optional
	Steps []Step `json:"steps,omitempty"`
	// Builtin is an operation of Postern's own: RequestKey files an ApiKeyRequest
	// for the caller, and CollectKey hands over the key once that is approved.
	// +kubebuilder:validation:Enum=RequestKey;CollectKey
	// +optional
	Builtin string `json:"builtin,omitempty"`
	// Timeout of all steps together. Default: 60s.
	// +optional
	Timeout Duration `json:"timeout,omitempty"`
	// Response shapes the result.
	// +optional
	Response *Response `json:"response,omitempty"`
	// REST offers the same operation as an HTTP route.
	// +optional
	REST *RESTRoute `json:"rest,omitempty"`
	// Resource offers the same operation as a resource of a group.
	// +optional
	Resource *ToolResource `json:"resource,omitempty"`
	// Roles that may call: any one of them. Default: every caller.
	// +optional
	Roles Roles `json:"roles,omitempty"`
	// Audit writes a line for every call. Writes and refusals get one regardless.
	// +optional
	Audit *Audit `json:"audit,omitempty"`
	// Cache keeps each caller's results until they expire or the account writes.
	// +optional
	Cache *ToolCache `json:"cache,omitempty"`
}

// Values of Tool.Builtin.
const (
	BuiltinRequestKey = "RequestKey"
	BuiltinCollectKey = "CollectKey"
)

// ToolAnnotations are hints for clients.
type ToolAnnotations struct {
	// ReadOnlyHint says that the tool changes nothing. Default: true if it sends
	// only GET, HEAD or OPTIONS. A tool that is not read-only counts as a write.
	// +optional
	ReadOnlyHint *bool `json:"readOnlyHint,omitempty"`
	// DestructiveHint says that the tool may overwrite or delete. Default: true
	// if it sends PUT, PATCH or DELETE.
	// +optional
	DestructiveHint *bool `json:"destructiveHint,omitempty"`
	// IdempotentHint says that repeating a call changes nothing more.
	// +optional
	IdempotentHint *bool `json:"idempotentHint,omitempty"`
	// OpenWorldHint says that the tool reaches beyond a closed set of data.
	// +optional
	OpenWorldHint *bool `json:"openWorldHint,omitempty"`
}

// Response shapes a result: jq first, then fields, omit and wrap.
type Response struct {
	// JQ computes the result from the reply, or from the object of step results.
	// +kubebuilder:validation:MaxLength=65536
	// +optional
	JQ string `json:"jq,omitempty"`
	// Fields is an allow-list of dotted paths. It looks through arrays.
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=512
	// +listType=set
	// +optional
	Fields []string `json:"fields,omitempty"`
	// Omit drops members of these names, or dotted paths, at any depth.
	// +kubebuilder:validation:MaxItems=128
	// +listType=set
	// +optional
	Omit []string `json:"omit,omitempty"`
	// Wrap puts the result in an object under this name.
	// +kubebuilder:validation:MaxLength=128
	// +optional
	Wrap string `json:"wrap,omitempty"`
	// Errors say what a caller is told for an upstream status.
	// +kubebuilder:validation:MaxItems=32
	// +listType=map
	// +listMapKey=status
	// +optional
	Errors []ErrorMapping `json:"errors,omitempty"`
}

// ErrorMapping says what a caller is told for one upstream status.
// +kubebuilder:validation:XValidation:rule="has(self.text) != has(self.jq)",message="set exactly one of text and jq"
type ErrorMapping struct {
	// Status of the upstream's reply.
	// +kubebuilder:validation:Minimum=300
	// +kubebuilder:validation:Maximum=599
	Status int32 `json:"status"`
	// Text is the whole error.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=2048
	// +optional
	Text string `json:"text,omitempty"`
	// JQ computes the error from the reply's body (null for 5xx). A string is sent
	// bare, anything else as JSON.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=65536
	// +optional
	JQ string `json:"jq,omitempty"`
}

// RESTRoute is an HTTP route of the gateway. Its path segments, query and JSON
// body are the arguments.
type RESTRoute struct {
	// Method of the route. Default: GET.
	// +optional
	Method Method `json:"method,omitempty"`
	// Path of the route, where a segment {name} is that argument.
	// +kubebuilder:validation:MaxLength=512
	// +kubebuilder:validation:Pattern=`^(/([A-Za-z0-9._~-]+|\{[^/{}]+\}))+$`
	Path string `json:"path"`
}

// ToolResource offers a tool as a resource. The URI's query, and a write's
// payload, are the arguments.
type ToolResource struct {
	// Group that lists the resource.
	// +kubebuilder:validation:MaxLength=63
	Group string `json:"group"`
	// URI of the resource.
	// +kubebuilder:validation:MaxLength=512
	// +kubebuilder:validation:Pattern=`^/`
	URI string `json:"uri"`
	// Write makes the resource answer writes instead of reads.
	// +optional
	Write bool `json:"write,omitempty"`
}

// Audit says what an operation's audit line holds.
type Audit struct {
	// Action names the line. Default: read or write.
	// +kubebuilder:validation:MaxLength=128
	// +optional
	Action string `json:"action,omitempty"`
	// Arguments whose values go into the line. No others do.
	// +kubebuilder:validation:MaxItems=32
	// +listType=set
	// +optional
	Arguments []string `json:"arguments,omitempty"`
}

// ToolCache turns caching on for a tool that only reads.
type ToolCache struct {
	// TTL is an entry's lifetime. Default: the gateway's.
	// +optional
	TTL Duration `json:"ttl,omitempty"`
}
