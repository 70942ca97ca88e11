package ervazo_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/postern-mcp/postern/test/contract"
	"github.com/postern-mcp/postern/test/testenv"
)

// toolCase is a call on fresh sample data, which every client and the REST routes make.
type toolCase struct {
	tool      string
	arguments object
	want      string
	isError   bool

	route, body string
	status      int
}

var toolCases = []toolCase{
	{
		tool: "list_dossiers", route: "GET /api/v1/dossiers", status: http.StatusOK,
		want: `{"dossiers":[
			{"id":"dos_3","reference":"2025-014","line":"executele","phase":"afgerond","status":"closed","name":"Aaltje Mulder","death":"2025-05-17"},
			{"id":"dos_1","reference":"2026-001","line":"executele","phase":"inventarisatie","status":"open","name":"Hendrika de Wit","death":"2026-01-09"},
			{"id":"dos_2","reference":"2026-002","line":"vereffening","phase":"aangifte","status":"open","name":"Cornelis Brouwer","death":"2026-03-21"}]}`,
	}, {
		tool: "get_dossier", arguments: object{"dossierId": openDossier}, route: "GET /api/v1/dossiers/dos_1", status: http.StatusOK,
		want: `{"dossier":{"id":"dos_1","reference":"2026-001","line":"executele","phase":"inventarisatie","status":"open",
			"firstName":"Hendrika","lastName":"de Wit","birth":"1938-04-12","death":"2026-01-09","residence":"Utrecht"}}`,
	}, {
		tool: "list_parties", arguments: object{"dossierId": openDossier}, route: "GET /api/v1/dossiers/dos_1/parties", status: http.StatusOK,
		want: `{"parties":[
			{"id":"par_1","type":"heir","name":"Marieke de Wit","email":"marieke@example.com","relation":"dochter","portal":true},
			{"id":"par_2","type":"heir","name":"Pieter de Wit","email":null,"relation":"zoon","portal":false}]}`,
	}, {
		tool: "list_tasks", arguments: object{"dossierId": closedDossier}, route: "GET /api/v1/dossiers/dos_3/tasks", status: http.StatusOK,
		want: `{"tasks":[{"id":"tsk_4","title":"Rekening en verantwoording afleggen","due":"2025-12-01","status":"done"}]}`,
	}, {
		tool: "add_task", arguments: object{"dossierId": openDossier, "title": "Bank bellen", "due": "2027-02-28"},
		route: "POST /api/v1/dossiers/dos_1/tasks", body: `{"title":"Bank bellen","due":"2027-02-28"}`, status: http.StatusCreated,
		want: `{"task":{"id":"tsk_6","title":"Bank bellen","due":"2027-02-28","status":"open"}}`,
	}, {
		tool: "add_note", arguments: object{"dossierId": openDossier, "body": " Gebeld.\n"},
		route: "POST /api/v1/dossiers/dos_1/notes", body: `{"body":" Gebeld.\n"}`, status: http.StatusCreated,
		want: `{"note":{"id":"not_2","body":"Gebeld.","visibility":"internal","author":"API"}}`,
	}, {
		tool: "add_note", arguments: object{"dossierId": closedDossier, "body": "x"}, isError: true,
		route: "POST /api/v1/dossiers/dos_3/notes", body: `{"body":"x"}`, status: http.StatusConflict,
		want: `{"error":"Dit dossier is gesloten."}`,
	}, {
		tool: "add_task", arguments: object{"dossierId": openDossier, "title": " "}, isError: true,
		route: "POST /api/v1/dossiers/dos_1/tasks", body: `{"title":" "}`, status: http.StatusUnprocessableEntity,
		want: `{"error":"Een taak heeft een titel nodig."}`,
	}, {
		tool: "delete_dossier", arguments: object{"dossierId": openDossier}, isError: true,
		want: `{"error":"Onbekend hulpmiddel."}`,
	},
}

