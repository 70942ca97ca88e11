package execute

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"golang.org/x/time/rate"

	"github.com/postern-mcp/postern/api/v1alpha1"
	"github.com/postern-mcp/postern/internal/catalog"
	"github.com/postern-mcp/postern/internal/expr"
	"github.com/postern-mcp/postern/internal/rawjson"
	"github.com/postern-mcp/postern/server/upstream"
)

// run is one operation under way.
type run struct {
	*Engine
	call *Call
	args catalog.Arguments

	once    sync.Once
	decoded expr.Vars

	// treeBytes is about what its decoded JSON takes, and holds says that it is among trees.holders.
	treeBytes atomic.Int64
	holds     atomic.Bool
}

// vars decodes the arguments and the caller when a program first needs them.
func (r *run) vars() expr.Vars {
	r.once.Do(func() {
		caller := r.call.Caller
		roles := make([]any, len(caller.Roles))
		for i, role := range caller.Roles {
			roles[i] = role
		}
		r.decoded.Args, _ = r.args.JSON().Decode() // valid already
		r.decoded.Caller = map[string]any{"account": caller.Account, "subject": caller.Subject, "roles": roles}
	})
	return r.decoded
}

func (r *run) evaluate(ctx context.Context, program *expr.Program, input any, vars expr.Vars) (any, *Error) {
	output, err := program.Run(ctx, input, vars)
	fault, failed := errors.AsType[*expr.Error](err)
	switch {
	case !failed:
		return output, nil
	case fault.Raised:
		return nil, invalidf("%v", fault)
	case fault.Cause != nil:
		r.warn("a jq program failed", "program", program.Where, fault.Cause)
	}
	return nil, failedf("%v", fault)
}

// warnings keeps a dead upstream from filling the log. The metrics count every failure.
var warnings = rate.NewLimiter(10, 100)

func (r *run) warn(message, kind, name string, cause error) {
	if warnings.Allow() {
		r.Logger.Warn(message, kind, name, "cause", cause, "requestId", r.call.RequestID)
	}
}

func (r *run) tool(ctx context.Context, tool *catalog.Tool) (result Result, err *Error) {
	switch {
	case tool.Request != nil:
		result, err = r.request(ctx, tool)
	case tool.Steps != nil:
		result, err = r.compose(ctx, tool)
	case tool.Builtin == catalog.SearchTools:
		result = r.search()
	default:
		result, err = r.keyRequest(ctx, tool.Builtin == v1alpha1.BuiltinCollectKey)
	}
	if result.Tool = tool; err == nil && tool.Output != nil {
		err = r.checkOutput(ctx, tool, &result)
	}
	return result, err
}

// checkOutput holds a result to the schema that clients will hold it to.
func (r *run) checkOutput(ctx context.Context, tool *catalog.Tool, result *Result) *Error {
	if _, err := r.makeRoom(ctx, result.Body, result.Response); err != nil {
		err.DidRun = tool.Write
		return err
	}
	err := rawjson.ErrSyntax
	if result.Form != Binary && result.Form != Empty {
		err = tool.Output.Check(result.Body)
	}
	if err == nil {
		return nil
	}
	failure := failedf("the result does not fit the tool's output schema")
	failure.Detail, failure.DidRun = err.Error(), tool.Write
	return failure
}

func (r *run) request(ctx context.Context, tool *catalog.Tool) (Result, *Error) {
	request, err := r.build(ctx, tool.Request, scope{})
	if err != nil {
		return Result{}, err
	}
	result, err := r.send(ctx, tool.Request.Upstream, request, &tool.Shape)
	if err == nil {
		err = r.shape(ctx, tool.Request.Upstream, &result, &tool.Shape)
	}
	return result, err
}

// send returns a successful reply, unshaped. shape only words a refusal.
func (r *run) send(ctx context.Context, to *catalog.Upstream, request *upstream.Request, shape *catalog.Shape) (Result, *Error) {
	client := r.Upstreams[to.Index]
	request.Caller, request.Account, request.RequestID = &r.call.Caller.Identity, r.call.Account.Name, r.call.RequestID
	response, err := client.Do(ctx, request)
	if err != nil {
		return Result{}, r.unanswered(to, err)
	}
	if response.Status/100 != 2 {
		defer response.Release()
		return Result{}, r.refused(ctx, client, request, response, shape)
	}
	result := resultOf(response)
	var failure *Error
	switch {
	case result.Form == JSON && !seemsWhole(result.Body):
		failure = r.unusable(to, "called its reply JSON, which it is not")
	case result.MediaType == "text/html" && !accepts(client, request, "text/html") && !rawjson.Value(rawjson.Trim(result.Body)).Is(rawjson.Object|rawjson.Array):
		// From an API this is nearly always a login or error page of something in front of it.
		failure = r.unusable(to, "sent an HTML page; if that is meant, add an Accept header that names text/html")
	}
	if failure != nil {
		result.Release()
	}
	return result, failure
}

// seemsWhole catches cut-off JSON and error pages without a pass over the whole
// reply, which would triple the cost of a large one.
func seemsWhole(body []byte) bool {
	n := len(body)
	return n > 1 && (body[0] == '{' && body[n-1] == '}' || body[0] == '[' && body[n-1] == ']') || rawjson.Check(body) == nil
}

func accepts(client *upstream.Client, request *upstream.Request, mediaType string) bool {
	names := func(name, value string) bool {
		return strings.EqualFold(name, "Accept") && strings.Contains(value, mediaType)
	}
	return slices.ContainsFunc(request.Headers, func(h upstream.Header) bool { return names(h.Name, h.Value) }) ||
		slices.ContainsFunc(client.Spec.Headers, func(h v1alpha1.NamedValue) bool { return names(h.Name, h.Value) })
}
