package server

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"time"

	"github.com/gin-gonic/gin"

	"github.com/postern-mcp/postern/internal/catalog"
	"github.com/postern-mcp/postern/server/auth"
	"github.com/postern-mcp/postern/server/buffer"
)

// guarded is the way that every request takes after method and Origin: who is
// calling, their account's state, their limit, the body's size, and then a face.
func (n *snapshot) guarded(face, route string, view *catalog.View, serve func(*request)) gin.HandlerFunc {
	metrics := n.metrics.Face(face)
	return func(g *gin.Context) {
		start := time.Now()
		r := n.newRequest(g)
		r.call.View = view
		if r.authenticate() && r.checkStanding() && r.enter() {
			defer r.leave()
			if r.pay(face == "mcp" && n.mcp.MayBatch(g.Request.Header)) {
				span := r.startSpan(face, route, start)
				serve(r)
				span.End(g.Writer.Status())
			}
		}
		metrics.Observe(g.Writer.Status(), time.Since(start))
	}
}

func (r *request) authenticate() bool {
	attempt := auth.Attempt{Header: r.Request.Header, Address: r.call.Address, Endpoint: pathBelow(r.call.View)}
	if len(attempt.Header["Authorization"]) == 0 {
		attempt.LocalHost, attempt.ForeignOrigin = isLoopback(r.Request.Host), !r.trustsOrigin(r.Request)
	}
	var refusal *auth.Refusal
	r.call.Caller, r.call.Account, refusal = r.config.authenticator.Authenticate(r.Request.Context(), &attempt)
	return refusal == nil || r.refuse(refusal)
}

var (
	paused   = &auth.Refusal{Status: http.StatusForbidden, Reason: "account paused", Message: "This account is paused."}
	disabled = &auth.Refusal{Status: http.StatusForbidden, Reason: "public API disabled", Message: "The public API is turned off for this account."}
	crowded  = &auth.Refusal{
		Status: http.StatusServiceUnavailable, Reason: "too many open requests", RetryAfter: time.Second,
		Message: "Too many of your requests are open at once. Try again in 1 s.",
	}
)

func (r *request) checkStanding() bool {
	switch agent, roles := r.call.View.Agent, r.call.Caller.Roles; {
	case r.call.Account.Paused:
		return r.refuse(paused)
	case r.call.Account.Disabled:
		return r.refuse(disabled)
	case agent != nil && !agent.Gate.Admits(roles):
		return r.refuse(&auth.Refusal{Status: http.StatusForbidden, Reason: "missing role", Message: agent.Gate.Refusal("The agent "+agent.Name, roles)})
	}
	return true
}

// enter comes before the limit, so that a request turned away here costs nothing.
func (r *request) enter() bool {
	if !r.inFlight.enter(r.call.Caller.Quota, r.engine.Catalog.MaxInFlight) {
		return r.refuse(crowded)
	}
	r.metrics.InFlight.Add(1)
	return true
}

func (r *request) leave() {
	r.inFlight.leave(r.call.Caller.Quota)
	r.metrics.InFlight.Add(-1)
	r.buffer.Release()
}

// pay charges the request and reads its body. A batch is charged whole, so where one is possible the body comes first.
func (r *request) pay(mayBatch bool) bool {
	var refusal *auth.Refusal
	requests := 1
	if mayBatch {
		if refusal = r.readBody(); refusal == nil {
			requests = r.mcp.Count(r.body)
		}
	}
	if !r.charge(requests) {
		return false
	}
	if !mayBatch {
		refusal = r.readBody()
	}
	return refusal == nil || r.refuse(refusal)
}

func (r *request) readBody() *auth.Refusal {
	most := r.engine.Catalog.MaxBodyBytes
	length := r.Request.ContentLength
	if length == 0 {
		return nil
	}
	r.buffer = buffer.Get(0)
	var err error
	// Memory grows with what has arrived, not with what was announced.
	for err == nil && length <= most {
		err = r.buffer.Fill(r.Request.Body)
		r.body, length = r.buffer.B, max(length, int64(len(r.buffer.B)))
	}
	switch {
	case length > most:
		return &auth.Refusal{Status: http.StatusRequestEntityTooLarge, Reason: "body too large", Message: fmt.Sprintf("The body is larger than %d bytes.", most)}
	case errors.Is(err, io.EOF):
		return nil
	case errors.Is(err, os.ErrDeadlineExceeded):
		return &auth.Refusal{Status: http.StatusRequestTimeout, Reason: "body too slow", Message: fmt.Sprintf("The body did not arrive within %s.", readTimeout)}
	}
	return &auth.Refusal{Status: http.StatusBadRequest, Reason: "body cut short", Message: "The body ended early."}
}
