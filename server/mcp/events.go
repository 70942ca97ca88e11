package mcp

import (
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/postern-mcp/postern/internal/rawjson"
	"github.com/postern-mcp/postern/server/reply"
)

// events turns a reply into an event stream when the first notification comes.
type events struct {
	w       http.ResponseWriter
	mu      sync.Mutex
	started bool
}

func acceptsEvents(accept []string) bool {
	return slices.ContainsFunc(accept, func(types string) bool { return strings.Contains(types, "text/event-stream") })
}

// WantsStream reports whether a GET asks for the standing event stream, which is not offered.
func WantsStream(r *http.Request) bool {
	return acceptsEvents([]string{strings.ToLower(strings.Join(r.Header["Accept"], ","))})
}

// Notify sends a notification at once.
func (e *events) Notify(method string, params rawjson.Value) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if !e.started {
		e.started = true
		header := e.w.Header()
		header.Set("Content-Type", "text/event-stream")
		header.Set("Cache-Control", "no-cache")
		header.Set("X-Accel-Buffering", "no")
	}
	message := rawjson.AppendText(appendEnvelope(nil, nil), "method", method)
	e.send(append(rawjson.AppendMember(message, "params", params), '}'))
}

// finish sends the response as the last event, and reports false if there is no stream.
func (e *events) finish(response []byte) bool {
	if e.started {
		e.send(response)
	}
	return e.started
}

// send ignores errors: a caller who has gone ends the request's context.
func (e *events) send(message []byte) {
	controller := http.NewResponseController(e.w)
	_ = controller.SetWriteDeadline(time.Now().Add(reply.WriteTimeout))
	_, _ = e.w.Write(slices.Concat([]byte("event: message\ndata: "), rawjson.Compact(message), []byte("\n\n")))
	_ = controller.Flush()
}
