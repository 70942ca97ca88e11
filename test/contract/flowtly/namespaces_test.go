package flowtly_test

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/postern-mcp/postern/test/contract"
)

var (
	leadership = []string{"project_manager", "admin", "executive", "director", "vp", "c-level"}
	recruiting = []string{"candidates_manager", "admin", "recruiter"}
)

type namespace struct {
	name  string
	roles []string
	// create and patch are payloads, if the namespace is writable.
	create, patch string
}

var namespaces = []namespace{
	{"work-times", nil, `{"date":"2026-04-03","seconds":3600,"project":"/projects/1","description":"Support"}`, `{"seconds":60}`},
	{name: "projects"},
	{name: "employees"},
	{name: "vacations"},
	{"holidays", nil, `{"startDate":"2026-08-03","endDate":"2026-08-04","days":2}`, `{"status":"approved"}`},
	{name: "responsibilities"},
	{name: "cost-groups", roles: leadership},
	{"budget-groups", leadership, `{"name":"Research"}`, `{"name":"Żółć & <co>"}`},
	{"budgets", leadership, `{"name":"Laptops","amount":1200.1,"currency":"EUR","budgetGroup":"/budget-groups/1"}`, `{"budgetGroup":null}`},
	{name: "logical"},
	{name: "project-rates", roles: leadership},
	{"transactions", nil, `{"date":"2026-04-03","amount":0.3,"currency":"PLN"}`, `{"category":"office"}`},
	{"transaction-attachments", nil, `{"transaction":"/transactions/1","name":"a.pdf","url":"https://files.example.com/a"}`, `{"name":"b.pdf"}`},
	{"suppliers", nil, `{"name":"Paper Ltd"}`, `{"country":"PL"}`},
	{name: "organization"},
	{"candidates", recruiting, `{"name":"Kim Lee"}`, `{"stage":"offer"}`},
	{"resource-requests", recruiting, `{"title":"Tester"}`, `{"headcount":3}`},
	{"candidate-notes", recruiting, `{"candidate":"/candidates/1","body":"Call back"}`, `{"body":"Called"}`},
	{"resource-request-candidates", recruiting, `{"resourceRequest":"/resource-requests/1","candidate":"/candidates/1"}`, `{"stage":"hired"}`},
}

// main is the URI that the namespace lists first.
func (n namespace) main() string {
	switch n.name {
	case "suppliers":
		return "/api/contractors"
	case "logical":
		return "/logical/holidays"
	}
	return "/api/" + n.name
}

func TestEveryNamespaceListsAndReads(t *testing.T) {
	_, c := start(t)
	for _, n := range namespaces {
		t.Run(n.name, func(t *testing.T) {
			uris := c.uris(t, n.name)
			if n.name == "logical" {
				want := []string{logTime, updateRequest, updateLink}
				for _, s := range summaries {
					want = append(want, s.uri)
				}
				contract.WantEqual(t, "URIs", sorted(uris), sorted(want))
				return
			}
			contract.WantEqual(t, "first URI", uris[0], n.main())
			first := contract.Decode[page](t, c.get(t, n.name, n.main())).Members[0]
			contract.WantEqual(t, "item", c.member(t, n.name, fmt.Sprint("/api", first["@id"]), "id"), first["id"])
		})
	}
}

func TestElevenNamespacesCreateAndPatchAndTheOthersRefuse(t *testing.T) {
	f, c := start(t)
	writable := 0
	for _, n := range namespaces {
		if n.create != "" {
			writable++
		}
		t.Run(n.name, func(t *testing.T) {
			f.requests()
			if n.create == "" {
				for _, uri := range []string{n.main(), n.main() + "/1", n.main() + "/create"} {
					c.write(t, n.name, uri, `{"name":"x"}`).WantError(t, invalidParams)
				}
				f.wantNoRequests(t)
				return
			}
			path := strings.Replace(n.main(), "holidays", "holiday-requests", 1)
			id := fmt.Sprint("/", contract.Decode[object](t, c.put(t, n.name, n.main(), n.create))["id"])
			wantRequest(t, f.request(t), http.MethodPost, path, "application/json", n.create)
			c.put(t, n.name, n.main()+id, n.patch)
			wantRequest(t, f.request(t), http.MethodPatch, path+id, "application/merge-patch+json", n.patch)

			stored := contract.Decode[object](t, c.get(t, n.name, n.main()+id))
			for name, want := range contract.Decode[object](t, strings.TrimSuffix(n.create, "}")+","+n.patch[1:]) {
				contract.WantEqual(t, name, stored[name], want)
			}
		})
	}
	contract.WantEqual(t, "writable namespaces", writable, 11)
}

func wantRequest(t *testing.T, seen contract.Seen, method, uri, contentType, body string) {
	t.Helper()
	contract.WantEqual(t, "request",
		[]string{seen.Method, seen.URL.String(), seen.Header.Get("Content-Type")}, []string{method, uri, contentType})
	contract.WantJSON(t, seen.Body, body)
}

func TestBareMethodsMeanWorkTimes(t *testing.T) {
	f, c := start(t)
	contract.WantEqual(t, "list", c.uris(t, ""), c.uris(t, "work-times"))
	contract.WantJSON(t, c.get(t, "", "/api/work-times"), c.get(t, "work-times", "/api/work-times"))
	c.read(t, "", "/api/transactions").WantError(t, invalidParams)

	f.requests()
	const payload = `{"date":"2026-04-03","seconds":3600,"project":"/projects/1","description":"Support"}`
	c.put(t, "", "/api/work-times", payload)
	contract.WantEqual(t, "body", f.request(t).Body, payload)
}

