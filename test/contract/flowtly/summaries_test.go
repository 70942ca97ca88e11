package flowtly_test

import (
	"database/sql"
	"database/sql/driver"
	"math/big"
	"net/http"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"modernc.org/sqlite"

	"github.com/postern-mcp/postern/test/contract"
)

const (
	logTime       = "/logical/work-times/log"
	updateRequest = "/logical/recruiting/resource-requests/update"
	updateLink    = "/logical/recruiting/resource-request-candidates/update"
)

// summary is checked against testdata/<tool>.sql.
type summary struct {
	tool, uri string
	roles     []string
}

var summaries = []summary{
	{"work_times_summary", weekSummary, nil},
	{"employees_summary", "/logical/employees/summary", nil},
	{"projects_summary", "/logical/projects/summary", nil},
	{"utilisation_summary", "/logical/employee-work-times/summary", leadership},
	{"project_rates_summary", "/logical/project-rates/summary", leadership},
	{"transactions_summary", "/logical/transactions/summary", nil},
	{"project_profitability", "/logical/project-profitability/summary", leadership},
	{"budget_groups_summary", "/logical/budget-groups/summary", leadership},
	{"budgets_summary", "/logical/budgets/summary", leadership},
	{"onboarding_status", "/logical/company-onboarding/status", nil},
	{"open_roles", "/logical/recruiting/open-roles", recruiting},
	{"candidates_by_stage", "/logical/recruiting/candidates", recruiting},
	{"holidays_summary", "/logical/holidays", nil},
}

// ratio(a, b) divides integers and rounds to two places exactly, as SQLite's floats cannot.
func init() {
	sqlite.MustRegisterDeterministicScalarFunction("ratio", 2, func(_ *sqlite.FunctionContext, args []driver.Value) (driver.Value, error) {
		a, _ := args[0].(int64)
		b, _ := args[1].(int64)
		if b == 0 {
			return nil, nil
		}
		return strconv.ParseFloat(big.NewRat(a, b).FloatString(2), 64)
	})
}

// want computes a summary by SQL. An empty date takes the summary's default.
func (f *flowtly) want(t *testing.T, tool, tenant, after, before string) string {
	t.Helper()
	date := func(name, day string) sql.NamedArg {
		return sql.Named(name, sql.NullString{String: day, Valid: day != ""})
	}
	return f.Query(t, contract.ReadFile(t, filepath.Join("testdata", tool+".sql")),
		sql.Named("tenant", tenant), date("after", after), date("before", before))
}

func inAnyOrder(t *testing.T) cmp.Option {
	return cmpopts.SortSlices(func(a, b any) bool { return identity(t, a) < identity(t, b) })
}

// identity tells the entries of a list apart by their members that are no lists.
func identity(t *testing.T, entry any) string {
	members, ok := entry.(object)
	if !ok {
		return contract.Encode(t, entry)
	}
	flat := object{}
	for name, member := range members {
		if _, isList := member.([]any); !isList {
			flat[name] = member
		}
	}
	return contract.Encode(t, flat)
}

func TestEverySummaryEqualsSQL(t *testing.T) {
	f, c := start(t)
	for tenant, c := range map[string]caller{"acme": c, "globex": c.as(f.token(t, globexAdmin))} {
		for _, s := range summaries {
			t.Run(tenant+"/"+s.tool, func(t *testing.T) {
				f.requests()
				want := f.want(t, s.tool, tenant, "", "")
				contract.WantJSON(t, c.get(t, "logical", s.uri), want, inAnyOrder(t))
				if !slices.ContainsFunc(f.requests(), func(seen contract.Seen) bool { return seen.URL.Query().Has("id[gt]") }) {
					t.Error("the data fits on one page")
				}
				contract.WantJSON(t, c.Tool(t, s.tool, nil).Text(t), want, inAnyOrder(t))
			})
		}
	}
}