func (c toolCase) check(t *testing.T, text string, isError bool) {
	t.Helper()
	contract.WantEqual(t, c.tool+" isError", isError, c.isError)
	contract.WantJSON(t, text, c.want, cmpopts.IgnoreMapEntries(func(name string, _ any) bool { return name == "createdAt" }))
}

func TestToolsOverPlainHTTP(t *testing.T) {
	e := start(t)
	for _, c := range toolCases {
		reply := e.Tool(t, c.tool, c.arguments)
		read := reply.Text
		if c.isError {
			read = reply.ErrorText
		}
		text := read(t)
		c.check(t, text, c.isError)
		contract.WantJSON(t, reply.Result(t), contract.Encode(t, object{"content": []object{{"type": "text", "text": text}}, "isError": c.isError}))
	}
}

func TestToolsAsRESTRoutes(t *testing.T) {
	e := start(t)
	for _, c := range toolCases {
		if method, path, ok := strings.Cut(c.route, " "); ok {
			reply := e.Do(t, method, path, strings.NewReader(c.body)).WantStatus(t, c.status)
			c.check(t, reply.Body, c.isError)
		}
	}
	e.Do(t, http.MethodGet, "/api/v1/dossiers/"+foreignDossier, nil).WantStatus(t, http.StatusNotFound)
	e.Do(t, http.MethodPost, "/api/v1/dossiers/dos_1/tasks", strings.NewReader(`{}`)).WantStatus(t, http.StatusBadRequest)
	e.Do(t, http.MethodDelete, "/api/v1/dossiers/dos_1", nil).WantStatus(t, http.StatusMethodNotAllowed)
	e.Do(t, http.MethodGet, "/api/v1/dossiers/dos_1/portal", nil).WantStatus(t, http.StatusNotFound)
}

// Without this, the cases above would not show that the gateway filters anything.
func TestTheBackendReallyReturnsPrivateFields(t *testing.T) {
	backend := start(t).direct()
	for path, fields := range map[string][]string{
		"/dossiers":               {"bsn", "documents"},
		"/dossiers/dos_1":         {"bsn", "privateNotes"},
		"/dossiers/dos_1/parties": {"privateNote"},
	} {
		body := backend.Do(t, http.MethodGet, path, nil).WantStatus(t, http.StatusOK).Body
		for _, field := range fields {
			if !strings.Contains(body, `"`+field+`":`) {
				t.Errorf("%s lacks %s: %s", path, field, body)
			}
		}
	}
}

func TestAKeySeesOnlyItsAccount(t *testing.T) {
	keys := newKeys()
	globex := keys.Add("globex", "")
	e := startWith(t, keys)

	list := e.WithToken(globex).WithHeader("X-Postern-Account", "acme").Tool(t, "list_dossiers", nil).Text(t)
	type dossier struct{ ID string }
	contract.WantEqual(t, "dossiers", contract.Decode[struct{ Dossiers []dossier }](t, list).Dossiers, []dossier{{foreignDossier}})

	for _, tool := range toolNames[1:] {
		for _, id := range []string{foreignDossier, "dos_99", "dos_1/portal", "dos_1?x"} {
			text := e.Tool(t, tool, object{"dossierId": id, "title": "x", "body": "x"}).ErrorText(t)
			contract.WantEqual(t, tool+" of "+id, text, "Dossier niet gevonden.")
		}
	}
}

func TestAMissingOrInvalidDateBecomesToday(t *testing.T) {
	e := start(t)
	today := func() string { return time.Now().UTC().Format(time.DateOnly) }
	for _, arguments := range []object{{}, {"due": nil}, {"due": ""}, {"due": "morgen"}, {"due": "2027-02-30"}, {"due": "1-2-2027"}} {
		arguments["dossierId"], arguments["title"] = openDossier, "x"
		before := today()
		task := contract.Decode[struct{ Task struct{ Due string } }](t, e.Tool(t, "add_task", arguments).Text(t)).Task
		if !slices.Contains([]string{before, today()}, task.Due) {
			t.Errorf("%v is due on %s", arguments, task.Due)
		}
	}
}

