package v1alpha1

import apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

// Request is one HTTP request to an upstream. In a tool's own request, the
// declared arguments that nothing here mentions go to the query (GET, HEAD,
// DELETE and OPTIONS without `body`) or become members of the body.
type Request struct {
	// Method of the request. Default: GET.
	// +optional
	Method Method `json:"method,omitempty"`
	// Path below the upstream's URL. {name} takes the path parameter of that name,
	// else the argument, escaped as one segment.
	// +kubebuilder:validation:MaxLength=2048
	// +kubebuilder:validation:Pattern=`^/`
	Path string `json:"path"`
	// Parameters place arguments, fixed values or computed values.
	// +kubebuilder:validation:MaxItems=256
	// +listType=atomic
	// +optional
	Parameters []Parameter `json:"parameters,omitempty"`
	// Body sets the body's media type and, optionally, its whole value.
	// +optional
	Body *Body `json:"body,omitempty"`
}

// Values of Parameter.In.
const (
	InPath   = "path"
	InQuery  = "query"
	InHeader = "header"
	InCookie = "cookie"
	InBody   = "body"
)

// Parameter places one value in a request. With none of argument, value and
// jq, it takes the argument of its own name. An absent value is left out.
type Parameter struct {
	// Name that the upstream knows.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=256
	Name string `json:"name"`
	// In is where the value goes; body means a member of the body. Default: query.
	// +kubebuilder:validation:Enum=path;query;header;cookie;body
	// +optional
	In string `json:"in,omitempty"`
	// Argument that supplies the value.
	// +kubebuilder:validation:MaxLength=256
	// +optional
	Argument string `json:"argument,omitempty"`
	// Value is a fixed value.
	// +optional
	Value *apiextensionsv1.JSON `json:"value,omitempty"`
	// JQ computes the value; null leaves it out.
	// +kubebuilder:validation:MaxLength=65536
	// +optional
	JQ string `json:"jq,omitempty"`
	// Style is OpenAPI's way to write arrays and objects, or json for JSON text.
	// Default: form in queries, cookies and forms; simple elsewhere.
	// +kubebuilder:validation:Enum=simple;label;matrix;form;spaceDelimited;pipeDelimited;tabDelimited;deepObject;json
	// +optional
	Style string `json:"style,omitempty"`
	// Explode writes each item on its own. Default: true for style form.
	// +optional
	Explode *bool `json:"explode,omitempty"`
}

// Body sets how a request's body is made.
// +kubebuilder:validation:XValidation:rule="!(has(self.argument) && has(self.jq))",message="set at most one of argument and jq"
type Body struct {
	// ContentType picks the encoding: JSON, application/x-www-form-urlencoded,
	// multipart/form-data, or any other type, for which the value is a string or
	// a file. Default: application/json.
	// +kubebuilder:validation:MaxLength=256
	// +optional
	ContentType string `json:"contentType,omitempty"`
	// Argument is the whole body. The other arguments then go to the query.
	// +kubebuilder:validation:MaxLength=256
	// +optional
	Argument string `json:"argument,omitempty"`
	// JQ computes the whole body. No other argument is then sent unless a
	// parameter places it.
	// +kubebuilder:validation:MaxLength=65536
	// +optional
	JQ string `json:"jq,omitempty"`
	// Encoding sets how single members of a form or multipart body are written.
	// +kubebuilder:validation:MaxItems=256
	// +listType=map
	// +listMapKey=name
	// +optional
	Encoding []MemberEncoding `json:"encoding,omitempty"`
}

// MemberEncoding sets how one member of a form or multipart body is written.
type MemberEncoding struct {
	// Name of the member.
	// +kubebuilder:validation:MaxLength=256
	Name string `json:"name"`
	// File sends the member as a file, or an array as several. A file is a string
	// of text, or {filename, contentType, text | base64}.
	// +optional
	File bool `json:"file,omitempty"`
	// ContentType of the member's part.
	// +kubebuilder:validation:MaxLength=256
	// +optional
	ContentType string `json:"contentType,omitempty"`
	// Style of a form member, as for a parameter.
	// +kubebuilder:validation:Enum=form;spaceDelimited;pipeDelimited;tabDelimited;deepObject;json
	// +optional
	Style string `json:"style,omitempty"`
	// Explode writes each item on its own. Default: true for style form.
	// +optional
	Explode *bool `json:"explode,omitempty"`
}

