package gateway

import (
	"fmt"
	"net"
	"os/exec"
	"strings"
	"testing"

	"github.com/postern-mcp/postern/test/clients"
	"github.com/postern-mcp/postern/test/contract"
	"github.com/postern-mcp/postern/test/testenv"
)

// serveReference puts the Go SDK's reference server behind two replicas.
func serveReference(t *testing.T) *gateway {
	t.Parallel()
	address := testenv.FreeAddress(t)
	testenv.Start(t, exec.Command(testenv.Build(t, "github.com/modelcontextprotocol/go-sdk/conformance/everything-server"), "-http", address))
	testenv.Eventually(t, func() error {
		conn, err := net.Dial("tcp", address)
		if err == nil {
			conn.Close()
		}
		return err
	})
	// The suite sends no credentials, and knows the tools by their own names.
	return servePair(t, fmt.Sprintf(`  auth: {anonymous: {}}
  rateLimit: {requestsPerMinute: 100000}
  upstreams: [{name: reference, url: "http://%s/mcp", mcp: {prefix: ""}}]
`, address))
}

// The suite fails a run in which a listed scenario passes, so this list is exact.
// All four need a request from server to client, whose answer could reach any replica.
const legacyMisses = `server:
  - tools-call-sampling
  - tools-call-elicitation
  - elicitation-sep1034-defaults
  - elicitation-sep1330-enums
`

func TestConformance(t *testing.T) {
	g := serveReference(t)
	for name, args := range map[string][]string{
		"2026-07-28":     {"--requirements", "2026-07-28"},
		"2025-11-25":     {"--requirements", "2025-11-25", "--expected-failures", testenv.WriteFile(t, "baseline.yml", legacyMisses)},
		"headers":        {"--scenario", "http-header-validation", "--spec-version", "2026-07-28"},
		"custom headers": {"--scenario", "http-custom-header-server-validation", "--spec-version", "2026-07-28"},
	} {
		t.Run(name, func(t *testing.T) {
			ran := testenv.Run(t, clients.Program(t, "conformance", append([]string{"server", "--url", g.Server.URL + "/mcp"}, args...)...))
			if ran.Code != 0 {
				t.Fatalf("the suite ended with %d: %s%s", ran.Code, ran.Stdout, ran.Stderr)
			}
			// Its totals include scenarios that are not scored, such as those of the tasks extension.
			t.Log(ran.Stdout[max(0, strings.Index(ran.Stdout, "=== SUMMARY")):])
		})
	}
}

func TestRequestStateIsSealedForOneCaller(t *testing.T) {
	g := serveReference(t)
	const tool = "test_input_required_result_request_state"
	asked := contract.Decode[struct {
		RequestState  string
		InputRequests object
	}](t, modern(t, g.Caller, "tools/call", object{"name": tool}).Result(t))
	answers := object{}
	for key := range asked.InputRequests {
		answers[key] = object{"action": "accept", "content": object{"ok": true}}
	}
	again := object{"name": tool, "requestState": asked.RequestState, "inputResponses": answers}
	want(t, modern(t, g.Caller, "tools/call", again).Result(t), `"resultType":"complete"`) // on the other replica
	want(t, modern(t, g.admin, "tools/call", again).WantError(t, -32602).Message, "not valid for this caller")
	want(t, g.Tool(t, tool, nil).ErrorText(t), "only clients of revision 2026-07-28")
}
