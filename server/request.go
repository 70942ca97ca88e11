package server

import (
	"cmp"
	"crypto/rand"
	"net"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/gin-gonic/gin"

	"github.com/postern-mcp/postern/server/audit"
	"github.com/postern-mcp/postern/server/auth"
	"github.com/postern-mcp/postern/server/buffer"
	"github.com/postern-mcp/postern/server/execute"
	"github.com/postern-mcp/postern/server/limit"
	"github.com/postern-mcp/postern/server/reply"
	"github.com/postern-mcp/postern/server/tracing"
)

// request is one HTTP request on its way through the guards. It holds all that they need, in one allocation.
type request struct {
	*snapshot
	*gin.Context
	call    execute.Call
	quota   limit.Quota
	body    []byte
	buffer  *buffer.Buffer
	headers [len(headerNames)]string
}

// The headers of every counted reply.
const (
	requestIDHeader = iota
	limitHeader
	remainingHeader
	resetHeader
)

var headerNames = [...]string{"X-Request-Id", "RateLimit-Limit", "RateLimit-Remaining", "RateLimit-Reset"}

func (r *request) setHeader(which int, value string) {
	r.headers[which] = value
	r.Writer.Header()[headerNames[which]] = r.headers[which : which+1 : which+1]
}

func (n *snapshot) newRequest(g *gin.Context) *request {
	r := &request{snapshot: n, Context: g}
	if len(n.engine.Catalog.Spec.Server.TrustedProxies) > 0 {
		r.call.Address = g.ClientIP()
	} else {
		r.call.Address, _, _ = net.SplitHostPort(g.Request.RemoteAddr)
	}
	r.call.RequestID = newRequestID()
	r.setHeader(requestIDHeader, r.call.RequestID)
	return r
}

var (
	requestIDPrefix = strings.ToLower(rand.Text()[:12]) + "-"
	lastRequestID   atomic.Uint64
)

// newRequestID never takes the caller's own, with which one could muddle the audit trail.
func newRequestID() string {
	return string(strconv.AppendUint(append(make([]byte, 0, 32), requestIDPrefix...), lastRequestID.Add(1), 36))
}

// startSpan comes after the guards, since the parent may be in the body and a
// flood of refusals should cost the collector nothing. It is nil without tracing.
func (r *request) startSpan(face, route string, arrived time.Time) *tracing.Span {
	if r.tracer == nil {
		return nil
	}
	traced := tracing.Request{
		Request: r.Request, Arrived: arrived, Route: route,
		ID: r.call.RequestID, Account: cmp.Or(r.call.Account.Name, r.call.Caller.Account),
	}
	if face == "mcp" {
		traced.Message = r.body
	}
	ctx, span := r.tracer.Serve(traced)
	r.Request = r.Request.WithContext(ctx)
	return span
}

// refuse answers and audits a refusal. It returns false, as the guard that calls it does.
func (r *request) refuse(refusal *auth.Refusal) bool {
	event := r.call.Event("refusal", audit.Denied)
	event.Reason = refusal.Reason
	r.audit.Refusal(&event)
	if refusal.Challenge != "" {
		r.Writer.Header()["WWW-Authenticate"] = []string{r.challenge(refusal)}
	}
	if refusal.RetryAfter > 0 {
		reply.RetryAfter(r.Writer, refusal.RetryAfter)
	}
	reply.Error(r.Writer, refusal.Status, refusal.Message)
	return false
}
