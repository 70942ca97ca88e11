package execute

import (
	"context"

	"github.com/postern-mcp/postern/internal/catalog"
	"github.com/postern-mcp/postern/internal/rawjson"
)

// callRemote leaves the arguments to the server that declared them.
func (e *Engine) callRemote(ctx context.Context, call *Call, tool *catalog.Tool, arguments rawjson.Value) (Result, *Error) {
	params := rawjson.AppendText(append(make([]byte, 0, len(arguments)+64), '{'), "name", tool.Remote.Name)
	params = append(rawjson.AppendMember(params, "arguments", arguments), '}')
	request := Forwarded{Method: "tools/call", Subject: tool.Remote.Name, Params: params, Headers: tool.Headers}
	result, err := e.relay(ctx, call, &tool.Policy, tool.Remote.Upstream, request)
	result.Tool = tool
	return result, err
}

// Forward passes a request for a prompt, a resource or a completion to the server that offers it.
func (e *Engine) Forward(ctx context.Context, call *Call, offer *catalog.Offer, request Forwarded) (Result, *Error) {
	policy := &catalog.Policy{Name: offer.Upstream.Name + ":" + request.Method, Gate: offer.Gate}
	if err := e.admit(call, policy); err != nil {
		return Result{}, err
	}
	return e.relay(ctx, call, policy, offer.Upstream, request)
}

func (e *Engine) relay(ctx context.Context, call *Call, policy *catalog.Policy, to *catalog.Upstream, request Forwarded) (Result, *Error) {
	return e.perform(ctx, call, policy, nil, func(ctx context.Context) (Result, *Error) { return e.Relay.Forward(ctx, call, to, request) })
}
