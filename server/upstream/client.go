// Package upstream sends requests to one API: its connections, credentials,
// bounds and health. No request leaves the API's host or base path.
//
// It speaks HTTP/1.1 with fasthttp's pool and parser, which cost a fifth less of
// a whole call than net/http's, and adds the cancellation and streaming they lack.
package upstream

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/valyala/fasthttp"

	"github.com/postern-mcp/postern/internal/bundle"
	"github.com/postern-mcp/postern/internal/catalog"
	"github.com/postern-mcp/postern/internal/origin"
	"github.com/postern-mcp/postern/internal/secret"
	"github.com/postern-mcp/postern/server/telemetry"
	"github.com/postern-mcp/postern/server/tracing"
)

// Client calls one upstream. It may be used concurrently.
type Client struct {
	*catalog.Upstream
	basePath    string
	route       *route
	pool        *fasthttp.HostClient
	side        *http.Client
	credentials *credentials
	metrics     *telemetry.Upstream
	inFlight    atomic.Int64
	lastFault   atomic.Pointer[string]
}

// Header is one header of a request.
type Header struct{ Name, Value string }

// Identity is what an upstream is told of a caller.
type Identity struct {
	Account, Subject string
	// RoleList is the roles, joined by commas.
	RoleList string
	// Token is the caller's own. Only the upstream named TokenFor gets it, with
	// Forwarded, in place of the gateway's credentials.
	Token     secret.Value
	TokenFor  string
	Forwarded []Header
}

// Request is one request to an upstream.
type Request struct {
	Method string
	// Target is the escaped path and query, starting with the client's BasePath.
	Target      []byte
	Headers     []Header
	ContentType string
	Body        []byte
	// Caller is nil for the gateway's own requests.
	Caller *Identity
	// Account is the caller's Account resource, if any, whose credentials may be used.
	Account   string
	RequestID string
	// Stream leaves an event stream unread, for Response.Events.
	Stream bool
	// Repeatable marks a request as safe to send again, whatever its method.
	Repeatable bool
	// MaxBytes replaces the upstream's bound on the reply.
	MaxBytes int
}

// New prepares a client. It does no I/O.
func New(spec *catalog.Upstream, config *bundle.Bundle, metrics *telemetry.Metrics) (*Client, error) {
	tlsConfig, err := config.TLSConfig(spec.Spec.TLS)
	if err != nil {
		return nil, fmt.Errorf("upstream %q: %w", spec.Name, err)
	}
	c := &Client{Upstream: spec, basePath: strings.TrimSuffix(spec.URL.EscapedPath(), "/"), metrics: metrics.Upstream(spec.Name)}
	c.side = newSideClient(spec, config, tlsConfig)
	c.credentials = newCredentials(spec.Spec, config, c.side)
	if c.route, err = newRoute(spec, tlsConfig); err != nil {
		return nil, fmt.Errorf("upstream %q: %w", spec.Name, err)
	}
	c.pool = &fasthttp.HostClient{
		Addr:             c.route.address,
		Dial:             c.route.dial,
		MaxConns:         spec.MaxInFlight,
		ConnPoolStrategy: fasthttp.LIFO,
		// Below the idle timeouts of nginx and most load balancers.
		MaxIdleConnDuration: 30 * time.Second,
	}
	return c, nil
}

// BasePath starts every Target. It has no trailing slash.
func (c *Client) BasePath() string { return c.basePath }

// Fault says why the last exchange failed, and is empty if it did not.
func (c *Client) Fault() string {
	if fault := c.lastFault.Load(); fault != nil {
		return *fault
	}
	return ""
}

// Close drops idle connections. Requests under way finish.
func (c *Client) Close() { c.pool.CloseIdleConnections() }

// Do sends a request and reads its reply, which the caller must release.
// Its errors are of type *Error.
func (c *Client) Do(ctx context.Context, request *Request) (*Response, error) {
	if c.inFlight.Add(1) > int64(c.MaxInFlight) {
		c.inFlight.Add(-1)
		return nil, errBusy
	}
	start := time.Now()
	ctx, span := tracing.Send(ctx, c.Name, request.Method)
	response, err := c.follow(ctx, request, start)
	if response == nil || response.stream == nil {
		c.inFlight.Add(-1)
	}
	span.End(c.record(response, err, time.Since(start)))
	return response, err
}

