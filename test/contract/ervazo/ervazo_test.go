// Package ervazo_test holds the Ervazo example to the promises in its README.
package ervazo_test

import (
	"testing"

	"github.com/postern-mcp/postern/test/contract"
	"github.com/postern-mcp/postern/test/testenv"
)

type object = contract.Object

// Dossiers of the sample data.
const (
	openDossier    = "dos_1"
	closedDossier  = "dos_3"
	foreignDossier = "dos_4"
)

const ping = `{"jsonrpc":"2.0","id":1,"method":"ping"}`

var toolNames = []string{"list_dossiers", "get_dossier", "list_parties", "list_tasks", "add_task", "add_note"}

// ervazo is the running example. It calls with a key of the account acme.
type ervazo struct {
	contract.Caller
	backend *contract.Backend
	tap     *contract.Tap
	server  *testenv.Server
}

func newKeys() *contract.Keys { return &contract.Keys{Gateway: "ervazo", Prefix: "nal_"} }

func start(t *testing.T) ervazo { return startWith(t, newKeys()) }

func startWith(t *testing.T, keys *contract.Keys) ervazo {
	t.Helper()
	key := keys.Add("acme", "")
	backend := contract.StartBackend(t, "ervazo")
	tap := contract.NewTap(t, backend.URL)
	server := testenv.Serve(t, "-f", contract.Manifests(t, "ervazo"), "-f", keys.File(t), "--upstream", "backend="+tap.URL)
	return ervazo{contract.Caller{Server: server.URL, Endpoint: "/api/mcp", Token: key}, backend, tap, server}
}

// direct calls the backend as the gateway would for acme.
func (e ervazo) direct() contract.Caller {
	return contract.Caller{Server: e.backend.URL, Token: contract.GatewayToken}.WithHeader("X-Postern-Account", "acme")
}

func (e ervazo) wantBackendUntouched(t *testing.T) {
	t.Helper()
	if seen := e.tap.Take(); len(seen) > 0 {
		t.Errorf("the backend was called: %v", seen)
	}
}
