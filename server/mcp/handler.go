// Package mcp is the MCP face: JSON-RPC over Streamable HTTP, in every revision,
// read and written as raw JSON. It keeps nothing between requests.
package mcp

import (
	"context"
	"net/http"
	"slices"
	"strings"

	"github.com/postern-mcp/postern/internal/catalog"
	"github.com/postern-mcp/postern/internal/rawjson"
	"github.com/postern-mcp/postern/internal/wire"
	"github.com/postern-mcp/postern/server/buffer"
	"github.com/postern-mcp/postern/server/execute"
	"github.com/postern-mcp/postern/server/reply"
)

// Handler serves the MCP endpoints of one catalogue.
type Handler struct {
	engine  *execute.Engine
	catalog *catalog.Catalog
	// cancel ends a federated request of the caller's, wherever it runs.
	cancel     func(call *execute.Call, id rawjson.Value)
	serverInfo rawjson.Value
	// legacy are the enabled revisions that open with initialize, oldest first.
	legacy []catalog.Revision
}

// New makes the handler for an engine's catalogue.
func New(engine *execute.Engine, cancel func(*execute.Call, rawjson.Value)) *Handler {
	c := engine.Catalog
	info := rawjson.AppendText(rawjson.AppendText([]byte{'{'}, "name", c.Name), "version", c.Version)
	return &Handler{
		engine: engine, catalog: c, cancel: cancel, serverInfo: append(info, '}'),
		legacy: slices.DeleteFunc(slices.Clone(c.Revisions), func(r catalog.Revision) bool { return r >= catalog.Modern }),
	}
}

// exchange is one POST being answered.
type exchange struct {
	*Handler
	message
	call   *execute.Call
	header http.Header
	events events
	// out is the reply so far, which starts in buffer.
	out    []byte
	buffer *buffer.Buffer
	// resultMeta is a federated result's own _meta.
	resultMeta rawjson.Value
	// wantsInput is set for a federated result that asks for input.
	wantsInput bool
}

// makeRoom is for a part of the reply that may be large.
func (x *exchange) makeRoom(size int) {
	x.buffer.B = x.out
	x.buffer.Grow(size + 512)
	x.out = x.buffer.B
}

// Serve answers a POST that has passed the guards.
func (h *Handler) Serve(w http.ResponseWriter, r *http.Request, call *execute.Call, body []byte) {
	pooled := buffer.Get(0)
	x := &exchange{Handler: h, call: call, header: r.Header, out: pooled.B, buffer: pooled, events: events{w: w}}
	var status int
	switch value, err := rawjson.Parse(body); {
	case err != nil:
		status = x.refuse(&fault{code: codeParse, message: "Parse error: " + err.Error(), status: http.StatusBadRequest})
	case value.Is(rawjson.Array):
		status = x.answerBatch(r.Context(), value)
	default:
		status = x.answer(r.Context(), value, false)
	}
	switch {
	case x.events.finish(x.out):
	case len(x.out) == 0:
		w.WriteHeader(http.StatusAccepted)
	default:
		reply.JSON(w, status, x.out)
	}
	pooled.B = x.out
	pooled.Release()
}

func (x *exchange) modern() bool { return x.call.Revision >= catalog.Modern }

func (x *exchange) refuse(f *fault) (status int) {
	if x.out = f.appendResponse(x.out, x.id); f.status == http.StatusServiceUnavailable {
		reply.RetryAfter(x.events.w, 0)
	}
	return f.httpStatus(x.modern())
}

// answer appends the response to one message, if it has one.
func (x *exchange) answer(ctx context.Context, value rawjson.Value, batched bool) (status int) {
	x.message, x.resultMeta, x.wantsInput = message{}, nil, false
	f := x.read(value)
	if f == nil {
		f = x.negotiate()
	}
	if f == nil && batched && (string(x.method) == "initialize" || x.modern()) {
		f = invalidRequest("this request cannot be part of a batch")
	}
	if f != nil {
		return x.refuse(f)
	}
	x.call.Client = execute.Client{ID: x.id, Session: x.first(wire.HeaderSession), Params: x.params, Meta: x.meta}
	if x.id == nil || x.method == nil {
		if string(x.method) == "notifications/cancelled" {
			x.cancel(x.call, x.params.Get("requestId"))
		}
		return http.StatusAccepted
	}
	if !batched && acceptsEvents(x.header["Accept"]) {
		x.call.Client.Notifier = &x.events
	}
	start := len(x.out)
	x.out = append(appendEnvelope(x.out, x.id), `,"result":{`...)
	if f := x.dispatch(ctx); f != nil {
		x.out = x.out[:start]
		return x.refuse(f)
	}
	if x.modern() {
		x.completeModernResult()
	} else {
		x.out = rawjson.AppendMember(x.out, "_meta", x.resultMeta)
	}
	x.out = append(x.out, '}', '}')
	return http.StatusOK
}

// dispatch appends the members of the request's result.
func (x *exchange) dispatch(ctx context.Context) *fault {
	switch string(x.method) {
	case "tools/call":
		return x.callTool(ctx)
	case "tools/list":
		return x.listTools()
	case "prompts/list":
		return x.listPrompts()
	case "prompts/get":
		return x.getPrompt(ctx)
	case "completion/complete":
		return x.complete(ctx)
	}
	if x.modern() {
		if string(x.method) == "server/discover" {
			return x.discover()
		}
		return x.dispatchResources(ctx)
	}
	switch string(x.method) {
	case "initialize":
		return x.initialize()
	case "ping":
		return nil
	case "logging/setLevel":
		return x.setLevel()
	case "resources/subscribe", "resources/unsubscribe":
		return x.subscribe()
	}
	return x.dispatchResources(ctx)
}

// first takes a header's name in its canonical form.
func (x *exchange) first(name string) string {
	if values := x.header[name]; len(values) > 0 {
		return values[0]
	}
	return ""
}

// Describe answers a GET, which needs no key.
func (h *Handler) Describe(w http.ResponseWriter, r *http.Request) {
	document := rawjson.AppendText([]byte{'{'}, "name", h.catalog.Name)
	document = rawjson.AppendText(document, "mcp", "POST "+strings.TrimSuffix(r.URL.Path, "/"))
	document = rawjson.AppendText(document, "protocol", h.catalog.Revisions[len(h.catalog.Revisions)-1].String())
	reply.JSON(w, http.StatusOK, append(document, '}'))
}