func TestCreateSuffixAndMediaType(t *testing.T) {
	f, c := start(t)
	for _, uri := range []string{"/api/contractors/create", "/api/contractors/7/create"} {
		c.put(t, "suppliers", uri, `{"name":"Copy"}`)
		wantRequest(t, f.request(t), http.MethodPost, uri, "application/json", `{"name":"Copy"}`)
	}
	c.RPC(t, "resources/suppliers/write", object{
		"uri": "/api/contractors", "contentType": "application/ld+json", "contents": []object{{"text": `{"name":"Linked"}`}},
	}).Result(t)
	wantRequest(t, f.request(t), http.MethodPost, "/api/contractors", "application/ld+json", `{"name":"Linked"}`)
}

func TestAllowPrefixesReachOtherNamespacesForReadsOnly(t *testing.T) {
	f, c := start(t)
	contract.WantEqual[any](t, "name", c.member(t, "work-times", "/api/projects/2", "name"), "acme project 2")
	c.get(t, "transactions", "/api/contractors")

	f.requests()
	c.write(t, "transactions", "/api/contractors", `{"name":"x"}`).WantError(t, invalidParams)
	for _, uri := range []string{
		"", "/api", "/api/me", "/api/transactions", "/api/projects-archive", "/api/projectsx/1",
		"/api/projects/../transactions", "/api/projects/%2e%2e/transactions", "/api/projects/../../admin/tokens/ada",
		f.tap.URL + "/api/transactions",
	} {
		t.Run(uri, func(t *testing.T) { c.read(t, "work-times", uri).WantError(t, invalidParams) })
	}
	c.RPC(t, "resources/read", object{}).WantError(t, invalidParams)
	c.RPC(t, "resources/write", object{"uri": "/api/work-times"}).WantError(t, invalidParams)
	f.wantNoRequests(t)
}

func TestDefaultsAndThePlaceholder(t *testing.T) {
	f, c := start(t)
	day := func(offset string) []string { return []string{f.Query(t, `SELECT date('now', ?)`, offset+" days")} }
	for uri, want := range map[string]url.Values{
		"/api/work-times":                             {"date[after]": day("-30"), "date[before]": day("0")},
		"/api/work-times?date[after]=2020-01-01":      {"date[after]": {"2020-01-01"}, "date[before]": day("0")},
		"/api/work-times?date%5Bbefore%5D=2099-01-01": {"date[after]": day("-30"), "date[before]": {"2099-01-01"}},
		"/api/work-times/1":                           {},
		"/api/employees":                              {"itemsPerPage": {"200"}},
		"/api/employees?itemsPerPage=5":               {"itemsPerPage": {"5"}},
		"/api/vacations?page=2":                       {"page": {"2"}, "itemsPerPage": {"100"}},
		"/api/holidays?employee={current}":            {"page": {"1"}, "itemsPerPage": {"100"}, "employee": {"/api/employees/me"}},
		"/api/holidays?employee=%7Bcurrent%7D":        {"page": {"1"}, "itemsPerPage": {"100"}, "employee": {"/api/employees/me"}},
	} {
		c.get(t, strings.FieldsFunc(uri, func(r rune) bool { return r == '/' || r == '?' })[1], uri)
		contract.WantEqual(t, uri, f.request(t).URL.Query(), want)
	}
}

func TestResponsibilitiesFollowUpToTenLinks(t *testing.T) {
	f, c := start(t)
	const uri = "/api/responsibilities/1"
	const want = `{"@id":"/responsibilities/1","id":1,"title":"Responsibility 1",
		"employee":{"@id":"/employees/1","name":"Ada Okafor","title":"Designer"},
		"project":{"@id":"/projects/1","name":"acme project 1"},"costGroup":{"@id":"/cost-groups/2"%s}}`
	contract.WantJSON(t, c.get(t, "responsibilities", uri), fmt.Sprintf(want, `,"name":"Cost group 2"`))
	contract.WantJSON(t, c.as(f.token(t, employee)).get(t, "responsibilities", uri), fmt.Sprintf(want, ""))

	f.requests()
	list := c.get(t, "responsibilities", "/api/responsibilities")
	links := f.requests()[1:]
	contract.WantEqual(t, "links followed", len(links), 10)
	if slices.ContainsFunc(links, func(seen contract.Seen) bool { return strings.Contains(seen.URL.Path, "responsibilities") }) {
		t.Errorf("a link to the collection itself was followed: %v", links)
	}
	contract.WantJSON(t, contract.Encode(t, contract.Decode[page](t, list).Members[0]), fmt.Sprintf(want, `,"name":"Cost group 2"`))
}

func TestAnEmployeeAsksForLeaveButCannotApproveIt(t *testing.T) {
	f, admin := start(t)
	employee := admin.as(f.token(t, "ben"))
	asked := contract.Decode[object](t, employee.put(t, "holidays", "/api/holidays", `{"startDate":"2026-08-03","endDate":"2026-08-04","days":2}`))
	refusal := employee.write(t, "holidays", fmt.Sprint("/api/holidays/", asked["id"]), `{"status":"approved"}`).WantError(t, -32000)
	contract.WantJSON(t, string(refusal.Data), `{"status":403}`)
}
