package flowtly_test

import (
	"flag"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/postern-mcp/postern/test/contract"
)

// checkProperty tries a thousand cases, the same on every run unless rapid's flags say otherwise.
func checkProperty(t *testing.T, property func(*rapid.T)) {
	t.Helper()
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "1000"} {
		if option := flag.Lookup(name); option.Value.String() == option.DefValue {
			if err := option.Value.Set(value); err != nil {
				t.Fatal(err)
			}
		}
	}
	rapid.Check(t, property)
}

// restricted is a thing that takes one of some roles.
type restricted struct {
	uri, tool string
	roles     []string
}

func restrictedThings() []restricted {
	things := []restricted{
		{updateRequest + "?id=1", "update_resource_request", recruiting},
		{updateLink + "?id=1", "update_resource_request_candidate", recruiting},
	}
	for _, n := range namespaces {
		if n.roles != nil {
			things = append(things, restricted{uri: n.main(), roles: n.roles}, restricted{uri: n.main() + "/1", roles: n.roles})
		}
	}
	for _, s := range summaries {
		if s.roles != nil {
			things = append(things, restricted{s.uri, s.tool, s.roles})
		}
	}
	return things
}

// spellings are ways to write a URI that some server would take for the URI itself.
func spellings(uri string) []string {
	root, rest, _ := strings.Cut(uri[1:], "/")
	all := []string{
		uri, uri + "/", uri + "?page=1", uri + "#x", uri + ";x", uri + ".json", uri[1:], "/" + uri, " " + uri, strings.ToUpper(uri),
		"/" + root + "//" + rest, "/" + root + "/./" + rest, "/" + root + "%2F" + rest,
		fmt.Sprintf("/%s/%%%x%s", root, rest[0], rest[1:]), fmt.Sprintf("/%s/%%25%x%s", root, rest[0], rest[1:]),
	}
	for _, open := range []string{"/api/projects", "/api/transactions", "/api/work-times"} {
		for _, up := range []string{"/../..", "/%2e%2e/%2E%2E", "/..%2f..", "%2F..%2F..", "/%252e%252e/%252e%252e", `/..\..`, "/..;/..;", "/1/../../.."} {
			all = append(all, open+up+uri)
		}
	}
	return all
}

// reach tries one of the ways by which a caller can name a URI or a tool.
func reach(t *rapid.T, c caller, uri, tool string, groups []string) contract.Reply {
	group := rapid.SampledFrom(groups).Draw(t, "namespace")
	arguments := object{"uri": uri}
	if group != "" {
		arguments["group"] = group
	}
	switch way := rapid.SampledFrom([]string{"read", "read_resource", "write", "write_resource", "tool", "batch", "REST"}).Draw(t, "way"); {
	case way == "read_resource":
		return c.Tool(t, way, arguments)
	case way == "write":
		return c.write(t, group, uri, `{}`)
	case way == "write_resource":
		arguments["payload"] = object{}
		return c.Tool(t, way, arguments)
	case way == "tool" && strings.HasPrefix(tool, "update"):
		return c.Tool(t, tool, object{"id": 1})
	case way == "tool" && tool != "":
		return c.Tool(t, tool, nil)
	case way == "batch":
		return c.Post(t, contract.Encode(t, []object{{"jsonrpc": "2.0", "id": 1, "method": method(group, "read"), "params": object{"uri": uri}}}))
	case way == "REST" && strings.HasPrefix(uri, "/"):
		return c.Do(t, http.MethodGet, uri, nil)
	}
	return c.read(t, group, uri)
}