func TestSummariesOfAGivenPeriod(t *testing.T) {
	f, c := start(t)
	daysAgo := func(days string) string { return f.Query(t, `SELECT date('now', ?)`, "-"+days+" days") }
	for _, s := range []summary{summaries[0], summaries[3], summaries[5], summaries[6]} {
		for _, period := range [][2]string{{daysAgo("40"), daysAgo("9")}, {daysAgo("3"), daysAgo("3")}, {"2001-01-01", "2001-03-03"}} {
			t.Run(s.tool+"/"+period[0], func(t *testing.T) {
				want := f.want(t, s.tool, "acme", period[0], period[1])
				contract.WantJSON(t, c.get(t, "logical", s.uri+"?date[after]="+period[0]+"&date[before]="+period[1]), want, inAnyOrder(t))
				contract.WantJSON(t, c.Tool(t, s.tool, object{"date": object{"after": period[0], "before": period[1]}}).Text(t), want, inAnyOrder(t))
			})
		}
	}
	contract.WantJSON(t, c.get(t, "logical", "/logical/holidays?day="+daysAgo("10")),
		f.want(t, "holidays_summary", "acme", daysAgo("10"), ""), inAnyOrder(t))
	for _, period := range []string{"date[after]=yesterday", "date[after]=2026-02-30", "date[after]=2026-02-02&date[before]=2026-02-01"} {
		c.read(t, "logical", weekSummary+"?"+period).WantError(t, invalidParams)
	}
	contract.WantJSON(t, c.get(t, "logical", weekSummary+"?date[before]="+daysAgo("20")),
		f.want(t, summaries[0].tool, "acme", daysAgo("27"), daysAgo("20")), inAnyOrder(t))
}

func TestSummariesOfAnEmptyOrganisation(t *testing.T) {
	f := newFlowtly(t)
	f.keys.AddAccount("newcomer", "")
	key := f.keys.Add("newcomer", "roles: [admin]")
	c := f.serve(t, nil).as(key)
	for _, s := range summaries {
		t.Run(s.tool, func(t *testing.T) {
			contract.WantJSON(t, c.get(t, "logical", s.uri), f.want(t, s.tool, "newcomer", "", ""), inAnyOrder(t))
		})
	}
}

func TestMoneyIsExactToTheCent(t *testing.T) {
	_, c := start(t)
	const bankFees = `{"category":"bank fees","total":0.3}` // 0.1 and 0.2
	if text := c.get(t, "logical", "/logical/transactions/summary"); !strings.Contains(text, bankFees) {
		t.Errorf("want %s in %s", bankFees, text)
	}
}

func TestWriteHelpers(t *testing.T) {
	f, c := start(t)
	const mergePatch = "application/merge-patch+json"
	for _, helper := range []struct{ tool, uri, payload, method, path, contentType string }{
		{"log_work_time", logTime, `{"date":"2026-04-03","seconds":3600,"project":"/projects/1","description":"Support"}`,
			http.MethodPost, "/api/work-times", "application/json"},
		{"update_resource_request", updateRequest + "?id=2", `{"status":"filled","project":null}`,
			http.MethodPatch, "/api/resource-requests/2", mergePatch},
		{"update_resource_request_candidate", updateLink + "?id=2", `{"stage":"offer"}`,
			http.MethodPatch, "/api/resource-request-candidates/2", mergePatch},
	} {
		t.Run(helper.tool, func(t *testing.T) {
			c.put(t, "logical", helper.uri, helper.payload)
			wantRequest(t, f.request(t), helper.method, helper.path, helper.contentType, helper.payload)

			arguments := contract.Decode[object](t, helper.payload)
			if helper.method == http.MethodPatch {
				arguments["id"] = 2
			}
			c.Tool(t, helper.tool, arguments).Text(t)
			wantRequest(t, f.request(t), helper.method, helper.path, helper.contentType, helper.payload)

			c.read(t, "logical", helper.uri).WantError(t, invalidParams)
			f.wantNoRequests(t)
		})
	}
	c.write(t, "logical", updateRequest, `{"status":"filled"}`).WantError(t, invalidParams)
}

func TestABrokenPageChainIsAnErrorAndNeverAShortTotal(t *testing.T) {
	f, c := start(t)
	elsewhere := contract.NewTap(t, f.URL)
	for name, next := range map[string]string{"cycle": "/api/projects", "another host": elsewhere.URL + "/api/projects?page=2"} {
		t.Run(name, func(t *testing.T) {
			f.intercept("/api/projects", func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
				w.Header().Set("Content-Type", "application/ld+json")
				_, _ = w.Write([]byte(`{"hydra:member":[{"active":true}],"hydra:view":{"hydra:next":"` + next + `"}}`))
			})
			c.Tool(t, "projects_summary", nil).ErrorText(t)
		})
	}
	contract.WantEqual(t, "requests to the other host", len(elsewhere.Take()), 0)
	f.tap.Intercept(nil)
	contract.WantJSON(t, c.Tool(t, "projects_summary", nil).Text(t), f.want(t, "projects_summary", "acme", "", ""), inAnyOrder(t))
}
