package upstream

import (
	"bufio"
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"sync"
	"time"

	"github.com/valyala/fasthttp"

	"github.com/postern-mcp/postern/server/buffer"
)

// Response is an upstream's reply. Nothing in it may be used after Release.
type Response struct {
	Status int
	// Body is empty for an event stream.
	Body []byte

	raw    fasthttp.Response
	buffer *buffer.Buffer
	client *Client
	link   *conn
	bearer *token
	// reserved is the reply's share of the budget.
	reserved int64
	// stream is the unread body of an event stream, and finish gives its connection back.
	stream io.Reader
	finish func(reusable bool)
}

var responses = sync.Pool{New: func() any { return new(Response) }}

func newResponse(client *Client, link *conn, bearer *token) *Response {
	r := responses.Get().(*Response)
	r.client, r.link, r.bearer, r.buffer = client, link, bearer, buffer.Get(0)
	return r
}

// Header returns the first header of that name, or nothing.
func (r *Response) Header(name string) []byte { return r.raw.Header.Peek(name) }

// Headers returns every header of that name.
func (r *Response) Headers(name string) [][]byte { return r.raw.Header.PeekAll(name) }

// ContentType is empty if the upstream named none.
func (r *Response) ContentType() []byte { return r.raw.Header.ContentType() }

// IsEventStream reports whether the reply is to be read with Events.
func (r *Response) IsEventStream() bool { return r.stream != nil }

// Release ends the use of the reply.
func (r *Response) Release() {
	if r.finish != nil {
		r.finish(false)
	}
	r.unreserve()
	r.buffer.Release()
	r.raw.Reset()
	r.Body, r.buffer, r.client, r.link, r.bearer, r.stream, r.finish = nil, nil, nil, nil, nil, nil, nil
	responses.Put(r)
}

func (r *Response) read(request *Request) error {
	r.raw.StreamBody, r.raw.SkipBody = true, request.Method == http.MethodHead
	if err := r.raw.ReadLimitBody(r.link.reader, 0); err != nil {
		return err
	}
	r.raw.Header.SetNoDefaultContentType(true)
	r.Status = r.raw.StatusCode()
	body, length := r.raw.BodyStream(), r.raw.Header.ContentLength()
	if body == nil || length == 0 {
		return nil
	}
	if request.Stream && r.Status == http.StatusOK && bytes.HasPrefix(r.ContentType(), []byte("text/event-stream")) {
		r.stream = body
		return nil
	}
	switch encoding := string(r.raw.Header.ContentEncoding()); encoding {
	case "", "identity":
	case "gzip": // not asked for, but some servers send it regardless
		var err error
		if body, err = gzip.NewReader(body); err != nil {
			return err
		}
	default:
		return &Error{Message: fmt.Sprintf("sent the content encoding %.20q, which was not asked for", encoding), MayHaveRun: true}
	}
	return r.readBody(body, length, cmp.Or(request.MaxBytes, r.client.MaxResponseBytes))
}

// readBody reads into the pooled buffer. length is negative if it is not known.
func (r *Response) readBody(body io.Reader, length, most int) error {
	if length > most {
		return tooLarge(most)
	}
	if err := r.reserve(length); err != nil {
		return err
	}
	r.buffer.Grow(length)
	for {
		err := r.buffer.Fill(body)
		switch r.Body = r.buffer.B; {
		case len(r.Body) > most:
			return tooLarge(most)
		case errors.Is(err, io.EOF):
			return nil
		case err == nil && len(r.Body) > length:
			err = r.reserveFor(len(r.Body), most)
		}
		if err != nil {
			return err
		}
	}
}

func tooLarge(most int) *Error {
	return &Error{Message: fmt.Sprintf("sent more than %d bytes; ask for less, or raise maxResponseBytes", most), MayHaveRun: true}
}

func (r *Response) leavesConnectionClean() bool {
	const untilClosed = -2
	return !r.raw.ConnectionClose() && r.link.reader.Buffered() == 0 && r.Status != http.StatusSwitchingProtocols &&
		(r.raw.BodyStream() == nil || r.raw.Header.ContentLength() != untilClosed)
}

// maxStreamTimeouts bounds a stream whose events keep renewing the upstream's timeout.
const maxStreamTimeouts = 20

// Events hands the data of each server-sent event to handle, until that reports
// that it was the last. The data of that one stays valid, as Body.
func (r *Response) Events(ctx context.Context, handle func(data []byte) (last bool)) error {
	lines := bufio.NewScanner(r.stream)
	lines.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		if err := r.reserveFor(len(r.buffer.B)+len(data), r.client.MaxResponseBytes); err != nil {
			return 0, nil, err
		}
		return bufio.ScanLines(data, atEOF)
	})
	scratch := buffer.Get(8 << 10)
	defer scratch.Release()
	lines.Buffer(scratch.B, r.client.MaxResponseBytes)
	giveUp := time.Now().Add(maxStreamTimeouts * r.client.Timeout)
	for data := r.buffer; lines.Scan(); {
		if text, isData := bytes.CutPrefix(lines.Bytes(), []byte("data:")); isData {
			data.Grow(len(text) + 1)
			if data.B = append(append(data.B, text...), '\n'); len(data.B) > r.client.MaxResponseBytes {
				return tooLarge(r.client.MaxResponseBytes)
			}
		}
		if len(lines.Bytes()) > 0 || len(data.B) == 0 {
			continue
		}
		if r.Body = bytes.TrimSpace(data.B); len(r.Body) > 0 && handle(r.Body) {
			r.keepConnection()
			return nil
		}
		data.B = data.B[:0]
		if renewed := time.Now().Add(r.client.Timeout); renewed.Before(giveUp) {
			r.link.socket.moveDeadline(renewed)
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return tooLarge(r.client.MaxResponseBytes)
	}
	return r.client.explain(ctx, cmp.Or(lines.Err(), io.ErrUnexpectedEOF), true)
}

// keepConnection waits a moment for the end of a stream, which normally follows its last event at once.
func (r *Response) keepConnection() {
	r.link.socket.moveDeadline(time.Now().Add(grace))
	_, err := io.Copy(io.Discard, r.stream)
	r.finish(err == nil && r.leavesConnectionClean())
	r.finish = nil
}
