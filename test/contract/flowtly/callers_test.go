package flowtly_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/postern-mcp/postern/test/contract"
)

func (c caller) member(t *testing.T, namespace, uri, name string) any {
	t.Helper()
	return contract.Decode[object](t, c.get(t, namespace, uri))[name]
}

func (c caller) ping(t *testing.T) contract.Reply {
	t.Helper()
	return c.RPC(t, "ping", nil)
}

func TestTheAPIVerifiesItsTokensAndGetsThemBack(t *testing.T) {
	f, c := start(t)
	ben := c.as(f.token(t, employee))
	contract.WantEqual[any](t, "login", ben.member(t, "employees", "/api/employees/me", "login"), employee)
	contract.WantEqual(t, "Authorization", f.request(t).Header["Authorization"], []string{"Bearer " + ben.Token})

	for _, token := range []string{"", "flw_unknown", "pst_unknown", contract.GatewayToken} {
		c.as(token).WithHeader("X-Postern-Account", "acme").RPC(t, "ping", nil).WantStatus(t, http.StatusUnauthorized)
	}
}

func TestInstancePicksTheWorkspace(t *testing.T) {
	f, c := start(t)
	contract.WantEqual[any](t, "name", c.in("globex").member(t, "organization", "/api/organization/1001", "name"), "Globex")
	contract.WantEqual(t, "instance", f.request(t).Header.Get("Instance"), "globex")
	c.in("acme").read(t, "organization", "/api/organization/1001").WantError(t, upstreamError)

	// Ada is an admin of acme only, and Ben is no member of globex.
	c.in("acme").get(t, "budgets", "/api/budgets")
	c.in("globex").read(t, "budgets", "/api/budgets").WantError(t, invalidParams)
	ben := c.as(f.token(t, employee))
	ben.ping(t).Result(t)
	ben.in("globex").ping(t).WantStatus(t, http.StatusUnauthorized)
}

func TestPosternKeysWorkBesideTokens(t *testing.T) {
	f := newFlowtly(t)
	key := f.keys.Add("acme", "subject: cleo, roles: [project_manager]")
	c := f.serve(t, nil).as(key).in("globex")

	contract.WantEqual[any](t, "id", c.member(t, "employees", "/api/employees/me", "@id"), "/employees/3")
	header := f.request(t).Header
	for name, want := range map[string]string{
		"Authorization": "Bearer " + contract.GatewayToken, "Instance": "",
		"X-Postern-Account": "acme", "X-Postern-Subject": manager, "X-Postern-Roles": "project_manager",
	} {
		contract.WantEqual(t, name, header.Get(name), want)
	}
	c.get(t, "budgets", "/api/budgets")
	c.read(t, "candidates", "/api/candidates").WantError(t, invalidParams)
}

func TestTheFallbackTokenServesOnlyLoopback(t *testing.T) {
	f := newFlowtly(t)
	env := []string{"FLOWTLY_API_KEY=" + f.token(t, employee)}
	c := f.serve(t, env).as("")
	contract.WantEqual[any](t, "login", c.member(t, "employees", "/api/employees/me", "login"), employee)
	c.as("flw_wrong").ping(t).WantStatus(t, http.StatusUnauthorized)
	caller{c.WithHeader("Authorization", "Basic d3Jvbmc=")}.ping(t).WantStatus(t, http.StatusUnauthorized)
	if reply := (caller{c.WithHeader("Host", "mcp.example.com")}).ping(t); reply.Status != http.StatusUnauthorized && reply.Status != http.StatusForbidden {
		t.Errorf("another Host gets %d", reply.Status)
	}

	exposed := f.serve(t, env, "--listen=:0").as("")
	exposed.Server = "http://127.0.0.1" + exposed.Server[strings.LastIndex(exposed.Server, ":"):]
	exposed.ping(t).WantStatus(t, http.StatusUnauthorized)

	f.edit(t, "{env: FLOWTLY_API_KEY}", "{env: FLOWTLY_API_KEY, anyCaller: true}")
	anyone := caller{f.serve(t, env).WithHeader("Host", "mcp.example.com")}
	anyone.as("").ping(t).Result(t)
	anyone.as("flw_wrong").ping(t).WantStatus(t, http.StatusUnauthorized)
}
