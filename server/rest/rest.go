// Package rest is the REST face: operations as plain HTTP routes with ordinary
// statuses, and the OpenAPI document that describes the server.
package rest

import (
	"cmp"
	"errors"
	"net/http"

	"github.com/postern-mcp/postern/internal/catalog"
	"github.com/postern-mcp/postern/internal/rawjson"
	"github.com/postern-mcp/postern/server/execute"
	"github.com/postern-mcp/postern/server/reply"
)

// Serve answers a request that has passed the guards. inPath holds the route's arguments.
func Serve(w http.ResponseWriter, r *http.Request, engine *execute.Engine, call *execute.Call, tool *catalog.Tool, inPath catalog.Query, body []byte) {
	arguments, cause := argumentsOf(tool, inPath, r.URL.RawQuery, body)
	if cause != nil {
		reply.Error(w, http.StatusBadRequest, cause.Error())
		return
	}
	result, err := engine.CallTool(r.Context(), call, tool, arguments)
	if err != nil {
		if err.Kind == execute.Busy {
			reply.RetryAfter(w, 0)
		}
		reply.JSON(w, statusOf(err), err.AppendJSON(nil))
		return
	}
	defer result.Release()
	status := http.StatusOK
	if result.Status == http.StatusCreated || result.Status == http.StatusAccepted {
		status = result.Status
	}
	switch result.Form {
	case execute.JSON:
		reply.JSON(w, status, result.Body)
	case execute.Empty:
		w.WriteHeader(cmp.Or(result.Status, http.StatusNoContent))
	default:
		// An upstream's page or image must not run as a script of the gateway's origin.
		w.Header().Set("Content-Security-Policy", "sandbox")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		if result.Form == execute.Text {
			result.MediaType += "; charset=utf-8"
		}
		w.Header().Set("Content-Type", result.MediaType)
		reply.Send(w, status, result.Body)
	}
}

// argumentsOf merges path, query and body. Binding refuses a name that they give differently.
func argumentsOf(tool *catalog.Tool, inPath catalog.Query, rawQuery string, body []byte) (rawjson.Value, error) {
	query, err := catalog.ParseQuery(rawQuery)
	if err != nil {
		return nil, err
	}
	object := append(make([]byte, 0, 128+len(body)), '{')
	for _, segment := range inPath {
		object = rawjson.AppendText(object, segment.Name, segment.Value) // binding gives it its type
	}
	if len(query) > 0 {
		object = tool.Input.AppendQuery(object, query)
	}
	if len(rawjson.Trim(body)) > 0 {
		members, err := rawjson.Parse(body)
		if err != nil {
			return nil, errors.New("the body is " + err.Error())
		}
		if !members.Is(rawjson.Object) {
			return nil, errors.New("the body must be a JSON object of arguments")
		}
		for name, value := range members.Members() {
			object = rawjson.AppendMember(object, string(name), value)
		}
	}
	return append(object, '}'), nil
}

func statusOf(err *execute.Error) int {
	switch err.Kind {
	case execute.Invalid:
		return http.StatusBadRequest
	case execute.Forbidden:
		return http.StatusForbidden
	case execute.Busy:
		return http.StatusServiceUnavailable
	case execute.TimedOut:
		return http.StatusGatewayTimeout
	case execute.Upstream:
		// A 401 would tell the caller that their own key is wrong.
		if err.Status/100 == 4 && err.Status != http.StatusUnauthorized && err.Status != http.StatusProxyAuthRequired {
			return err.Status
		}
		return http.StatusBadGateway
	}
	return http.StatusInternalServerError
}
