package catalog

import (
	"math/rand/v2"
	"net/url"
	"path"
	"regexp"
	"strings"
	"testing"

	"github.com/postern-mcp/postern/internal/rawjson"
)

const groups = `
placeholders: {me: /people/7}
resourceGroups:
- name: open
  allowPrefixes: [/]
  resources:
  - {uri: /projects, allowWrite: true}
  - {uri: /leave, allowWrite: true, writePath: /leave-requests}
- name: closed
  roles: [boss]
  resources:
  - {uri: /budgets}
  - {uri: /projects/rates}
  - {uri: /pay, path: /hr/salaries}
tools:
- {name: audit, roles: [boss], input: {properties: {id: {}}}, request: {path: '/audits/{id}'}}
`

func TestResolve(t *testing.T) {
	view := mustCompile(t, groups).View("")
	for _, c := range []struct {
		uri   string
		write bool
		want  string
	}{
		{"/projects/./7//", false, "/projects/7"}, {"/other/../projects?by={me}", false, "/projects?/people/7"}, {"/leave/3", true, "/leave-requests/3"},
		{"/projects-old", false, "/projects-old"}, {"/projects-old", true, "no such resource"}, {"/projects/rates", true, "cannot be written"},
		{"/budgets", false, "denied"}, {"/pay", false, "denied"}, {"/hr/salaries/1", false, "denied"}, {"/projects/RATES.json", false, "denied"}, {"/audits/1", false, "denied"},
		{"/projects%2F..%2Fbudgets", false, "escaped /"}, {"/%252e%252e/x", false, "escaped /"}, {"/..", false, "out of the root"}, {"//evil/projects", false, "one /"},
	} {
		var got string
		switch target, err := view.Resolve(view.Group("open"), c.uri, c.write, nil); {
		case err != nil:
			if got = err.Error(); strings.Contains(got, c.want) {
				continue
			}
		case !target.Policy.Gate.Admits(nil):
			got = "denied"
		case len(target.Query) > 0:
			got = target.Path.String() + "?" + target.Query[0].Value
		default:
			got = target.Path.String()
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", c.uri, got, c.want)
		}
	}
}

var (
	pathParameters = regexp.MustCompile(`;[^/]*`)
	restricted     = regexp.MustCompile(`^/(budgets|projects/rates|hr/salaries)([./]|$)|^/audits/[^/]+$`)
)

// checkNoWayIn reads an admitted URI as the most lenient of upstreams would.
func checkNoWayIn(t *testing.T, view *View, uri string) {
	for _, write := range []bool{false, true} {
		target, err := view.Resolve(view.Groups, uri, write, nil)
		if err != nil || !target.Policy.Gate.Admits(nil) {
			continue
		}
		seen := string(target.Path.AppendTo(nil))
		for range 2 {
			if seen, err = url.PathUnescape(seen); err != nil {
				t.Fatalf("%q is sent with a bad escape", uri)
			}
		}
		seen = path.Clean(pathParameters.ReplaceAllString(strings.ReplaceAll(strings.ToLower(seen), `\`, "/"), ""))
		if restricted.MatchString(seen) {
			t.Fatalf("%q reaches %s", uri, seen)
		}
	}
}

func TestNoURIReachesARestrictedPath(t *testing.T) {
	view, r := mustCompile(t, groups).View(""), rand.New(rand.NewPCG(1, 2))
	pieces := strings.Fields(`/ / / / .. . %2e %2E%2e %2f %5c \ ; ;x %3b %25 %20 ? .json projects rates Budgets budgets hr salaries pay audits 1 %62udgets`)
	for range 100_000 {
		uri := "/"
		for range r.IntN(8) {
			uri += pieces[r.IntN(len(pieces))]
		}
		checkNoWayIn(t, view, uri)
	}
}

func FuzzURI(f *testing.F) {
	view := mustCompile(f, groups).View("")
	for _, seed := range []string{"/projects/1/../rates?a=b", "/;x/budgets", "/hr;a/salaries", "/%2e%2e/budgets", "/audits/1"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, uri string) { checkNoWayIn(t, view, uri) })
}

func TestATemplateDoesNotLeadToAnExcludedResource(t *testing.T) {
	c := mustCompile(t, `upstreams: [{name: docs, url: 'http://docs', mcp: {exclude: ['docs://a/secret']}}]`)
	c, _ = c.WithFederated(c.Upstreams[0], Lists{Templates: []rawjson.Value{rawjson.Value(`{"uriTemplate":"docs://a/{+path}"}`)}})
	for _, path := range []string{"open", "secret", "secret ", "sec\tret", "%73ecret", "SECRET", "secret/", "secret?a", "secret#a", "x/../secret"} {
		if offered := c.View("").OfferOf("docs://a/"+path) != nil; offered != (path == "open") {
			t.Errorf("%q: offered is %t", path, offered)
		}
	}
}
