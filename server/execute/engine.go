// Package execute runs operations: it checks roles and arguments, calls the
// upstreams, shapes the reply and writes the audit line. Every face renders the
// same Result or Error.
package execute

import (
	"context"
	"log/slog"
	"sync"

	"github.com/postern-mcp/postern/internal/catalog"
	"github.com/postern-mcp/postern/internal/rawjson"
	"github.com/postern-mcp/postern/server/audit"
	"github.com/postern-mcp/postern/server/auth"
	"github.com/postern-mcp/postern/server/cache"
	"github.com/postern-mcp/postern/server/keyrequest"
	"github.com/postern-mcp/postern/server/telemetry"
	"github.com/postern-mcp/postern/server/tracing"
	"github.com/postern-mcp/postern/server/upstream"
)

// Engine runs the operations of one catalogue.
type Engine struct {
	Catalog *catalog.Catalog
	// Version changes with anything that could change a cached result.
	Version string
	// Upstreams line up with the catalogue's.
	Upstreams []*upstream.Client
	// Cache is nil if no tool is cached.
	Cache *cache.Cache
	// Keys is nil without a cluster.
	Keys    *keyrequest.Desk
	Relay   Relay
	Audit   *audit.Log
	Metrics *telemetry.Metrics
	Logger  *slog.Logger

	indexes sync.Map // *catalog.View → func() *search.Index
}

// Relay passes a request on to a federated MCP server.
type Relay interface {
	// Forward sends params, an object without _meta, and returns a Relayed result.
	Forward(ctx context.Context, call *Call, to *catalog.Upstream, request Forwarded) (Result, *Error)
}

// Forwarded is a request for a federated server.
type Forwarded struct {
	Method string
	// Subject is the name or URI that the request is about.
	Subject string
	Params  rawjson.Value
	Headers []catalog.HeaderArgument
}

// Call is who asks for an operation, and by which way.
type Call struct {
	Caller  *auth.Caller
	Account *auth.Account
	View    *catalog.View
	// Address is the client's.
	Address, RequestID string
	Revision           catalog.Revision
	// Client is what an MCP client said beside the request itself.
	Client Client
}

// Client is an MCP client's side of one request.
type Client struct {
	// ID is the request's, and Session tells apart clients that share a key.
	ID      rawjson.Value
	Session string
	// Params are the request's own.
	Params, Meta rawjson.Value
	// Notifier is nil if the client takes no event stream.
	Notifier Notifier
}

// Notifier sends notifications ahead of a result. It may be used concurrently.
type Notifier interface {
	Notify(method string, params rawjson.Value)
}

// CallTool runs a tool. The caller must release the result.
func (e *Engine) CallTool(ctx context.Context, call *Call, tool *catalog.Tool, arguments rawjson.Value) (Result, *Error) {
	if err := e.admit(call, &tool.Policy); err != nil {
		return Result{}, err
	}
	if tool.Remote != nil {
		return e.callRemote(ctx, call, tool, arguments)
	}
	r := &run{Engine: e, call: call}
	defer r.end()
	// A schema or a program may decode the arguments. A builtin must not hold a turn that the operation it leads to needs.
	if tool.Builtin == "" {
		if _, err := r.makeRoom(ctx, arguments, nil); err != nil {
			e.record(call, &tool.Policy, audit.Denied, "no room for the arguments", nil)
			return Result{}, err
		}
	}
	args, err := tool.Input.Bind(arguments)
	if err != nil {
		return Result{}, e.refuseInput(call, &tool.Policy, err.Error())
	}
	// These lead to another operation, whose policy counts.
	switch tool.Builtin {
	case catalog.ReadResource, catalog.WriteResource:
		return e.useResource(ctx, call, tool, args)
	case catalog.CallTool:
		return e.callFound(ctx, call, args)
	}
	r.args = args
	return e.perform(ctx, call, &tool.Policy, args.Get, func(ctx context.Context) (Result, *Error) {
		if tool.Cached {
			return r.cached(ctx, tool)
		}
		return r.tool(ctx, tool)
	})
}

// admit holds a caller to an operation's roles.
func (e *Engine) admit(call *Call, policy *catalog.Policy) *Error {
	if policy.Gate.Admits(call.Caller.Roles) {
		return nil
	}
	e.record(call, policy, audit.Denied, "missing role", nil)
	return &Error{Kind: Forbidden, Message: policy.Gate.Refusal(policy.Name, call.Caller.Roles)}
}

func (e *Engine) refuseInput(call *Call, policy *catalog.Policy, message string) *Error {
	e.record(call, policy, audit.Denied, "invalid arguments", nil)
	return &Error{Kind: Invalid, Message: message}
}

// perform is the one way that an admitted operation runs.
func (e *Engine) perform(ctx context.Context, call *Call, policy *catalog.Policy, argument func(string) rawjson.Value, do func(context.Context) (Result, *Error)) (Result, *Error) {
	if policy.Write {
		if e.Cache != nil {
			defer e.Cache.BeginWrite(call.Caller.Account)()
		}
		// A write is seen through when its caller leaves, so that its outcome is known.
		ctx = outlive(ctx)
	}
	result, err := do(ctx)
	outcome := audit.OK
	switch {
	case err != nil && err.MayHaveRun && policy.Write:
		outcome = audit.Unknown
	case err != nil && err.DidRun:
	case err != nil || result.IsError:
		outcome = audit.Failed
	}
	e.record(call, policy, outcome, "", argument)
	tracing.From(ctx).NoteOperation(policy.Name, outcome, outcome != audit.OK)
	if err == nil {
		err = result.omit(call.View.Omit)
	}
	if err != nil {
		result.Release()
		return Result{}, err.omit(call.View.Omit)
	}
	return result, nil
}

type callerContext struct{}

// outlive returns a context that the caller's departure does not end.
func outlive(ctx context.Context) context.Context {
	return context.WithValue(context.WithoutCancel(ctx), callerContext{}, ctx)
}

// Attended returns the context that ends when the caller leaves, also during a write.
func Attended(ctx context.Context) context.Context {
	if original, ok := ctx.Value(callerContext{}).(context.Context); ok {
		return original
	}
	return ctx
}

func isWrite(ctx context.Context) bool { return ctx.Value(callerContext{}) != nil }
