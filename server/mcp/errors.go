package mcp

import (
	"cmp"
	"fmt"
	"net/http"
	"strconv"

	"github.com/postern-mcp/postern/internal/rawjson"
	"github.com/postern-mcp/postern/server/execute"
)

// faultOf renders a failed operation as a JSON-RPC error.
func (x *exchange) faultOf(err *execute.Error) *fault {
	f := &fault{code: codeInternal, message: err.Error()}
	switch err.Kind {
	case execute.Invalid, execute.Forbidden, execute.NotFound:
		f.code = codeInvalidParams
	case execute.Busy:
		f.status = http.StatusServiceUnavailable
	case execute.Upstream, execute.TimedOut:
		if !x.modern() {
			f.code = codeUpstream
		}
		// A message of the spec's own stands alone, since programs compare it.
		if x.catalog.Spec.Server.Messages.UpstreamFailed != "" {
			f.message = err.Message
		}
		f.data = fmt.Appendf(nil, `{"status":%d}`, cmp.Or(err.Status, http.StatusBadGateway))
		if err.JSON != nil {
			f.message = string(err.JSON)
		}
	case execute.Protocol:
		f.code, _ = strconv.Atoi(string(err.JSON.Get("code")))
		f.message, f.data = string(err.JSON.Get("message").Text()), err.JSON.Get("data")
		if f.code == codeResourceNotFound && x.modern() {
			f.code = codeInvalidParams
		} else if f.code == 0 || f.code == codeHeaderMismatch || f.code == codeVersion || f.code == codeCapabilityNeeded && !x.modern() {
			f.code = codeInternal // these would send the caller to mend a request that we made
		}
	}
	return f
}

// resourceNotFound has its own code in legacy revisions, except where groups
// make it a URI that is not allowed.
func (x *exchange) resourceNotFound(uri, message string) *fault {
	f := &fault{code: codeInvalidParams, message: message, data: append(rawjson.AppendText([]byte{'{'}, "uri", uri), '}')}
	if !x.modern() && len(x.call.View.Groups) == 0 {
		f.code = codeResourceNotFound
	}
	return f
}
