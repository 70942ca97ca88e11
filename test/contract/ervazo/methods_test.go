package ervazo_test

import (
	"net/http"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/postern-mcp/postern/test/clients"
	"github.com/postern-mcp/postern/test/contract"
)

func TestInitializeAnswersTheSameWhateverIsAsked(t *testing.T) {
	e := start(t)
	for _, params := range []string{
		``, `,"params":{}`, `,"params":null`, `,"params":[1]`, `,"params":{"protocolVersion":7,"capabilities":"none"}`,
		`,"params":{"protocolVersion":"2024-11-05"}`, `,"params":{"protocolVersion":"2025-11-25"}`,
		`,"params":{"protocolVersion":"2026-07-28"}`, `,"params":{"protocolVersion":"1999-01-01"}`,
	} {
		t.Run(params, func(t *testing.T) {
			contract.WantJSON(t, e.Post(t, `{"jsonrpc":"2.0","id":1,"method":"initialize"`+params+`}`).Result(t), `{
				"protocolVersion":"2025-03-26",
				"capabilities":{"tools":{"listChanged":false}},
				"serverInfo":{"name":"ervazo","version":"1.0.0"}}`)
		})
	}
}

func TestPingTouchesNoDossier(t *testing.T) {
	e := start(t)
	contract.WantJSON(t, e.Post(t, ping).Result(t), `{}`)
	e.wantBackendUntouched(t)
}

func TestTheSixToolsAndTheirArguments(t *testing.T) {
	list := contract.Decode[struct {
		Tools []struct {
			Name        string
			InputSchema struct {
				Required             []string
				AdditionalProperties *bool
			}
		}
	}](t, start(t).RPC(t, "tools/list", nil).Result(t))

	required := map[string][]string{}
	for _, tool := range list.Tools {
		required[tool.Name] = tool.InputSchema.Required
		contract.WantEqual(t, tool.Name+" additionalProperties", tool.InputSchema.AdditionalProperties, new(false))
	}
	contract.WantEqual(t, "required arguments", required, map[string][]string{
		"list_dossiers": nil,
		"get_dossier":   {"dossierId"},
		"list_parties":  {"dossierId"},
		"list_tasks":    {"dossierId"},
		"add_task":      {"dossierId", "title"},
		"add_note":      {"dossierId", "body"},
	})
}

func TestExtraArgumentsAreIgnoredAndNeverForwarded(t *testing.T) {
	e := start(t)
	e.Tool(t, "list_dossiers", object{"account": "globex"}).Text(t)
	e.Tool(t, "add_note", object{"dossierId": openDossier, "body": "x", "visibility": "portal"}).Text(t)
	e.Do(t, http.MethodGet, "/api/v1/dossiers?account=globex", nil).WantStatus(t, http.StatusOK)

	var seen []string
	for _, request := range e.tap.Take() {
		seen = append(seen, request.Method+" "+request.URL.String()+" "+request.Body)
	}
	contract.WantEqual(t, "requests", seen, []string{"GET /dossiers ", `POST /dossiers/dos_1/notes {"body":"x"}`, "GET /dossiers "})
}

func TestTheGoClient(t *testing.T) {
	session := start(t).ConnectGoSDK(t)
	contract.WantEqual(t, "revision", session.InitializeResult().ProtocolVersion, "2025-03-26")
	if err := session.Ping(t.Context(), nil); err != nil {
		t.Fatal(err)
	}
	var names []string
	for tool, err := range session.Tools(t.Context(), nil) {
		if err != nil {
			t.Fatal(err)
		}
		names = append(names, tool.Name)
	}
	contract.WantEqual(t, "tools", names, toolNames)

	for _, c := range toolCases {
		result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: c.tool, Arguments: c.arguments})
		if err != nil {
			t.Fatal(err)
		}
		c.check(t, result.Content[0].(*mcp.TextContent).Text, result.IsError)
	}
}

func TestTheTypeScriptClients(t *testing.T) {
	for name, session := range map[string]clients.Session{
		"1.x":              {Client: clients.V1},
		"2.x":              {Client: clients.V2},
		"2.x, negotiating": {Client: clients.V2, Negotiate: "auto"},
		"1.x, with a Host": {Client: clients.V1, Host: "localhost"},
	} {
		t.Run(name, func(t *testing.T) {
			e := start(t)
			session.URL, session.Token = e.URL(), e.Token
			calls := []clients.Call{{Method: "ping"}, {Method: "tools/list"}}
			for _, c := range toolCases {
				calls = append(calls, clients.Tool(c.tool, c.arguments))
			}
			transcript := session.Run(t, calls...)

			contract.WantEqual(t, "revision", transcript.ProtocolVersion, "2025-03-26")
			contract.WantEqual(t, "server", transcript.ServerName, "ervazo")
			contract.WantJSON(t, string(transcript.Outcomes[0].Result), `{}`)
			contract.WantEqual(t, "tools", transcript.Outcomes[1].Names(t, "tools"), toolNames)
			for i, c := range toolCases {
				text, isError := transcript.Outcomes[2+i].Text(t)
				c.check(t, text, isError)
			}
		})
	}
}
