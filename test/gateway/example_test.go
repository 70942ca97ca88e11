package gateway

import (
	"os/exec"
	"testing"

	"github.com/postern-mcp/postern/test/contract"
	"github.com/postern-mcp/postern/test/testenv"
)

func TestTheMixedExample(t *testing.T) {
	t.Parallel()
	address := testenv.FreeAddress(t)
	testenv.Start(t, exec.Command(testenv.Build(t, "./examples/mixed/backend"), "--listen", address))
	keys := &contract.Keys{Gateway: "mixed", Prefix: "pst_"}
	key := keys.Add("support", "requestsPerMinute: 100000")
	server := testenv.Serve(t, "-f", contract.Manifests(t, "mixed"), "-f", keys.File(t),
		"--upstream", "orders=http://"+address+"/api", "--upstream", "handbook=http://"+address+"/mcp")
	c := contract.Caller{Server: server.URL, Endpoint: "/mcp", Token: key}
	testenv.Eventually(t, func() error {
		return contains(c.Tool(t, "handbook_search", object{"word": "damaged"}).Body, "replaced free of charge")
	})
	contract.WantEqual(t, "order", c.Tool(t, "get_order", object{"id": "1002"}).Text(t), `{"id":"1002","item":"Brass lamp","status":"damaged"}`)
	want(t, c.RPC(t, "resources/read", object{"uri": "handbook://all"}).Result(t), "supervisor")
}
