package catalog

import (
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/yaml"

	"github.com/postern-mcp/postern/api/v1alpha1"
)

func compileYAML(t testing.TB, text string) (*Catalog, field.ErrorList) {
	t.Helper()
	spec := &v1alpha1.MCPGatewaySpec{}
	if !strings.Contains(text, "upstreams:") {
		text += "\nupstreams: [{name: api, url: 'http://api', query: [{name: key, value: k}], headers: [{name: X-Key, value: k}]}]"
	}
	if err := yaml.UnmarshalStrict([]byte(text), spec); err != nil {
		t.Fatal(err)
	}
	return Compile("shop", spec)
}

func mustCompile(t testing.TB, text string) *Catalog {
	t.Helper()
	c, errs := compileYAML(t, text)
	if errs != nil {
		t.Fatal(errs)
	}
	return c
}

func TestFaultsNameTheirFieldAndCause(t *testing.T) {
	const get, args = "request: {path: /}", "input: {properties: {id: {type: string}}}, "
	tool := func(members string) string { return "tools: [{name: t, " + members + "}]" }
	group := func(resource string) string { return "resourceGroups: [{name: g, resources: [{" + resource + "}]}]" }
	for _, c := range []struct{ spec, field, cause string }{
		{"server: {timeZone: Mars/Base}", "server.timeZone", "IANA"},
		{"server: {cors: {allowedOrigins: ['https://*.example.com']}}", "server.cors.allowedOrigins[0]", "scheme and a host"},
		{"server: {trustedProxies: [10.0.0.1]}", "server.trustedProxies[0]", "CIDR"},
		{"server: {healthPath: /mcp}", "server.healthPath", "MCP endpoint"},
		{"definitions: {jq: 'def f: g;'}", "definitions.jq", "g/0"},
		{"upstreams: [{name: a, url: 'http://u:hunter2@a'}]", "upstreams[0].url", "basicAuth"},
		{"upstreams: [{name: a, url: 'http://a', timeout: 0s}]", "upstreams[0].timeout", "above zero"},
		{"upstreams: [{name: a, url: 'http://a', headers: [{name: x_postern_roles, value: admin}]}]", "upstreams[0].headers[0].name", "Postern alone"},
		{tool("upstream: ap, " + get), "tools[0].upstream", `tool "t": no REST upstream is named "ap"; there are: api`},
		{tool(args + "request: {path: '/{di}'}"), "tools[0].request.path", `no argument "di"; there are: id`},
		{tool("request: {path: '/a?b=c'}"), "tools[0].request.path", "use parameters"},
		{tool("request: {path: /a/%2e%2e/b}"), "tools[0].request.path", ".. segment"},
		{tool("request: {path: /, body: {jq: '1'}}"), "tools[0].request.method", "no body"},
		{tool(args + "request: {path: /, parameters: [{name: q, jq: $args.di}]}"), "tools[0].request.parameters[0].jq", `no argument "di"`},
		{tool(args + "request: {path: /, parameters: [{name: q, argument: id, value: 1}]}"), "tools[0].request.parameters[0]", "at most one"},
		{tool(args + "request: {path: /, parameters: [{name: x-key, in: header, argument: id}]}"), "tools[0].request.parameters", "upstream's own settings"},
		{tool("input: {properties: {key: {}}}, " + get), "tools[0].request.parameters", `set by upstream "api"`},
		{tool("input: {properties: {a: {type: text}}}, " + get), "tools[0].input", `at "properties.a.type"`},
		{tool("input: {properties: {a: {$ref: 'file:///etc/hostname'}}}, " + get), "tools[0].input", "no URLLoader"},
		{tool("input: {required: [a]}, " + get), "tools[0].input.required", "not among the properties"},
		{tool("response: {jq: '.a |'}, " + get), "tools[0].response.jq", "unexpected EOF"},
		{tool("response: {fields: ['a[].b']}, " + get), "tools[0].response.fields", "items.id"},
		{tool("roles: [], " + get), "tools[0].roles", "leave the field out"},
		{tool("response: {omit: ['a, b']}, " + get), "tools[0].response.omit", "entry of its own"},
		{tool("audit: {arguments: [a]}, " + get), "tools[0].audit.arguments[0]", "no argument"},
		{tool("cache: {}, request: {method: POST, path: /}"), "tools[0].cache", "cannot be cached"},
		{tool("rest: {path: /a}, request: {method: POST, path: /}"), "tools[0].rest.method", "the tool writes"},
		{tool("resource: {group: g, uri: /a}, " + get), "tools[0].resource.group", "no resource group"},
		{tool("steps: [{name: a, needs: [a], " + get + "}]"), "tools[0].steps[0].needs", "needs itself"},
		{tool("steps: [{name: a, " + get + "}, {name: b, forEach: {jq: $steps.a}, " + get + "}]"), "tools[0].steps[1].needs", "must list a"},
		{"tools: [{name: a, " + args + get + ", rest: {path: '/a/{id}'}}, {name: b, input: {properties: {k: {}}}, " + get + ", rest: {path: '/a/{k}'}}]", "tools[1].rest", `taken by tool "a"`},
		{group("uri: '/a/{id}'"), "resourceGroups[0].resources[0].uri", "plain path"},
		{group("uri: /a, writeRoles: [x]"), "resourceGroups[0].resources[0].allowWrite", "mean nothing"},
		{group("uri: /a") + "\ntools: [{name: read_resource, " + get + "}]", "tools[0].name", "taken by resourceGroups"},
		{"agents: [{name: a, instructions: i, resourceGroups: [g]}]", "agents[0].resourceGroups[0]", "no resource group"},
	} {
		_, errs := compileYAML(t, c.spec)
		if len(errs) != 1 || errs[0].Field != "spec."+c.field || !strings.Contains(errs[0].Error(), c.cause) || strings.Contains(errs[0].Error(), "hunter2") {
			t.Errorf("%s\n got %v\nwant %s: %s", c.spec, errs, c.field, c.cause)
		}
	}
}

