package mcp

import (
	"fmt"
	"net/http"
	"strconv"

	"github.com/postern-mcp/postern/internal/rawjson"
)

// JSON-RPC's and MCP's error codes.
const (
	codeParse            = -32700
	codeInvalidRequest   = -32600
	codeMethodNotFound   = -32601
	codeInvalidParams    = -32602
	codeInternal         = -32603
	codeUpstream         = -32000 // legacy revisions only
	codeResourceNotFound = -32002 // legacy revisions only
	codeHeaderMismatch   = -32020
	codeCapabilityNeeded = -32021
	codeVersion          = -32022
)

// fault is a JSON-RPC error.
type fault struct {
	code    int
	message string
	data    rawjson.Value
	// status is the HTTP status, if the code does not imply it.
	status int
}

var errMethodNotFound = &fault{code: codeMethodNotFound, message: "Method not found"}

func invalidRequest(message string) *fault {
	return &fault{code: codeInvalidRequest, message: "Invalid Request: " + message, status: http.StatusBadRequest}
}

func invalidParams(format string, args ...any) *fault {
	return &fault{code: codeInvalidParams, message: fmt.Sprintf(format, args...)}
}

// httpStatus is 200 for most legacy errors, where a 404 would mean that the session is gone.
func (f *fault) httpStatus(modern bool) int {
	switch {
	case f.status != 0:
		return f.status
	case !modern:
		return http.StatusOK
	case f.code == codeMethodNotFound:
		return http.StatusNotFound
	case f.code == codeInvalidParams || f.code <= codeHeaderMismatch && f.code >= codeVersion:
		return http.StatusBadRequest
	}
	return http.StatusOK
}

// appendEnvelope opens a response. An id that could not be read is left out, as some clients choke on null.
func appendEnvelope(dst []byte, id rawjson.Value) []byte {
	dst = append(dst, `{"jsonrpc":"2.0"`...)
	if id != nil {
		dst = append(append(dst, `,"id":`...), id...)
	}
	return dst
}

func (f *fault) appendResponse(dst []byte, id rawjson.Value) []byte {
	dst = strconv.AppendInt(append(appendEnvelope(dst, id), `,"error":{"code":`...), int64(f.code), 10)
	dst = rawjson.AppendString(rawjson.AppendName(dst, "message"), f.message)
	return append(rawjson.AppendMember(dst, "data", f.data), '}', '}')
}

// message is one JSON-RPC message, with the members of params that most methods need.
type message struct {
	id, params rawjson.Value
	// method is empty in a response.
	method                []byte
	name, arguments, meta rawjson.Value
}

// read sets the id even if it fails, so that the error can carry it.
func (m *message) read(value rawjson.Value) *fault {
	if !value.Is(rawjson.Object) {
		return invalidRequest("send one JSON-RPC object")
	}
	var version, id, method rawjson.Value
	isResponse := false
	for name, member := range value.Members() {
		switch string(name) {
		case "jsonrpc":
			version = member
		case "id":
			id = member
		case "method":
			method = member
		case "params":
			m.params = member
		case "result", "error":
			isResponse = true
		}
	}
	if id.Is(rawjson.String | rawjson.Number) {
		m.id = id
	}
	switch {
	case !version.Is(rawjson.String) || string(version.Text()) != "2.0":
		return invalidRequest(`jsonrpc must be "2.0"`)
	case method == nil && isResponse:
		return nil
	case id != nil && m.id == nil:
		return invalidRequest("id must be a string or a number")
	case !method.Is(rawjson.String) || len(method) == len(`""`):
		return invalidRequest("method must be a name")
	}
	if m.method = method.Text(); m.id == nil && !m.isNotification() {
		return invalidRequest("a request needs an id")
	}
	for name, member := range m.params.Members() {
		switch string(name) {
		case "name":
			m.name = member
		case "arguments":
			m.arguments = member
		case "_meta":
			m.meta = member
		}
	}
	return nil
}

func (m *message) isNotification() bool {
	const prefix = "notifications/"
	return m.id == nil && len(m.method) >= len(prefix) && string(m.method[:len(prefix)]) == prefix
}

// text is a member of params that must be a string.
func (m *message) text(name string) (string, *fault) {
	value := m.params.Get(name)
	if !value.Is(rawjson.String) {
		return "", invalidParams("params.%s must be a string", name)
	}
	return string(value.Text()), nil
}
