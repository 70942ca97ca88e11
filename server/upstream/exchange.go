package upstream

import (
	"bytes"
	"context"
	"errors"
	"net/http"
	"sync"
	"time"

	"github.com/valyala/fasthttp"

	"github.com/postern-mcp/postern/internal/quickconn"
	"github.com/postern-mcp/postern/server/tracing"
)

// outgoing is a request's bytes, pooled with the header that made them.
type outgoing struct {
	header fasthttp.RequestHeader
	target []byte
	wire   []byte
}

var outgoings = sync.Pool{New: func() any { return new(outgoing) }}

// A body up to this size goes out in one write with its header.
const maxJoinedBody = 16 << 10

// exchange is one request and its reply, on a kept connection or a new one.
func (c *Client) exchange(ctx context.Context, request *Request, start time.Time) (*Response, error) {
	out := outgoings.Get().(*outgoing)
	defer outgoings.Put(out)
	bearer, err := c.encode(ctx, out, request)
	if err != nil {
		return nil, err
	}
	for {
		if err := ctx.Err(); err != nil {
			return nil, c.explain(ctx, err, false)
		}
		pooled, err := c.pool.AcquireConn(0, false)
		if err != nil {
			return nil, c.explain(ctx, err, false)
		}
		link := pooled.Conn().(*conn)
		// A write must know beforehand, since it cannot be sent again once it may have arrived.
		if link.reused && !request.isRepeatable() && !quickconn.IsQuiet(link.socket.Conn) {
			c.pool.CloseConn(pooled)
			continue
		}
		link.socket.begin(ctx, start, start.Add(c.Timeout))
		if err = link.send(out.wire, request.Body); err != nil {
			link.socket.end()
			c.pool.CloseConn(pooled)
			// An upstream may close a kept connection just as it is used again.
			if fault := c.explain(ctx, err, true); !link.reused || !request.isRepeatable() || fault.Kind != Failed {
				return nil, fault
			}
			continue
		}
		link.reused = true
		response := newResponse(c, link, bearer)
		err = response.read(request)
		if err == nil && response.stream != nil {
			response.finish = func(reusable bool) {
				if c.inFlight.Add(-1); link.socket.end() && reusable {
					c.pool.ReleaseConn(pooled)
				} else {
					c.pool.CloseConn(pooled)
				}
			}
			return response, nil
		}
		if link.socket.end() && err == nil && response.leavesConnectionClean() {
			c.pool.ReleaseConn(pooled)
		} else {
			c.pool.CloseConn(pooled)
		}
		if err != nil {
			response.Release()
			return nil, c.explain(ctx, err, true)
		}
		return response, nil
	}
}

// send writes a request and waits for the first byte of its reply.
func (c *conn) send(wire, body []byte) error {
	_, err := c.Write(wire)
	if err == nil && len(body) > maxJoinedBody {
		_, err = c.Write(body)
	}
	// An upstream that refuses a large body may answer before it has read it.
	if _, readErr := c.reader.Peek(1); readErr != nil {
		return errors.Join(err, readErr)
	}
	return nil
}

// encode writes the request into out.wire, and returns the OAuth token that it used, if any.
func (c *Client) encode(ctx context.Context, out *outgoing, request *Request) (*token, error) {
	header := &out.header
	header.Reset()
	header.SetNoDefaultContentType(true)
	header.SetMethod(request.Method)
	header.SetHost(c.URL.Host)
	header.SetUserAgent("postern")
	out.target = append(append(out.target[:0], c.route.origin...), request.Target...)
	if c.route.proxyAuthorization != "" {
		header.Add("Proxy-Authorization", c.route.proxyAuthorization)
	}
	bearer, err := c.credentials.sign(ctx, out, request)
	if err != nil {
		return nil, err
	}
	header.SetRequestURIBytes(out.target)
	if caller := request.Caller; caller != nil && caller.Subject != "" {
		header.Add("X-Postern-Account", caller.Account)
		header.Add("X-Postern-Subject", caller.Subject)
		header.Add("X-Postern-Roles", caller.RoleList)
	}
	if request.RequestID != "" {
		header.Add("X-Request-Id", request.RequestID)
	}
	for _, h := range request.Headers {
		header.Add(h.Name, h.Value)
	}
	for name, value := range tracing.From(ctx).Headers() {
		header.Set(name, value)
	}
	if request.ContentType != "" {
		header.SetContentType(request.ContentType)
	}
	if len(request.Body) > 0 || request.Method == http.MethodPost || request.Method == http.MethodPut || request.Method == http.MethodPatch {
		header.SetContentLength(len(request.Body))
	}
	if out.wire = header.AppendBytes(out.wire[:0]); len(request.Body) <= maxJoinedBody {
		out.wire = append(out.wire, request.Body...)
	}
	return bearer, nil
}

// AppendSeparator appends the ? or & that a target needs before its next parameter.
func AppendSeparator(target []byte) []byte {
	if bytes.IndexByte(target, '?') < 0 {
		return append(target, '?')
	}
	return append(target, '&')
}
