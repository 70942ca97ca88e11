package federation

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"net/http"
	"slices"

	"github.com/postern-mcp/postern/internal/catalog"
	"github.com/postern-mcp/postern/internal/rawjson"
	"github.com/postern-mcp/postern/internal/wire"
	"github.com/postern-mcp/postern/server/auth"
	"github.com/postern-mcp/postern/server/execute"
	"github.com/postern-mcp/postern/server/upstream"
)

// Relay implements execute.Relay.
type Relay struct {
	Catalog *catalog.Catalog
	// Servers line up with the catalogue's upstreams; those of REST APIs are nil.
	Servers []*Server
	Peers   *Peers
}

// Forward passes one request up, and its progress, logs and result down.
func (r *Relay) Forward(ctx context.Context, call *execute.Call, to *catalog.Upstream, forwarded execute.Forwarded) (execute.Result, *execute.Error) {
	server, modern := r.Servers[to.Index], call.Revision >= catalog.Modern
	if modern {
		ctx = execute.Attended(ctx) // closing the response is how a modern client cancels
	} else {
		var done func()
		ctx, done = r.Peers.cancellable(ctx, call)
		defer done()
	}
	up := &request{sender: senderOf(call), id: server.newID(), method: forwarded.Method, subject: forwarded.Subject, params: forwarded.Params, headers: forwarded.Headers}
	if err := server.listen(up, call); err != nil {
		return execute.Result{}, err
	}
	binding := func() string { return digest(call.Caller.Principal, to.Name, forwarded.Method, forwarded.Subject) }
	if modern {
		if err := r.addInput(ctx, up, call.Client, binding); err != nil {
			return execute.Result{}, err
		}
	}
	a, cause := server.send(ctx, up)
	if cause != nil {
		server.lookAgain()
		return execute.Result{}, execute.Unanswered(r.Catalog, to, cause)
	}
	if a.result == nil {
		defer a.Release()
		return execute.Result{}, r.refusal(server, a, up, call.View)
	}

	result := execute.Result{Form: execute.Relayed, Response: a.Response, Members: a.members}
	for i, member := range result.Members {
		switch value := member.Value; member.Name {
		case "isError":
			result.IsError = string(value) == "true"
		case "requestState":
			result.Members[i].Value = r.Peers.seal(ctx, value, binding())
		case "resultType":
			if string(value) != `"complete"` && !modern {
				result.Release()
				return result, &execute.Error{Message: fmt.Sprintf("the upstream %q asks for input, which only clients of revision %s can give here", to.Name, catalog.Modern)}
			}
		}
	}
	if result.IsError {
		for i, member := range result.Members {
			result.Members[i].Value = server.redact(member.Value, up)
		}
	}
	return result, nil
}

// redact keeps an upstream's failure from repeating its credentials.
func (s *Server) redact(value rawjson.Value, up *request) rawjson.Value {
	text := rawjson.Value(s.client.Redact(string(value), &upstream.Request{Caller: up.caller, Account: up.account}))
	if rawjson.Check(text) != nil {
		return rawjson.Value("null") // a secret stood outside any string
	}
	return text
}

func senderOf(call *execute.Call) sender {
	from := sender{caller: &call.Caller.Identity, account: call.Account.Name, requestID: call.RequestID, owner: call.Caller.Principal}
	switch {
	case call.Caller.Source == auth.SourceAnonymous:
		// Strangers may share an address. One who shows no session is nobody twice.
		from.owner = digest(from.owner, cmp.Or(call.Client.Session, rand.Text()))
	case call.Caller.RoleList != "":
		// A server may have read the roles once, at the handshake.
		from.owner += "\n" + call.Caller.RoleList
	}
	return from
}

var info = rawjson.Value(`"info"`)

// listen asks for the progress and logs that the caller wants, and passes them on as they come.
func (s *Server) listen(up *request, call *execute.Call) *execute.Error {
	client := call.Client
	token, level := client.Meta.Get("progressToken"), info
	if call.Revision >= catalog.Modern {
		level = client.Meta.Get(wire.MetaLogLevel)
	}
	lowest := slices.Index(wire.LogLevels, string(level.Text()))
	if lowest < 0 && level != nil {
		return protocolError("params._meta has an unknown log level")
	}
	// A log message is free text, from which a view's omit could not be kept.
	if client.Notifier != nil && call.View.Omit == nil {
		up.logLevel = level
	}
	if client.Notifier != nil && !token.IsNothing() {
		up.progressToken = up.id // two clients of one caller may pick the same token
	}
	up.notify = func(method []byte, params rawjson.Value) {
		switch name := string(method); name {
		case "notifications/progress":
			if up.progressToken != nil && string(params.Get("progressToken")) == string(up.progressToken) {
				client.Notifier.Notify(name, rawjson.Replace(params, "progressToken", token))
			}
		case "notifications/message":
			if up.logLevel != nil && slices.Index(wire.LogLevels, string(params.Get("level").Text())) >= lowest {
				client.Notifier.Notify(name, s.redact(params, up))
			}
		case "notifications/tools/list_changed", "notifications/prompts/list_changed", "notifications/resources/list_changed":
			s.lookAgain()
		}
	}
	return nil
}

// addInput passes on what a modern client can do, and its answers to an earlier request for input.
func (r *Relay) addInput(ctx context.Context, up *request, client execute.Client, binding func() string) *execute.Error {
	if up.capabilities = client.Meta.Get(wire.MetaCapabilities); up.capabilities.Get("extensions") != nil {
		up.capabilities = rawjson.Replace(up.capabilities, "extensions", nil) // none is relayed
	}
	for name, value := range client.Params.Members() {
		switch string(name) {
		case "requestState":
			if value = r.Peers.unseal(ctx, value, binding()); value == nil {
				return protocolError("requestState is not valid for this caller and request, or has expired; start the request again")
			}
			fallthrough
		case "inputResponses":
			up.params = rawjson.Replace(up.params, string(name), value)
		}
	}
	return nil
}

func protocolError(message string) *execute.Error {
	return &execute.Error{Kind: execute.Protocol, JSON: fmt.Appendf(nil, `{"code":-32602,"message":%s}`, rawjson.Quote(message))}
}

// refusal relays a JSON-RPC error, but nothing of an HTTP one, whose challenge would send the client to the wrong login.
func (r *Relay) refusal(server *Server, a answer, up *request, view *catalog.View) *execute.Error {
	if code := a.code(); code == -32602 || code == -32020 {
		server.lookAgain() // the tool may have gone or changed
	}
	if a.failure != nil && (a.Status == http.StatusOK || a.Status == http.StatusBadRequest || a.Status == http.StatusNotFound) {
		failure := server.redact(a.failure, up)
		if view.Omit != nil {
			failure = rawjson.Replace(failure, "data", nil)
		}
		return &execute.Error{Kind: execute.Protocol, JSON: failure}
	}
	err := execute.Unanswered(r.Catalog, server.client.Upstream, a.fault())
	err.Status, err.MayHaveRun = a.Status, a.Status/100 == 5
	return err
}
