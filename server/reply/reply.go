// Package reply writes HTTP replies, the same way for every face and guard.
package reply

import (
	"encoding/json"
	"net/http"
	"strconv"
	"time"

	"github.com/postern-mcp/postern/internal/rawjson"
)

const (
	// A reply up to this size fits the socket's buffer, so writing it cannot block.
	smallBody = 8 << 10
	// WriteTimeout keeps a caller who reads slowly from holding a reply's memory.
	WriteTimeout = time.Minute
	// net/http counts a body of up to this size by itself.
	countedBody = 2048
)

var jsonType = []string{"application/json"}

// JSON sends a JSON body.
func JSON(w http.ResponseWriter, status int, body []byte) {
	w.Header()["Content-Type"] = jsonType
	Send(w, status, body)
}

// Encode sends plain data, which cannot fail to marshal, with status 200.
func Encode[T any](w http.ResponseWriter, data T) {
	body, _ := json.Marshal(data)
	JSON(w, http.StatusOK, body)
}

// Send sends a body whose Content-Type is set.
func Send(w http.ResponseWriter, status int, body []byte) {
	if len(body) >= countedBody {
		w.Header()["Content-Length"] = []string{strconv.Itoa(len(body))}
	}
	if len(body) > smallBody {
		_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(WriteTimeout))
	}
	w.WriteHeader(status)
	_, _ = w.Write(body) // nothing more can be said to a caller who has gone
}

// AppendError appends {"error": message}.
func AppendError(dst []byte, message string) []byte {
	return append(rawjson.AppendString(append(dst, `{"error":`...), message), '}')
}

// Error sends {"error": message}.
func Error(w http.ResponseWriter, status int, message string) {
	JSON(w, status, AppendError(make([]byte, 0, 2*len(message)), message))
}

// Seconds rounds a wait up, so that a caller who keeps to it is not early.
func Seconds(wait time.Duration) int { return int((wait + time.Second - 1) / time.Second) }

// RetryAfter sets that header, to at least one second.
func RetryAfter(w http.ResponseWriter, wait time.Duration) {
	w.Header()["Retry-After"] = []string{strconv.Itoa(max(1, Seconds(wait)))}
}
