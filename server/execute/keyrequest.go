package execute

import (
	"context"
	"errors"

	"github.com/postern-mcp/postern/internal/rawjson"
	"github.com/postern-mcp/postern/server/auth"
	"github.com/postern-mcp/postern/server/keyrequest"
)

// keyRequest is the builtins RequestKey and CollectKey.
func (r *run) keyRequest(ctx context.Context, collect bool) (Result, *Error) {
	caller := r.call.Caller
	if caller.Source == auth.SourceAnonymous {
		return Result{}, &Error{Kind: Forbidden, Message: "sign in first: anyone at your address could collect the key"}
	}
	who := keyrequest.Requester{Account: r.call.Account.Name, Source: caller.Source, Subject: caller.Subject, Roles: caller.Roles}
	var ticket keyrequest.Ticket
	var err error
	if collect {
		ticket, err = r.Keys.Collect(ctx, who, r.Catalog.KeyPrefix)
	} else {
		ticket, err = r.Keys.Request(ctx, who, string(r.args.Get("purpose").Text()))
	}
	if refusal, ok := errors.AsType[keyrequest.Refusal](err); ok {
		return Result{}, invalidf("%v", refusal)
	} else if err != nil {
		r.Logger.Warn("a key request failed", "cause", err, "requestId", r.call.RequestID)
		return Result{}, &Error{Kind: Failed, Message: "the cluster could not be asked; try again shortly", MayHaveRun: true}
	}
	body := rawjson.AppendText([]byte{'{'}, "request", ticket.Name)
	body = rawjson.AppendText(rawjson.AppendText(body, "state", ticket.State), "message", ticket.Message)
	return Result{Body: append(rawjson.AppendText(body, "key", ticket.Key.Reveal()), '}')}, nil
}
