package upstream

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"net/http"
	"sync"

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
	// account is whose turn it takes among large replies.
	account  string
	reserved reservation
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

// YieldTurn stops counting the reply among the large ones, for a holder who bounds it otherwise.
func (r *Response) YieldTurn() { r.reserved.release() }

// HasType reports whether the reply is of that media type, in any letter case.
func (r *Response) HasType(mediaType string) bool {
	given := r.ContentType()
	return len(given) >= len(mediaType) && bytes.EqualFold(given[:len(mediaType)], []byte(mediaType))
}

// Release ends the use of the reply.
func (r *Response) Release() {
	if r.finish != nil {
		r.finish(false)
	}
	r.reserved.release()
	r.buffer.Release()
	r.raw.Reset()
	r.Body, r.buffer, r.client, r.link, r.bearer, r.stream, r.finish = nil, nil, nil, nil, nil, nil, nil
	responses.Put(r)
}

func (r *Response) read(request *Request) error {
	if r.account = ""; request.Caller != nil {
		r.account = request.Caller.Account
	}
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
	if request.Stream && r.Status == http.StatusOK && r.HasType("text/event-stream") {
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
	if err := r.reserve(sized, length); err != nil {
		return err
	}
	r.buffer.Grow(length)
	for {
		err := r.buffer.Fill(body)
		switch r.Body = r.buffer.B; {
		case len(r.Body) > most:
			return tooLarge(most)
		case errors.Is(err, io.EOF):
			r.reserved.shrink(int64(len(r.Body)))
			return nil
		case err == nil && len(r.Body) > length:
			// One step to the size that it has a turn for leaves no chain of outgrown buffers.
			if err = r.reserveFor(len(r.Body), most); err == nil {
				r.buffer.Grow(int(r.reserved.bytes) - len(r.Body))
			}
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