// record returns the status, or 0 if there was no reply.
func (c *Client) record(response *Response, err error, took time.Duration) (status int) {
	if err == nil {
		status = response.Status
		c.metrics.Observe(response.Status, took)
		if response.Status >= http.StatusBadGateway {
			c.lastFault.Store(new(fmt.Sprintf("it answered %d", response.Status)))
		} else if c.lastFault.Load() != nil {
			c.lastFault.Store(nil)
		}
	} else if fault, _ := errors.AsType[*Error](err); fault.Kind == Failed || fault.Kind == TimedOut {
		c.metrics.Observe(0, took)
		c.lastFault.Store(new("it " + fault.Message))
	}
	return status
}

// follow sends a request through the redirects that stay within the upstream.
func (c *Client) follow(ctx context.Context, request *Request, start time.Time) (*Response, error) {
	const maxRedirects = 5
	for redirects, renewed := 0, false; ; {
		response, err := c.exchange(ctx, request, start)
		if err != nil {
			return nil, err
		}
		// The next request gets a new token in any case.
		if response.Status == http.StatusUnauthorized && c.credentials.oauth.discard(response.bearer) && request.isRepeatable() && !renewed {
			response.Release()
			renewed = true
			continue
		}
		next, err := c.redirect(request, response)
		if next == nil && err == nil {
			response.Body = c.credentials.hideQuerySecrets(response.Body, request.Account)
			return response, nil
		}
		response.Release()
		if redirects++; err == nil && redirects > maxRedirects {
			err = &Error{Message: "redirects without end"}
		}
		if err != nil {
			return nil, err
		}
		request = next
	}
}

func (r *Request) isRepeatable() bool { return r.Repeatable || catalog.IsSafe(r.Method) }

// redirect returns the request that a reply asks for, if it asks for one.
func (c *Client) redirect(request *Request, response *Response) (*Request, error) {
	switch response.Status {
	case http.StatusTemporaryRedirect, http.StatusPermanentRedirect, http.StatusSeeOther:
	case http.StatusMovedPermanently, http.StatusFound:
		if !catalog.IsSafe(request.Method) {
			return nil, nil // whether the write ran is not known, so it is not sent again
		}
	default:
		return nil, nil
	}
	next := *request
	if response.Status == http.StatusSeeOther && request.Method != http.MethodHead {
		next.Method, next.Body, next.ContentType = http.MethodGet, nil, ""
	}
	var err error
	if next.Target, err = c.Resolve(request.Target, string(response.Header("Location"))); err != nil {
		return nil, &Error{Message: "gave a redirect that " + err.Error(), MayHaveRun: response.Status == http.StatusSeeOther}
	}
	return &next, nil
}

// Resolve turns a link in the reply to one target into the next target.
// Its errors continue the sentence "a link that …".
func (c *Client) Resolve(from []byte, link string) ([]byte, error) {
	current, err := c.URL.Parse(string(from))
	if err != nil {
		return nil, errors.New("is not a URL")
	}
	next, err := current.Parse(link)
	switch {
	case err != nil || link == "":
		return nil, errors.New("is not a URL")
	case !origin.Same(next, c.URL):
		return nil, errors.New("leads to another host")
	case !strings.HasPrefix(next.EscapedPath()+"/", c.basePath+"/") || catalog.HasDotSegment(next.EscapedPath()):
		return nil, errors.New("leads out of the upstream's base path")
	}
	// The gateway's own parameters are added to each request anew.
	var kept []string
	for pair := range strings.SplitSeq(next.RawQuery, "&") {
		if name, _ := url.QueryUnescape(strings.SplitN(pair, "=", 2)[0]); pair != "" && !c.SetsQuery(name) {
			kept = append(kept, pair)
		}
	}
	next.RawQuery = strings.Join(kept, "&")
	return bytes.ReplaceAll([]byte(next.RequestURI()), []byte(" "), []byte("%20")), nil
}
