package catalog

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/postern-mcp/postern/api/v1alpha1"
	"github.com/postern-mcp/postern/internal/rawjson"
)

// Policy is what guards and records an operation, whichever face it is called by.
type Policy struct {
	// Name stands in audit lines and metrics.
	Name string
	Gate Gate
	// Write is set if the operation may change something.
	Write bool
	Audit *v1alpha1.Audit
}

// Tool is a compiled operation. It has one of Request, Steps, Builtin and Remote.
type Tool struct {
	Policy
	Title, Description string
	Input              *Input
	// Headers are the arguments that travel as Mcp-Param headers too.
	Headers []HeaderArgument
	// Output is nil unless results are structured.
	Output *Output

	Request *Request
	Steps   []*Step
	Builtin string
	Remote  *Remote
	// Timeout bounds all Steps together.
	Timeout time.Duration
	Shape   Shape

	REST     *v1alpha1.RESTRoute
	Resource *v1alpha1.ToolResource
	Cached   bool
	// CacheTTL is 0 for the gateway's default.
	CacheTTL time.Duration

	listing listing
}

func (c *compiler) addTools(specs []v1alpha1.Tool, path *field.Path) {
	for i := range specs {
		c.subject = fmt.Sprintf("tool %q: ", specs[i].Name)
		c.addTool(c.compileTool(&specs[i], path.Index(i)), path.Index(i))
	}
	c.subject = ""
}

func (c *compiler) addTool(tool *Tool, path *field.Path) {
	before, holder := len(c.errs), fmt.Sprintf("tool %q", tool.Name)
	c.claim(path.Child("name"), toolClaim(tool.Name), "another tool")
	if tool.REST != nil {
		c.claimRoute(path.Child("rest"), string(tool.REST.Method), tool.REST.Path, holder)
	}
	if resource := tool.Resource; resource != nil {
		c.claim(path.Child("resource", "uri"), resourceClaim(resource.Group, resource.URI, resource.Write), holder)
	}
	if len(c.errs) == before {
		c.Tools = append(c.Tools, tool)
	}
}

func toolClaim(name string) string { return fmt.Sprintf("the name %q", name) }

func (c *compiler) compileTool(spec *v1alpha1.Tool, path *field.Path) *Tool {
	tool := &Tool{
		Policy:      Policy{Name: spec.Name, Gate: Gate{}.and(spec.Roles), Audit: spec.Audit},
		Title:       spec.Title,
		Description: spec.Description,
		Builtin:     spec.Builtin,
		Timeout:     c.duration(spec.Timeout, time.Minute, path.Child("timeout")),
		Shape:       c.compileShape(spec.Response, path.Child("response")),
		Output:      c.compileOutput(spec.Output, path.Child("output")),
	}
	c.checkRoles(spec.Roles, path.Child("roles"))
	var schema rawjson.Value
	if spec.Input != nil {
		schema = spec.Input.Raw
	}
	if builtin, ok := keyBuiltins[spec.Builtin]; ok {
		if spec.Input != nil || spec.Response != nil || spec.Output != nil {
			c.fail(path.Child("builtin"), "a builtin has its own input and response")
		}
		schema, tool.Description = rawjson.Value(builtin.input), cmp.Or(spec.Description, builtin.description)
	}
	tool.Input = c.compileInput(schema, path.Child("input"))
	tool.Headers = headerArguments(tool.Input.Schema, nil)

	switch {
	case spec.Request != nil:
		tool.Request = c.compileRequest(spec.Request, c.restUpstream(spec.Upstream, path), tool.Input, path.Child("request"))
		tool.Request.placeOtherArguments(tool.Input)
		c.checkParameters(tool.Request, path.Child("request"))
		if spec.Timeout != "" {
			c.fail(path.Child("timeout"), "only steps have a timeout here; one request has its upstream's")
		}
	case len(spec.Steps) > 0:
		tool.Steps = c.compileSteps(spec, tool.Input, path)
	case spec.Builtin == "":
		c.fail(path, "set one of request, steps and builtin")
	}

	hints := tool.hints(spec.Annotations)
	tool.Write = !*hints.ReadOnlyHint
	c.compileFaces(tool, spec, path)
	tool.listing = newListing(tool, hints)
	return tool
}

// compileFaces checks what refers to a tool's arguments or depends on whether it writes.
func (c *compiler) compileFaces(tool *Tool, spec *v1alpha1.Tool, path *field.Path) {
	if spec.Audit != nil {
		for i, name := range spec.Audit.Arguments {
			c.argument(tool.Input, name, path.Child("audit", "arguments").Index(i))
		}
	}
	if spec.Cache != nil {
		tool.Cached, tool.CacheTTL = true, c.duration(spec.Cache.TTL, 0, path.Child("cache", "ttl"))
		if tool.Write {
			c.fail(path.Child("cache"), "a tool that writes cannot be cached; if it only reads, set annotations.readOnlyHint")
		}
	}
	if spec.REST != nil {
		tool.REST = c.compileRoute(*spec.REST, tool, path.Child("rest"))
	}
	if spec.Resource != nil {
		c.compileToolResource(tool, *spec.Resource, path.Child("resource"))
	}
}

// Requests lists every request that the tool may send.
func (t *Tool) Requests() []*Request {
	if t.Request != nil {
		return []*Request{t.Request}
	}
	requests := make([]*Request, len(t.Steps))
	for i, step := range t.Steps {
		requests[i] = step.Request
	}
	return requests
}

// Calls reports whether the tool uses that upstream.
func (t *Tool) Calls(upstream *Upstream) bool {
	return (t.Remote != nil && t.Remote.Upstream == upstream) ||
		slices.ContainsFunc(t.Requests(), func(r *Request) bool { return r.Upstream == upstream })
}

// IsSafe reports whether a method changes nothing, so that it may be repeated.
func IsSafe(method string) bool {
	return method == http.MethodGet || method == http.MethodHead || method == http.MethodOptions
}

// hints derives annotations from the tool's methods, unless the spec gives them.
func (t *Tool) hints(given *v1alpha1.ToolAnnotations) v1alpha1.ToolAnnotations {
	readOnly, destructive := t.Builtin == "", false
	for _, request := range t.Requests() {
		readOnly = readOnly && IsSafe(request.Method)
		destructive = destructive || !IsSafe(request.Method) && request.Method != http.MethodPost
	}
	hints := *cmp.Or(given, &v1alpha1.ToolAnnotations{})
	hints.ReadOnlyHint = cmp.Or(hints.ReadOnlyHint, &readOnly)
	hints.DestructiveHint = cmp.Or(hints.DestructiveHint, &destructive)
	return hints
}
