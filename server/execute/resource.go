package execute

import (
	"cmp"
	"context"
	"errors"
	"mime"
	"net/http"
	"strings"

	"github.com/postern-mcp/postern/internal/catalog"
	"github.com/postern-mcp/postern/internal/rawjson"
	"github.com/postern-mcp/postern/server/upstream"
)

// Change is what a write brings.
type Change struct {
	Payload rawjson.Value
	// ContentType, if set, replaces the usual media type.
	ContentType string
}

// UseResource reads the resource at uri, or with a change writes it. The caller must release the result.
func (e *Engine) UseResource(ctx context.Context, call *Call, groups []*catalog.GroupView, uri string, change *Change) (Result, *Error) {
	target, cause := call.View.Resolve(groups, uri, change != nil, call.Caller.Roles)
	if cause != nil {
		e.RecordRefusal(call, "URI not allowed")
		if errors.Is(cause, catalog.ErrNoResource) {
			return Result{}, &Error{Kind: NotFound, Message: cause.Error()}
		}
		return Result{}, invalidf("%v", cause)
	}
	if target.Tool != nil {
		if change != nil && !change.Payload.Is(rawjson.Object) {
			return Result{}, e.refuseInput(call, target.Policy, "the payload must be a JSON object")
		}
		return e.CallTool(ctx, call, target.Tool, argumentsOf(target, change))
	}
	if err := e.admit(call, target.Policy); err != nil {
		return Result{}, err
	}
	r := &run{Engine: e, call: call}
	defer r.end()
	return e.perform(ctx, call, target.Policy, uriArgument(uri), func(ctx context.Context) (Result, *Error) {
		return r.resource(ctx, target, change, target.Resource.Links != nil && change == nil)
	})
}

// uriArgument gives the audit trail a resource's one argument.
func uriArgument(uri string) func(string) rawjson.Value {
	return func(name string) rawjson.Value {
		if name != "uri" {
			return nil
		}
		return rawjson.Quote(uri)
	}
}

func argumentsOf(target catalog.Target, change *Change) rawjson.Value {
	object := target.Tool.Input.AppendQuery([]byte{'{'}, target.Query)
	if change != nil {
		for name, value := range change.Payload.Members() {
			object = rawjson.AppendMember(object, string(name), value)
		}
	}
	return append(object, '}')
}

// useResource is the tools read_resource and write_resource.
func (e *Engine) useResource(ctx context.Context, call *Call, tool *catalog.Tool, args catalog.Arguments) (Result, *Error) {
	groups := call.View.Groups
	if name := args.Get("group"); name != nil {
		if groups = call.View.Group(string(name.Text())); groups == nil {
			return Result{}, e.refuseInput(call, &tool.Policy, "there is no such resource group; leave group out to search them all")
		}
	}
	var change *Change
	if tool.Write {
		change = &Change{Payload: args.Get("payload"), ContentType: string(args.Get("contentType").Text())}
	}
	result, err := e.UseResource(ctx, call, groups, string(args.Get("uri").Text()), change)
	result.Tool = tool
	return result, err
}

func (r *run) resource(ctx context.Context, target catalog.Target, change *Change, expand bool) (Result, *Error) {
	resource := target.Resource
	request := r.newRequest(http.MethodGet, resource.Upstream)
	request.Target = target.Path.AppendTo(request.Target)
	for _, pair := range target.Query {
		if isReserved(resource.Upstream, pair.Name) {
			return Result{}, invalidf("the query parameter %q cannot be set by a caller", pair.Name)
		}
		request.Target = append(catalog.AppendEscaped(upstream.AppendSeparator(request.Target), []byte(pair.Name)), '=')
		request.Target = catalog.AppendEscaped(request.Target, []byte(pair.Value))
	}
	var err *Error
	if change != nil {
		err = prepareWrite(request, target.Below, change)
	} else if len(target.Below) == 0 {
		err = r.addDefaults(ctx, request, target)
	}
	if err != nil {
		return Result{}, err
	}
	result, err := r.send(ctx, resource.Upstream, request, &resource.Shape)
	if err == nil && expand && result.Form == JSON {
		r.expandLinks(ctx, &result, target)
	}
	if err == nil {
		err = r.shape(ctx, resource.Upstream, &result, &resource.Shape)
	}
	return result, err
}

func (r *run) addDefaults(ctx context.Context, request *upstream.Request, target catalog.Target) *Error {
	for i := range target.Resource.Defaults {
		parameter := &target.Resource.Defaults[i]
		if target.Query.Has(parameter.Name) {
			continue
		}
		value, err := r.value(ctx, parameter.Source, scope{})
		if err != nil {
			return err
		}
		if !value.IsNothing() {
			request.Target = appendQuery(request.Target, parameter, value)
		}
	}
	return nil
}

func prepareWrite(request *upstream.Request, below catalog.Segments, change *Change) *Error {
	request.Method, request.ContentType, request.Body = http.MethodPost, "application/json", change.Payload
	if endsInID(below) {
		request.Method, request.ContentType = http.MethodPatch, "application/merge-patch+json"
	}
	// The payload is JSON. Under another type an upstream would read it as something else.
	if given := change.ContentType; given != "" {
		if _, _, err := mime.ParseMediaType(given); err != nil || !catalog.IsJSON(given) || strings.ContainsAny(given, "\r\n") {
			return invalidf("contentType must be a JSON media type, such as application/ld+json")
		}
	}
	request.ContentType = cmp.Or(change.ContentType, request.ContentType)
	return nil
}

// endsInID goes by a digit or by place: below a collection, ids and sub-collections alternate.
func endsInID(below catalog.Segments) bool {
	if len(below) == 0 {
		return false
	}
	last := below[len(below)-1]
	return last != "create" && (len(below)%2 == 1 || strings.ContainsAny(last, "0123456789"))
}