func TestLongTextIsCutByCharacters(t *testing.T) {
	e := start(t)
	e.Tool(t, "add_task", object{"dossierId": "dos_2", "title": strings.Repeat("é😀", 101)}).Text(t)
	tasks := contract.Decode[struct{ Tasks []struct{ Title string } }](t, e.Tool(t, "list_tasks", object{"dossierId": "dos_2"}).Text(t)).Tasks
	contract.WantEqual(t, "title", tasks[len(tasks)-1].Title, strings.Repeat("é😀", 100))

	note := e.Tool(t, "add_note", object{"dossierId": openDossier, "body": " \n" + strings.Repeat("é", 4001)}).Text(t)
	contract.WantEqual(t, "note", contract.Decode[struct{ Note struct{ Body string } }](t, note).Note.Body, strings.Repeat("é", 4000))
}

func TestNotesStayOutOfThePortal(t *testing.T) {
	e := start(t)
	e.Tool(t, "add_note", object{"dossierId": openDossier, "body": "Alleen voor kantoor."}).Text(t)
	type note struct{ Body string }
	notes := func(path string) []note {
		return contract.Decode[[]note](t, e.direct().Do(t, http.MethodGet, path, nil).Body)
	}
	shared := note{"De taxateur komt in september."}
	contract.WantEqual(t, "notes", notes("/dossiers/dos_1/notes"), []note{shared, {"Alleen voor kantoor."}})
	contract.WantEqual(t, "portal", notes("/dossiers/dos_1/portal"), []note{shared})
}

func TestRefusedInputIsAJSONErrorAndWritesNothing(t *testing.T) {
	e := start(t)
	const rows = `SELECT (SELECT count(*) FROM tasks) + (SELECT count(*) FROM notes)`
	before := e.backend.Query(t, rows)
	for tool, field := range map[string]string{"add_task": "title", "add_note": "body"} {
		for _, arguments := range []object{
			{"dossierId": openDossier},
			{"dossierId": openDossier, field: ""},
			{"dossierId": openDossier, field: " \t\n\u00a0"},
			{"dossierId": openDossier, field: 7},
			{"dossierId": closedDossier, field: "x"},
			{"dossierId": "", field: "x"},
			{"dossierId": "..", field: "x"},
			{"dossierId": "../dossiers/dos_1", field: "x"},
			{field: "x"},
		} {
			text := e.Tool(t, tool, arguments).ErrorText(t)
			if contract.Decode[struct{ Error string }](t, text).Error == "" {
				t.Errorf("%s %v says %s", tool, arguments, text)
			}
		}
	}
	contract.WantEqual(t, "rows", e.backend.Query(t, rows), before)
}

func TestWritesAreAuditedWithoutTheirText(t *testing.T) {
	e := start(t)
	e.Tool(t, "list_dossiers", nil).Text(t)
	e.Tool(t, "add_task", object{"dossierId": openDossier, "title": "Geheim"}).Text(t)
	e.Do(t, http.MethodPost, "/api/v1/dossiers/dos_2/notes", strings.NewReader(`{"body":"Geheim"}`)).WantStatus(t, http.StatusCreated)

	type line struct {
		Action, Account, Tool string
		Arguments             object
	}
	var lines []line
	testenv.Eventually(t, func() error {
		if trail := e.server.Stdout.String(); strings.Count(trail, "\n") < 2 {
			return fmt.Errorf("the audit trail is %q", trail)
		}
		return nil
	})
	for text := range strings.Lines(e.server.Stdout.String()) {
		lines = append(lines, contract.Decode[line](t, text))
		if strings.Contains(text, "Geheim") || strings.Contains(text, e.Token) {
			t.Errorf("the audit line holds too much: %s", text)
		}
	}
	contract.WantEqual(t, "audit trail", lines, []line{
		{"api.task", "acme", "add_task", object{"dossierId": "dos_1"}},
		{"api.note", "acme", "add_note", object{"dossierId": "dos_2"}},
	})
}
