package management

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/postern-mcp/postern/internal/keyadmin"
	"github.com/postern-mcp/postern/internal/keys"
)

const maxBodyBytes = 16 << 10

// refusal is an error that is meant for the caller.
type refusal struct {
	status  int
	Reason  string `json:"reason"`
	Message string `json:"error"`
}

func (r *refusal) Error() string { return r.Message }

func refuse(status int, reason, format string, args ...any) *refusal {
	return &refusal{status, reason, fmt.Sprintf(format, args...)}
}

func invalid(format string, args ...any) *refusal {
	return refuse(http.StatusBadRequest, "Invalid", format, args...)
}

func asRefusal(err error) *refusal {
	var refused *refusal
	switch {
	case errors.As(err, &refused):
		return refused
	case errors.Is(err, keyadmin.ErrKeyLimit):
		return refuse(http.StatusConflict, keys.ReasonKeyLimitReached, "%s", strings.TrimPrefix(err.Error(), keys.ReasonKeyLimitReached+": "))
	case apierrors.IsInvalid(err):
		return invalid("%v", err)
	case apierrors.IsNotFound(err):
		return refuse(http.StatusNotFound, "NotFound", "%v", err)
	default:
		return refuse(http.StatusServiceUnavailable, "Unavailable", "the cluster did not do it; try again, or see the operator's log")
	}
}

func reply[T any](response http.ResponseWriter, status int, body T) {
	response.Header().Set("Content-Type", "application/json")
	response.Header().Set("Cache-Control", "no-store")
	response.WriteHeader(status)
	// The caller may have gone, and nobody is left to tell.
	_ = json.NewEncoder(response).Encode(body)
}

// decode takes an empty body for an empty object.
func decode[T any](request *http.Request) (body T, err error) {
	decoder := json.NewDecoder(request.Body)
	decoder.DisallowUnknownFields()
	var tooLarge *http.MaxBytesError
	switch err := decoder.Decode(&body); {
	case errors.As(err, &tooLarge):
		return body, refuse(http.StatusRequestEntityTooLarge, "TooLarge", "the body may have %d bytes", maxBodyBytes)
	case err != nil && !errors.Is(err, io.EOF):
		return body, invalid("the body is not the JSON object that this call takes: %v", err)
	case decoder.More():
		return body, invalid("the body holds more than one JSON value")
	default:
		return body, nil
	}
}