func TestAddingLeavesTheOriginalAlone(t *testing.T) {
	base := mustCompile(t, "tools: [{name: a, request: {path: /}}]")
	tools := []v1alpha1.Tool{{Name: "a", Request: &v1alpha1.Request{Path: "/"}}, {Name: "b", Request: &v1alpha1.Request{Path: "/"}}}
	if _, errs := base.WithTools(tools, field.NewPath("set")); len(errs) != 1 || errs[0].Field != "set[0].name" {
		t.Errorf("got %v", errs)
	}
	merged, skipped := base.WithDiscovered(tools)
	if len(merged.Tools) != 2 || len(skipped) != 1 || skipped[0].Name != "a" || base.View("").Tool([]byte("b")) != nil {
		t.Errorf("merged %d tools, skipped %v", len(merged.Tools), skipped)
	}
}

func TestWarnings(t *testing.T) {
	c := mustCompile(t, `rateLimit: {requestsPerMinute: 2}
tools: [{name: t, request: {path: /}, input: {properties: {a: {pattern: '(?=a)'}, b: {pattern: '^\u00e9'}}}}]
agents: [{name: a, instructions: i, tools: [typo]}]`)
	warnings := c.Warnings()
	if len(warnings) != 3 {
		t.Fatalf("got %q", warnings)
	}
	for i, want := range []string{"not enforced", "matches no tool", "cannot connect"} {
		if !strings.Contains(warnings[i], want) {
			t.Errorf("got %q, want %q", warnings[i], want)
		}
	}
}

func TestPublicPaths(t *testing.T) {
	c := mustCompile(t, `server: {healthPath: /health}
tools:
- {name: a, request: {path: /}, rest: {path: /v1/a}}
- {name: b, request: {path: /}, input: {properties: {id: {}}}, rest: {path: '/v1/a/{id}/b'}}
- {name: c, request: {path: /}, rest: {path: /v1/ab}}`)
	if got := c.PublicPaths(); !slices.Equal(got, []string{"/health", "/mcp", "/v1/a", "/v1/ab"}) {
		t.Errorf("got %q", got)
	}
}

func TestQueriesAreTypedByTheSchema(t *testing.T) {
	in := mustCompile(t, `tools: [{name: t, request: {path: /}, input: {$defs: {count: {type: integer}}, properties: {
  size: {$ref: '#/$defs/count'}, text: {type: string}, ids: {type: array, items: {type: number}},
  date: {type: object, properties: {days: {type: integer}, after: {type: string}}}}}}]`).Tools[0].Input
	query, _ := ParseQuery("size=5&text=5;6&ids[]=1.50&date[after]=2026&date[days]=7")
	args, err := in.Bind(append(in.AppendQuery([]byte{'{'}, query), '}'))
	if want := `{"date":{"after":"2026","days":7},"ids":[1.50],"size":5,"text":"5;6"}`; err != nil || string(args.JSON()) != want {
		t.Errorf("got %s, %v", args.JSON(), err)
	}
}

func TestMatches(t *testing.T) {
	for pair, want := range map[[2]string]bool{
		{"a*", "a/b"}: true, {"*b*c", "abbc"}: true, {"a*a", "a"}: false, {"*", ""}: true, {"a", "ab"}: false, {"a*b*b", "ab"}: false,
	} {
		if matches(pair[0], pair[1]) != want {
			t.Errorf("%q: want %t", pair, want)
		}
	}
}
