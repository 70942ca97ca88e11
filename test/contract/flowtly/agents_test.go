package flowtly_test

import (
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/postern-mcp/postern/test/contract"
)

// agents has each agent's roles, and a tool that is its daily work.
var agents = map[string]struct {
	roles []string
	tool  string
}{
	"employee":    {nil, "log_work_time"},
	"manager":     {[]string{"project_manager", "admin"}, "utilisation_summary"},
	"executive":   {[]string{"admin", "executive", "director", "vp", "c-level"}, "budgets_summary"},
	"hr":          {nil, "holidays_summary"},
	"accountancy": {nil, "transactions_summary"},
	"recruiter":   {recruiting, "open_roles"},
	"onboarding":  {nil, "onboarding_status"},
	"tech":        {nil, "request_key"},
}

func admits(required, held []string) bool {
	return required == nil || slices.ContainsFunc(held, func(role string) bool { return slices.Contains(required, role) })
}

func TestEachAgentIsAPromptAndAnEndpoint(t *testing.T) {
	_, c := start(t)
	contract.WantEqual(t, "prompts", c.names(t, "prompts"), slices.Sorted(maps.Keys(agents)))
	for name, agent := range agents {
		t.Run(name, func(t *testing.T) {
			prompt := contract.Decode[struct {
				Messages []struct{ Content struct{ Text string } }
			}](t, c.RPC(t, "prompts/get", object{"name": name}).Result(t)).Messages[0].Content.Text
			instructions := contract.Decode[struct{ Instructions string }](t, c.agent(name).RPC(t, "initialize", nil).Result(t)).Instructions
			if !strings.HasPrefix(instructions, "You ") || !strings.Contains(prompt, instructions) {
				t.Errorf("the prompt is %q, and the instructions %q", prompt, instructions)
			}
			if tools := c.agent(name).names(t, "tools"); !slices.Contains(tools, agent.tool) {
				t.Errorf("%s is not among %v", agent.tool, tools)
			}
		})
	}
}

func TestAnAgentOffersOnlyItsOwn(t *testing.T) {
	f, c := start(t)
	accountancy := c.agent("accountancy")
	contract.WantEqual(t, "tools", accountancy.names(t, "tools"), []string{"read_resource", "transactions_summary", "write_resource"})
	contract.WantEqual(t, "tools", c.agent("tech").names(t, "tools"), []string{"collect_key", "request_key"})
	contract.WantEqual(t, "summaries", accountancy.uris(t, "logical"), []string{"/logical/transactions/summary"})

	accountancy.Tool(t, "open_roles", nil).WantError(t, invalidParams)
	accountancy.read(t, "logical", weekSummary).WantError(t, invalidParams)
	accountancy.Tool(t, "read_resource", object{"uri": "/api/candidates"}).ErrorText(t)
	c.agent("nobody").ping(t).WantStatus(t, http.StatusNotFound)
	f.wantNoRequests(t)
}

func TestRolesPermissionsAndRightsAllCount(t *testing.T) {
	f, c := start(t)
	held := map[string][]string{employee: nil, manager: {"project_manager"}, recruiter: {"candidates_manager"}, director: {"director"}}
	// Each further role goes to a user of its own.
	for _, role := range []string{"executive", "vp", "c-level", "recruiter", "Admin"} {
		f.Query(t, `INSERT INTO members (login, instance, roles) VALUES (?1, 'acme', json_array(?1)) RETURNING login`, role)
		held[role] = []string{role}
	}
	for login, roles := range held {
		t.Run(login, func(t *testing.T) {
			c := c.as(f.token(t, login))
			var prompts []string
			for name, agent := range agents {
				if admits(agent.roles, roles) {
					prompts = append(prompts, name)
					c.agent(name).ping(t).Result(t)
				} else {
					c.agent(name).ping(t).WantStatus(t, http.StatusForbidden)
					c.RPC(t, "prompts/get", object{"name": name}).WantError(t, invalidParams)
				}
			}
			contract.WantEqual(t, "prompts", c.names(t, "prompts"), sorted(prompts))

			tools, listed := c.names(t, "tools"), c.uris(t, "logical")
			for _, s := range summaries {
				allowed := admits(s.roles, roles)
				contract.WantEqual(t, s.tool+" is listed", []bool{slices.Contains(tools, s.tool), slices.Contains(listed, s.uri)}, []bool{allowed, allowed})
			}
			for _, n := range namespaces {
				if admits(n.roles, roles) {
					c.get(t, n.name, n.main())
				} else {
					c.read(t, n.name, n.main()).WantError(t, invalidParams)
				}
			}
		})
	}
}

func TestWithoutAClusterTheTechAgentSaysSo(t *testing.T) {
	_, c := start(t)
	for tool, arguments := range map[string]object{"request_key": {"purpose": "ChatGPT"}, "collect_key": nil} {
		if text := c.agent("tech").Tool(t, tool, arguments).ErrorText(t); !strings.Contains(text, "cluster") {
			t.Errorf("%s says %s", tool, text)
		}
	}
}
