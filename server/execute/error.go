package execute

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/postern-mcp/postern/internal/catalog"
	"github.com/postern-mcp/postern/internal/expr"
	"github.com/postern-mcp/postern/internal/rawjson"
	"github.com/postern-mcp/postern/server/reply"
	"github.com/postern-mcp/postern/server/upstream"
)

// ErrorKind sorts failures for the faces.
type ErrorKind uint8

// The kinds of failure.
const (
	// Failed is a fault of the operation itself, or one of its limits.
	Failed ErrorKind = iota
	Invalid
	Forbidden
	NotFound
	// Upstream is a refusal by an upstream, or no usable reply from it.
	Upstream
	TimedOut
	Busy
	// Protocol is a federated server's JSON-RPC error, in Error.JSON.
	Protocol
)

// Error is a failed operation. All of it may be shown to the caller.
type Error struct {
	Kind    ErrorKind
	Message string
	// Detail is the upstream's own explanation.
	Detail string
	// Verbatim is set if Message, or JSON if there is any, is the spec's whole wording.
	Verbatim bool
	JSON     rawjson.Value
	// Status is the upstream's, or 0.
	Status int
	// MayHaveRun and DidRun say how far a write got.
	MayHaveRun, DidRun bool
}

func (e *Error) Error() string {
	if e.Detail == "" {
		return e.Message
	}
	return strings.TrimSuffix(e.Message, ".") + ": " + e.Detail
}

// AppendJSON appends the error as an object with an error member, unless the spec made its own.
func (e *Error) AppendJSON(dst []byte) []byte {
	if e.JSON != nil {
		return append(dst, e.JSON...)
	}
	return reply.AppendError(dst, e.Error())
}

// omit copies the error, which the cache may have shared between callers.
func (e *Error) omit(filter *rawjson.Filter) *Error {
	if filter == nil {
		return e
	}
	narrowed := *e
	if narrowed.Detail = ""; e.JSON != nil {
		narrowed.JSON, _ = filter.Append(nil, e.JSON) // valid already
	}
	return &narrowed
}

func invalidf(format string, args ...any) *Error {
	return &Error{Kind: Invalid, Message: fmt.Sprintf(format, args...)}
}

func failedf(format string, args ...any) *Error {
	return &Error{Kind: Failed, Message: fmt.Sprintf(format, args...)}
}

// Unanswered words the error of a request that got no usable reply.
func Unanswered(c *catalog.Catalog, to *catalog.Upstream, err error) *Error {
	fault, ok := errors.AsType[*upstream.Error](err)
	if !ok {
		fault = &upstream.Error{Message: err.Error(), MayHaveRun: true}
	}
	e := &Error{Kind: Upstream, Message: fmt.Sprintf("the upstream %q %s", to.Name, fault.Message), MayHaveRun: fault.MayHaveRun}
	switch fault.Kind {
	case upstream.Busy:
		e.Kind = Busy
		return e
	case upstream.NoCredential:
		e.Kind = Forbidden
		return e
	case upstream.TimedOut:
		e.Kind = TimedOut
	}
	e.Message = cmp.Or(c.Spec.Server.Messages.UpstreamFailed, e.Message)
	return e
}

func (r *run) unanswered(to *catalog.Upstream, err error) *Error {
	failure := Unanswered(r.Catalog, to, err)
	if fault, ok := errors.AsType[*upstream.Error](err); !ok || fault.Kind == upstream.Failed || fault.Kind == upstream.TimedOut {
		r.warn("an upstream request failed", "upstream", to.Name, err)
	}
	return failure
}

// unusable is a successful reply that cannot be passed on.
func (r *run) unusable(to *catalog.Upstream, format string, args ...any) *Error {
	return r.unanswered(to, &upstream.Error{Message: fmt.Sprintf(format, args...), MayHaveRun: true})
}

const maxExplanation = 2048

// refused words a reply whose status is no success.
func (r *run) refused(ctx context.Context, client *upstream.Client, request *upstream.Request, response *upstream.Response, shape *catalog.Shape) *Error {
	status := response.Status
	e := &Error{Kind: Upstream, Status: status, MayHaveRun: status == http.StatusBadGateway || status == http.StatusGatewayTimeout}
	var body []byte
	if status/100 == 4 {
		body = rawjson.Trim(response.Body)
	}
	for _, mapping := range slices.Concat(shape.Errors, client.Errors) {
		if mapping.Status == status && r.mapError(ctx, e, mapping, client.Redact(string(body), request)) {
			return e
		}
	}
	e.Message = cmp.Or(r.Catalog.Spec.Server.Messages.UpstreamFailed,
		strings.TrimSpace(fmt.Sprintf("the upstream %q answered %d %s", client.Name, status, http.StatusText(status))))
	// A 401 is about credentials, and a page for browsers explains nothing.
	if shape.Filter == nil && status != http.StatusUnauthorized && !response.HasType("text/html") && !looksLikeHTML(body) && utf8.Valid(body) {
		detail := client.Redact(string(body), request)
		e.Detail = strings.ToValidUTF8(detail[:min(len(detail), maxExplanation)], "")
	}
	return e
}

func (r *run) mapError(ctx context.Context, e *Error, mapping catalog.ErrorMapping, body string) bool {
	var output any = mapping.Text
	if mapping.Program != nil {
		input, err := rawjson.Value(body).Decode()
		if err != nil && body != "" {
			input = body
		}
		vars := r.vars()
		vars.Status = e.Status
		var failure *Error
		if output, failure = r.evaluate(ctx, mapping.Program, input, vars); failure != nil || output == nil {
			return false
		}
	}
	e.Verbatim = true
	if text, isText := output.(string); isText {
		e.Message = text
	} else {
		e.JSON = expr.Encode(output)
	}
	return true
}

func looksLikeHTML(body []byte) bool {
	start := bytes.ToLower(body[:min(len(body), 14)])
	return bytes.HasPrefix(start, []byte("<!doctype html")) || bytes.HasPrefix(start, []byte("<html"))
}