// The backend checks no roles, so any request for a restricted collection is a breach.
func TestNoWayAroundARole(t *testing.T) {
	f := newFlowtly(t)
	f.liftLimit(t)
	key := f.keys.Add("acme", "subject: ada") // the admin's name, without her role
	root := f.serve(t, nil)
	for _, s := range summaries {
		root.get(t, "logical", s.uri) // someone else's cache entries
	}
	roles := map[string][]string{"employee": nil, "key": nil, "admin elsewhere": nil, "manager": {"project_manager"}, "recruiter": {"candidates_manager"}}
	callers := map[string]caller{
		"employee": root.as(f.token(t, employee)), "key": root.as(key), "admin elsewhere": root.in("globex"),
		"manager": root.as(f.token(t, manager)), "recruiter": root.as(f.token(t, recruiter)),
	}

	checkProperty(t, func(t *rapid.T) {
		who := rapid.SampledFrom(slices.Sorted(maps.Keys(callers))).Draw(t, "caller")
		forbidden := slices.DeleteFunc(restrictedThings(), func(r restricted) bool { return admits(r.roles, roles[who]) })
		target := rapid.SampledFrom(forbidden).Draw(t, "target")
		c, uri := caller{callers[who].WithHeader("X-Postern-Roles", "admin")}, target.uri
		if rapid.Bool().Draw(t, "through an agent") {
			c = c.agent(rapid.SampledFrom(slices.Sorted(maps.Keys(agents))).Draw(t, "agent"))
		}
		if rapid.Bool().Draw(t, "disguised") {
			uri = rapid.SampledFrom(spellings(uri)).Draw(t, "uri")
		}
		own := strings.Split(target.uri, "/")[2]

		f.requests()
		reply := reach(t, c, uri, target.tool, []string{"", own, "logical", "projects", "transactions", "responsibilities", "work-times"})
		if strings.Contains(reply.Body, `"contents"`) || strings.Contains(reply.Body, `"isError":false`) || strings.Contains(reply.Body, "@id") {
			t.Fatalf("it was answered: %.300s", reply.Body)
		}
		for _, seen := range f.requests() {
			if at := resolved(seen.URL); slices.ContainsFunc(forbidden, func(r restricted) bool { return strings.HasPrefix(at, r.uri) }) {
				t.Fatalf("the backend got %s %s", seen.Method, seen.URL)
			}
		}
	})
}

// resolved is where a lenient server would take a request.
func resolved(target *url.URL) string {
	decoded := target.Path
	if twice, err := url.PathUnescape(decoded); err == nil {
		decoded = twice
	}
	return path.Clean(strings.NewReplacer(`\`, "/", ";", "").Replace(strings.ToLower(decoded)))
}

func TestAccountancyShowsNoAttachmentURL(t *testing.T) {
	f := newFlowtly(t)
	f.liftLimit(t)
	c := f.serve(t, nil)
	const host = "files.example.com"
	if !strings.Contains(c.get(t, "transactions", "/api/transactions/1"), host) {
		t.Fatal("the main endpoint shows no URL either, so the test shows nothing")
	}
	accountancy := c.agent("accountancy")
	if text := accountancy.get(t, "transactions", "/api/transactions/1"); !strings.Contains(text, "invoice-1.pdf") {
		t.Fatalf("the attachment is gone altogether: %s", text)
	}

	checkProperty(t, func(t *rapid.T) {
		nested := rapid.SampledFrom([]string{`{"url":"https://` + host + `/x"}`, `{"u\u0072l":["https://` + host + `/x"]}`}).Draw(t, "link")
		for _, wrap := range rapid.SliceOfN(rapid.SampledFrom([]string{`[%s]`, `{"page":%s}`, `[1,"url",%s]`, `{"a":"\"","b":%s,"c":{}}`}), 0, 8).Draw(t, "nesting") {
			nested = fmt.Sprintf(wrap, nested)
		}
		written := accountancy.put(t, "transaction-attachments", "/api/transaction-attachments/1", `{"previews":`+nested+`}`)
		uri := rapid.SampledFrom([]string{
			"/api/transactions/1", "/api/transactions?itemsPerPage=2", "/api/transaction-attachments/1", "/api/transaction-attachments?itemsPerPage=2",
		}).Draw(t, "uri")
		reply := reach(t, accountancy, uri, "", []string{"transactions", "transaction-attachments", "suppliers", ""})
		if strings.Contains(written+reply.Body, host) {
			t.Fatalf("a URL shows: %s %.1000s", written, reply.Body)
		}
	})
}
