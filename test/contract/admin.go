package contract

import (
	"net/http"

	"github.com/postern-mcp/postern/internal/bundle"
	"github.com/postern-mcp/postern/test/testenv"
)

// Admin gets a path of a server's admin port.
func Admin(t TB, server *testenv.Server, path string) Reply {
	t.Helper()
	return Caller{Server: server.AdminURL}.Do(t, http.MethodGet, path, nil)
}

// Report returns what a server says of its own state.
func Report(t TB, server *testenv.Server) bundle.Report {
	t.Helper()
	return Decode[bundle.Report](t, Admin(t, server, bundle.ReportPath).Body)
}
