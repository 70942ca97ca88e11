package execute

import (
	"bytes"
	"fmt"
	"io"
	"mime"
	"net/http"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html/charset"

	"github.com/postern-mcp/postern/internal/catalog"
	"github.com/postern-mcp/postern/internal/rawjson"
	"github.com/postern-mcp/postern/server/buffer"
	"github.com/postern-mcp/postern/server/upstream"
)

// Form is what kind of thing a result's body is.
type Form uint8

// The forms of a result.
const (
	JSON Form = iota
	Text
	Binary
	// Empty is a success without a body. Its Body is JSON that names the status.
	Empty
	// Relayed is a federated server's own MCP result.
	Relayed
)

// Result is what an operation gave. Its Body is valid until Release.
type Result struct {
	Form Form
	Body []byte
	// MediaType is set for Text and Binary.
	MediaType string
	// Status is the upstream's, or 0.
	Status int
	// Tool is the tool that ran, if one did.
	Tool *catalog.Tool
	// Members take the place of Body in a Relayed result, and IsError marks one that reports a failure.
	Members []catalog.Member
	IsError bool

	// Response and buffer are what Body may point into.
	Response *upstream.Response
	buffer   *buffer.Buffer
}

// Release gives the result's memory back.
func (r *Result) Release() {
	if r.Response != nil {
		r.Response.Release()
	}
	r.buffer.Release()
	*r = Result{}
}

// resultOf sorts a successful reply by what it holds. The result owns the response.
func resultOf(response *upstream.Response) Result {
	result := Result{Body: response.Body, Status: response.Status, Response: response}
	contentType, trimmed := response.ContentType(), rawjson.Trim(response.Body)
	switch {
	case len(trimmed) == 0:
		result.Form, result.Body = Empty, fmt.Appendf(nil, `{"status":%d,"message":%q}`, response.Status, http.StatusText(response.Status))
	case string(contentType) == "application/json":
		result.Body = trimmed
	case catalog.IsJSON(string(contentType)):
		// Servers often name their default charset over JSON that is UTF-8 all the same.
		if !utf8.Valid(response.Body) {
			result.readMedia(string(contentType))
		}
		result.Form, result.Body = JSON, rawjson.Trim(result.Body)
	default:
		result.readMedia(string(contentType))
	}
	return result
}

func (r *Result) readMedia(contentType string) {
	if contentType == "" {
		contentType = http.DetectContentType(r.Body)
	}
	mediaType, parameters, _ := mime.ParseMediaType(contentType)
	r.Form, r.MediaType = Text, mediaType
	if label := parameters["charset"]; label != "" && !strings.EqualFold(label, "utf-8") {
		if decoder, err := charset.NewReaderLabel(label, bytes.NewReader(r.Body)); err == nil {
			r.Body, _ = io.ReadAll(decoder) // from memory
		}
	}
	switch kind, subtype, _ := strings.Cut(mediaType, "/"); {
	case kind == "text":
	case utf8.Valid(r.Body) && (parameters["charset"] != "" && kind == "application" || isTextual(subtype)):
	case mediaType == "":
		r.Form, r.MediaType = Binary, "application/octet-stream"
	default:
		r.Form = Binary
	}
}

func isTextual(subtype string) bool {
	for _, suffix := range []string{"xml", "yaml", "json", "jsonl", "json-seq", "javascript", "toml", "urlencoded", "graphql", "sql", "diff", "patch"} {
		if strings.HasSuffix(subtype, suffix) {
			return true
		}
	}
	return false
}

// rewrite replaces the body with what fill appends to a pooled buffer.
func (r *Result) rewrite(fill func(dst []byte) ([]byte, error)) error {
	next := buffer.Get(len(r.Body))
	var err error
	if next.B, err = fill(next.B); err != nil {
		next.Release()
		return err
	}
	r.buffer.Release()
	r.Body, r.buffer = next.B, next
	return nil
}

// omit applies a view's filter to whatever is JSON, whichever type it claims to be.
func (r *Result) omit(filter *rawjson.Filter) *Error {
	if filter == nil || r.Form == Relayed || r.Form == Empty {
		return nil
	}
	body := rawjson.Trim(r.Body)
	err := r.rewrite(func(dst []byte) ([]byte, error) { return filter.Append(dst, body) })
	if err != nil && (r.Form == JSON || rawjson.Value(body).Is(rawjson.Object|rawjson.Array)) {
		return &Error{Kind: Failed, Message: "this agent's omit cannot be applied: the reply is " + err.Error()}
	}
	return nil
}