// Step is one named request of a composed operation. It sends only the
// arguments that its path and parameters name. Its result is $steps.<name>.
type Step struct {
	// Name of the step.
	// +kubebuilder:validation:Pattern=`^[A-Za-z_][A-Za-z0-9_]{0,62}$`
	Name string `json:"name"`
	// Needs are the steps whose results this one reads.
	// +kubebuilder:validation:MaxItems=32
	// +listType=set
	// +optional
	Needs []string `json:"needs,omitempty"`
	// Upstream that is called. Default: the tool's.
	// +kubebuilder:validation:MaxLength=63
	// +optional
	Upstream string `json:"upstream,omitempty"`
	// Request to send.
	Request Request `json:"request"`
	// Paginate reads every page. The result is then the array of all items.
	// +optional
	Paginate *Paginate `json:"paginate,omitempty"`
	// ForEach sends the request once for each item. The result is then the array
	// of their results, in the items' order.
	// +optional
	ForEach *ForEach `json:"forEach,omitempty"`
}

// Paginate says how to find a page's items and the next page.
// +kubebuilder:validation:XValidation:rule="(has(self.nextLink)?1:0) + (has(self.linkHeader)?1:0) + (has(self.cursor)?1:0) + (has(self.page)?1:0) == 1",message="set exactly one of nextLink, linkHeader, cursor and page"
type Paginate struct {
	// Items gives the array of a page's items. Keeping only what is needed saves
	// memory. Default: the page is that array.
	// +optional
	Items *Expression `json:"items,omitempty"`
	// NextLink gives the next page's URL from a page, or null after the last.
	// +optional
	NextLink *Expression `json:"nextLink,omitempty"`
	// LinkHeader follows rel="next" in the Link header.
	// +optional
	LinkHeader *LinkHeaderPaging `json:"linkHeader,omitempty"`
	// Cursor passes a value from each page to the next request.
	// +optional
	Cursor *CursorPaging `json:"cursor,omitempty"`
	// Page counts up a query parameter until a page has no items.
	// +optional
	Page *NumberPaging `json:"page,omitempty"`
	// MaxPages is the most pages to read; more is an error. Default: 10000.
	// +kubebuilder:validation:Minimum=1
	// +optional
	MaxPages int32 `json:"maxPages,omitempty"`
	// MaxItems is the most items to gather; more is an error. Default: 250000.
	// +kubebuilder:validation:Minimum=1
	// +optional
	MaxItems int32 `json:"maxItems,omitempty"`
}

// LinkHeaderPaging follows the Link header. It has no settings.
type LinkHeaderPaging struct{}

// CursorPaging passes a value from each page to the next request.
type CursorPaging struct {
	// Parameter of the query that takes the cursor.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=256
	Parameter string `json:"parameter"`
	// JQ gives the next cursor from a page; null, false or "" ends.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=65536
	JQ string `json:"jq"`
}

// NumberPaging counts up a query parameter.
type NumberPaging struct {
	// Parameter of the query that takes the number. Default: page.
	// +kubebuilder:validation:MaxLength=256
	// +optional
	Parameter string `json:"parameter,omitempty"`
	// Start is the first page's number. Default: 1.
	// +kubebuilder:validation:Minimum=0
	// +optional
	Start *int32 `json:"start,omitempty"`
}

// ForEach repeats a step's request.
type ForEach struct {
	// JQ gives the array of items. Each is $item in the request's programs.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=65536
	JQ string `json:"jq"`
	// MaxItems is the most items; more is an error. Default: 1000.
	// +kubebuilder:validation:Minimum=1
	// +optional
	MaxItems int32 `json:"maxItems,omitempty"`
}
