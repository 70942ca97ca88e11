package v1alpha1

import apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

// ResourceGroup is the namespace of resources/{namespace}/list, read and write.
type ResourceGroup struct {
	// Name of the group.
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-_a-z0-9]*[a-z0-9])?$`
	Name string `json:"name"`
	// Default makes this group serve the methods that name no group. With no
	// default, those cover all groups.
	// +optional
	Default bool `json:"default,omitempty"`
	// Upstream of the group's resources and prefixes. Optional when there is one.
	// +kubebuilder:validation:MaxLength=63
	// +optional
	Upstream string `json:"upstream,omitempty"`
	// Roles that may use anything in the group: any one of them. Default: every caller.
	// +optional
	Roles Roles `json:"roles,omitempty"`
	// AllowPrefixes are further URIs that may be read through this group, with all
	// below them. Where another group has such a resource, its roles and response apply.
	// +kubebuilder:validation:MaxItems=64
	// +kubebuilder:validation:items:MaxLength=512
	// +kubebuilder:validation:items:Pattern=`^/`
	// +listType=set
	// +optional
	AllowPrefixes []string `json:"allowPrefixes,omitempty"`
	// Resources of the group, in the order listed. Tools with `resource` follow them.
	// +kubebuilder:validation:MaxItems=128
	// +listType=map
	// +listMapKey=uri
	// +optional
	Resources []Resource `json:"resources,omitempty"`
}

// Resource is an upstream collection and every item below it.
type Resource struct {
	// URI that callers use: a path.
	// +kubebuilder:validation:MaxLength=512
	// +kubebuilder:validation:Pattern=`^/`
	URI string `json:"uri"`
	// Name that lists show. Default: the URI.
	// +kubebuilder:validation:MaxLength=256
	// +optional
	Name string `json:"name,omitempty"`
	// Description tells a model what the resource holds and takes.
	// +kubebuilder:validation:MaxLength=8192
	// +optional
	Description string `json:"description,omitempty"`
	// Upstream that is called. Default: the group's.
	// +kubebuilder:validation:MaxLength=63
	// +optional
	Upstream string `json:"upstream,omitempty"`
	// Path at the upstream. Default: the URI.
	// +kubebuilder:validation:MaxLength=512
	// +kubebuilder:validation:Pattern=`^/`
	// +optional
	Path string `json:"path,omitempty"`
	// AllowWrite permits writes: POST to the collection or to a URI that ends in
	// /create, PATCH to an item.
	// +optional
	AllowWrite bool `json:"allowWrite,omitempty"`
	// WritePath is where writes go. Default: the path.
	// +kubebuilder:validation:MaxLength=512
	// +kubebuilder:validation:Pattern=`^/`
	// +optional
	WritePath string `json:"writePath,omitempty"`
	// Roles that may use it, besides the group's. Default: every caller.
	// +optional
	Roles Roles `json:"roles,omitempty"`
	// WriteRoles that may write, besides `roles`. Default: every reader.
	// +optional
	WriteRoles Roles `json:"writeRoles,omitempty"`
	// Defaults are query parameters for reads of the collection, unless the URI sets them.
	// +kubebuilder:validation:MaxItems=32
	// +listType=map
	// +listMapKey=name
	// +optional
	Defaults []QueryDefault `json:"defaults,omitempty"`
	// ExpandLinks fills in members of linked objects.
	// +optional
	ExpandLinks *ExpandLinks `json:"expandLinks,omitempty"`
	// Response shapes what is read and what a write returns.
	// +optional
	Response *Response `json:"response,omitempty"`
	// Audit writes a line for every read too. The one argument is uri.
	// +optional
	Audit *Audit `json:"audit,omitempty"`
}

// QueryDefault is a query parameter that a caller may override.
type QueryDefault struct {
	// Name of the parameter.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=256
	Name string `json:"name"`
	// Value is a fixed value.
	// +optional
	Value *apiextensionsv1.JSON `json:"value,omitempty"`
	// JQ computes the value instead.
	// +kubebuilder:validation:MaxLength=65536
	// +optional
	JQ string `json:"jq,omitempty"`
}

// ExpandLinks fills in objects that hold a link but none of `fields`, by reading
// the link as a resource with the caller's roles. A link that cannot be read stays as it is.
type ExpandLinks struct {
	// Fields are copied from the linked object.
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=32
	// +listType=set
	Fields []string `json:"fields"`
	// Key is the member that holds a link. Default: @id.
	// +kubebuilder:validation:MaxLength=128
	// +optional
	Key string `json:"key,omitempty"`
	// Prefix goes before a link to make it a resource URI.
	// +kubebuilder:validation:MaxLength=256
	// +optional
	Prefix string `json:"prefix,omitempty"`
	// Max is the most distinct links that one read follows. Default: 10.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=100
	// +optional
	Max int32 `json:"max,omitempty"`
}

// Agent is a view of the gateway for one kind of task: a prompt, and the
// endpoint <path>/agents/<name>. It only narrows what a caller may do.
type Agent struct {
	// Name of the prompt and the endpoint.
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-_a-z0-9]*[a-z0-9])?$`
	Name string `json:"name"`
	// Description says what the agent is for.
	// +kubebuilder:validation:MaxLength=2048
	// +optional
	Description string `json:"description,omitempty"`
	// Instructions are the prompt's text and the endpoint's instructions.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=32768
	Instructions string `json:"instructions"`
	// Roles that may use the agent: any one of them. Default: every caller.
	// +optional
	Roles Roles `json:"roles,omitempty"`
	// ResourceGroups that the endpoint offers, whole.
	// +kubebuilder:validation:MaxItems=128
	// +listType=set
	// +optional
	ResourceGroups []string `json:"resourceGroups,omitempty"`
	// Tools that the endpoint offers, with their resources. * is any text.
	// +kubebuilder:validation:MaxItems=512
	// +listType=set
	// +optional
	Tools []string `json:"tools,omitempty"`
	// Omit drops members of these names, at any depth, from all the endpoint returns.
	// +kubebuilder:validation:MaxItems=128
	// +listType=set
	// +optional
	Omit []string `json:"omit,omitempty"`
}
