package flowtly_test

import (
	"encoding/json"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/postern-mcp/postern/test/clients"
	"github.com/postern-mcp/postern/test/contract"
	"github.com/postern-mcp/postern/test/testenv"
)

// These clients know only the standard methods. Each logs time on a day that
// the sample data leaves empty, and reads it back.
var (
	entry     = object{"date": "2020-04-03", "seconds": 5400, "project": "/projects/1"}
	thatDay   = object{"date": object{"after": "2020-04-03", "before": "2020-04-03"}}
	dayURI    = weekSummary + "?date[after]=2020-04-03&date[before]=2020-04-03"
	dayLogged = `{"period":{"after":"2020-04-03","before":"2020-04-03"},"entries":1,"hours":1.5,
		"byEmployee":[{"employee":"/employees/1","name":"Ada Okafor","hours":1.5}],
		"byProject":[{"project":"/projects/1","name":"acme project 1","hours":1.5}]}`
)

func succeeded(t *testing.T, outcome clients.Outcome) string {
	t.Helper()
	text, isError := outcome.Text(t)
	if isError {
		t.Fatal(text)
	}
	return text
}

func TestTheTypeScriptClientsLogTime(t *testing.T) {
	for _, client := range []clients.Client{clients.V1, clients.V2} {
		t.Run(string(client), func(t *testing.T) {
			_, c := start(t)
			transcript := clients.Session{Client: client, URL: c.URL(), Token: c.Token}.Run(t,
				clients.Call{Method: "tools/list"},
				clients.Call{Method: "prompts/list"},
				clients.Call{Method: "resources/list"},
				clients.Call{Method: "resources/templates/list"},
				clients.Call{Method: "resources/read", Params: object{"uri": "/api/work-times/1"}},
				clients.Call{Method: "prompts/get", Params: object{"name": "employee"}},
				clients.Tool("work_times_summary", thatDay),
				clients.Tool("write_resource", object{"uri": "/api/work-times", "payload": entry}),
				clients.Tool("work_times_summary", thatDay),
				clients.Tool("read_resource", object{"uri": dayURI}),
			)
			contract.WantEqual(t, "revision", transcript.ProtocolVersion, "2024-11-05")
			for i, outcome := range transcript.Outcomes {
				if outcome.Error != "" {
					t.Fatalf("call %d: %s", i, outcome.Error)
				}
			}
			contract.WantEqual(t, "tools", len(transcript.Outcomes[0].Names(t, "tools")), 13+3+2+2)
			contract.WantJSON(t, succeeded(t, transcript.Outcomes[8]), dayLogged)
			contract.WantJSON(t, succeeded(t, transcript.Outcomes[9]), dayLogged)
		})
	}
}

func TestTheInspectorLogsTime(t *testing.T) {
	_, c := start(t)
	call := func(tool string, arguments object) string {
		result := testenv.Run(t, clients.Program(t, "mcp-inspector", "--cli", c.agent("employee").URL(), "--transport", "http",
			"--stored-auth-only", "--format", "json", "--header", "Authorization: Bearer "+c.Token,
			"--method", "tools/call", "--tool-name", tool, "--tool-args-json", contract.Encode(t, arguments)))
		contract.WantEqual(t, "exit code", result.Code, 0)
		return succeeded(t, clients.Outcome{Result: contract.Decode[struct{ Result json.RawMessage }](t, result.Stdout).Result})
	}
	call("log_work_time", entry)
	contract.WantJSON(t, call("work_times_summary", thatDay), dayLogged)
}

func TestTheGoClientLogsTime(t *testing.T) {
	_, c := start(t)
	session := c.ConnectGoSDK(t)
	if _, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "log_work_time", Arguments: entry}); err != nil {
		t.Fatal(err)
	}
	result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "work_times_summary", Arguments: thatDay})
	if err != nil {
		t.Fatal(err)
	}
	contract.WantJSON(t, result.Content[0].(*mcp.TextContent).Text, dayLogged)
}
