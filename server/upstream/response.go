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
	"slices"
	"sync"
	"time"

	"github.com/valyala/bytebufferpool"
	"github.com/valyala/fasthttp"
)

// Response is an upstream's reply. Nothing in it may be used after Release.
type Response struct {
	Status int
	// Body is empty for an event stream.
	Body []byte

	raw    fasthttp.Response
	buffer *bytebufferpool.ByteBuffer
	client *Client
	link   *conn
	bearer *token
	// reserved is the reply's share of the budget.
	reserved int64
	// stream is the unread body of an event stream, and finish gives its connection back.
	stream io.Reader
	finish func(reusable bool)
}

var (
	responses = sync.Pool{New: func() any { return new(Response) }}
	bodies    bytebufferpool.Pool
)

func newResponse(client *Client, link *conn, bearer *token) *Response {
	r := responses.Get().(*Response)
	r.client, r.link, r.bearer, r.buffer = client, link, bearer, bodies.Get()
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
	bodies.Put(r.buffer)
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
	data := slices.Grow(r.buffer.B, max(length+1, 512))
	for {
		n, err := body.Read(data[len(data):cap(data)])
		data = data[:len(data)+n]
		r.buffer.B, r.Body = data, data
		switch {
		case len(data) > most:
			return tooLarge(most)
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		case len(data) > length:
			if err := r.reserveFor(len(data), most); err != nil {
				return err
			}
		}
		if len(data) == cap(data) {
			data = slices.Grow(data, min(len(data), most+1-len(data)))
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
		if err := r.reserveFor(r.buffer.Len()+len(data), r.client.MaxResponseBytes); err != nil {
			return 0, nil, err
		}
		return bufio.ScanLines(data, atEOF)
	})
	lines.Buffer(make([]byte, 2048), r.client.MaxResponseBytes)
	giveUp := time.Now().Add(maxStreamTimeouts * r.client.Timeout)
	for data := r.buffer; lines.Scan(); {
		if text, isData := bytes.CutPrefix(lines.Bytes(), []byte("data:")); isData {
			if data.B = append(append(data.B, text...), '\n'); data.Len() > r.client.MaxResponseBytes {
				return tooLarge(r.client.MaxResponseBytes)
			}
		}
		if len(lines.Bytes()) > 0 || data.Len() == 0 {
			continue
		}
		if r.Body = bytes.TrimSpace(data.B); len(r.Body) > 0 && handle(r.Body) {
			r.keepConnection()
			return nil
		}
		data.Reset()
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
