// Package observability_test shows the chart's alerts and dashboard, and the
// server's traces, to the real programs that take them.
package observability_test

import (
	"testing"

	"github.com/postern-mcp/postern/test/contract"
	"github.com/postern-mcp/postern/test/testenv"
)

type object = contract.Object

// example is Ervazo, with a key.
type example struct {
	contract.Caller
	server *testenv.Server
	tap    *contract.Tap
}

func startExample(t *testing.T, env ...string) example {
	t.Helper()
	keys := &contract.Keys{Gateway: "ervazo", Prefix: "nal_"}
	key := keys.Add("acme", "requestsPerMinute: 100000")
	tap := contract.NewTap(t, contract.StartBackend(t, "ervazo").URL)
	server := testenv.ServeWithEnv(t, env, "-f", contract.Manifests(t, "ervazo"), "-f", keys.File(t), "--upstream", "backend="+tap.URL)
	return example{contract.Caller{Server: server.URL, Endpoint: "/api/mcp", Token: key}, server, tap}
}
