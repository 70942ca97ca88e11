package openapi

import (
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"net/url"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/postern-mcp/postern/api/v1alpha1"
	"github.com/postern-mcp/postern/internal/catalog"
	_ "github.com/postern-mcp/postern/test/testenv/seeded"
)

const (
	location = "https://docs.test/specs/v1/api.yaml"
	v2       = "swagger: '2.0'\n"
	v30      = "openapi: 3.0.3\n"
	v31      = "openapi: 3.1.0\n"
)

// tester is what tests and property tests share.
type tester interface {
	Helper()
	Errorf(format string, args ...any)
	Fatalf(format string, args ...any)
}

// site is files by URL. It notes which are asked for.
type site struct {
	files map[string]string
	asked []string
}

func (s *site) convert(upstream *v1alpha1.Upstream) (*API, error) {
	root, _ := url.Parse(location)
	return Convert(context.Background(), root, func(_ context.Context, u *url.URL) ([]byte, error) {
		s.asked = append(s.asked, u.String())
		if content, ok := s.files[u.String()]; ok {
			return []byte(content), nil
		}
		return nil, fs.ErrNotExist
	}, upstream)
}

func siteOf(document string) *site { return &site{files: map[string]string{location: document}} }

func allMethods() *v1alpha1.Upstream {
	return &v1alpha1.Upstream{Name: "api", URL: "https://api.test", OpenAPI: &v1alpha1.OpenAPISource{Methods: Methods()}}
}

// convertWith also holds every tool to the compiler, which checks its schema and resolves each $ref.
func convertWith(t tester, s *site, upstream *v1alpha1.Upstream) (*API, *catalog.Catalog) {
	t.Helper()
	api, err := s.convert(upstream)
	if err != nil {
		t.Fatalf("%v", err)
	}
	compiled, errs := catalog.Compile("test", &v1alpha1.MCPGatewaySpec{Upstreams: []v1alpha1.Upstream{*upstream}})
	if len(errs) == 0 {
		compiled, errs = compiled.WithTools(api.Tools, field.NewPath("tools"))
	}
	if len(errs) > 0 {
		t.Fatalf("%v", errs)
	}
	return api, compiled
}

func convert(t tester, document string) *API {
	t.Helper()
	api, _ := convertWith(t, siteOf(document), allMethods())
	return api
}

func onlyTool(t tester, api *API) v1alpha1.Tool {
	t.Helper()
	if len(api.Tools) != 1 || len(api.Skipped) > 0 {
		t.Fatalf("got %d tools and skipped %v, want one tool", len(api.Tools), api.Skipped)
	}
	return api.Tools[0]
}

func namesOf(api *API) []string {
	var names []string
	for _, tool := range api.Tools {
		names = append(names, tool.Name)
	}
	return names
}

func wantEqual[T any](t tester, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

// wantValue compares a value, as JSON, with YAML text. Numbers are compared digit by digit.
func wantValue(t tester, got any, want string) {
	t.Helper()
	gotJSON, err := json.Marshal(got)
	if err != nil {
		t.Fatalf("%v", err)
	}
	wantJSON, err := yamlToJSON([]byte(want))
	if err != nil {
		t.Fatalf("%v", err)
	}
	decode := func(data []byte) (value any) {
		decoder := json.NewDecoder(strings.NewReader(string(data)))
		decoder.UseNumber()
		_ = decoder.Decode(&value) // both were just written
		return value
	}
	wantEqual(t, decode(gotJSON), decode(wantJSON))
}

func wantError(t tester, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Errorf("got error %v, want one with %q", err, part)
	}
}

func TestAnOperationThatCannotBeConvertedIsNamedAndTheRestWork(t *testing.T) {
	for reason, item := range map[string]string{
		`$ref "#/components/schemas/Gone" cannot be resolved`: `{post: {requestBody: {content: {application/json: {schema: {$ref: '#/components/schemas/Gone'}}}}}}`,
		"leads only to more $refs":                            `{get: {parameters: [{$ref: '#/paths/~1bad/get/parameters/0'}]}}`,
		"the method TRACE is not supported":                   `{trace: {}}`,
		"the method COPY is not supported":                    `{additionalOperations: {COPY: {}}}`,
		"a parameter has no name":                             `{get: {parameters: [{in: query}]}}`,
		`parameter "q" is in "nowhere"`:                       `{get: {parameters: [{name: q, in: nowhere}]}}`,
		"required must be true or false":                      `{get: {parameters: [{name: q, in: query, required: maybe}]}}`,
		"the operation is empty":                              `{get: }`,
		"a server of its own, https://uploads.test":           `{post: {servers: [{url: 'https://uploads.test'}]}}`,
		"which a GET request cannot have":                     `{get: {requestBody: {required: true, content: {text/plain: {}}}}}`,
	} {
		t.Run(reason, func(t *testing.T) {
			api := convert(t, v30+"paths: {/good: {get: {}}, /bad: "+item+"}")
			wantEqual(t, namesOf(api), []string{"get_good"})
			if len(api.Skipped) != 1 || !strings.Contains(api.Skipped[0].Reason, reason) || !strings.Contains(api.Skipped[0].Reason, " /bad: ") {
				t.Errorf("skipped %v", api.Skipped)
			}
		})
	}
}

func TestFaultsInRepliesAndExamplesDoNotMatter(t *testing.T) {
	tool := onlyTool(t, convert(t, v30+`paths: {/a: {get: {
  parameters: [{name: q, in: query, examples: {one: {$ref: 'https://elsewhere.test/x'}}}],
  responses: {200: {$ref: '#/nothing'}}}}}`))
	if tool.Output != nil {
		t.Errorf("an output schema is published: %s", tool.Output.Raw)
	}
}

func TestBaseURL(t *testing.T) {
	for _, c := range []struct{ document, want string }{
		{v30 + "servers: [{url: 'https://api.test/v3/'}, {url: 'https://other.test'}]", "https://api.test/v3"},
		{v30 + "servers: [{url: 'https://{zone}.test:{port}/{base}', variables: {zone: {default: eu}, port: {default: 8443}, base: {default: v2}}}]", "https://eu.test:8443/v2"},
		{v30 + "servers: [{url: 'https://{tenant}.test'}, {url: 'https://shared.test'}]", "https://shared.test"},
		{v30 + "servers: [{url: /api}]", "https://docs.test/api"},
		{v30 + "servers: [{url: ../live}]", "https://docs.test/specs/live"},
		{v30, "https://docs.test"},
		{v2 + "host: api.test\nbasePath: /v1\nschemes: [http, https]", "https://api.test/v1"},
		{v2 + "host: 'api.test:81'\nschemes: [http]", "http://api.test:81"},
		{v2 + "basePath: /api/v1", "https://docs.test/api/v1"},
	} {
		wantEqual(t, convert(t, c.document+"\npaths: {}").BaseURL.String(), c.want)
	}
}

func TestAnOperationsOwnServerBelowTheBaseExtendsItsPath(t *testing.T) {
	api := convert(t, v30+`servers: [{url: 'https://api.test/v1'}]
paths:
  /a: {servers: [{url: 'https://api.test/v1/beta/'}], get: {}}
  /b: {get: {servers: [{url: 'https://api.test/v1'}]}}
  /c: {get: {servers: [{url: 'https://api.test/v10'}]}}`)
	wantEqual(t, []string{api.Tools[0].Request.Path, api.Tools[1].Request.Path, api.Skipped[0].Name}, []string{"/beta/a", "/b", "get_c"})
}

func TestCredentialsAreNeverArguments(t *testing.T) {
	upstream := allMethods()
	upstream.Headers = []v1alpha1.NamedValue{{Name: "x-tenant", Value: "a"}}
	upstream.Query = []v1alpha1.NamedValue{{Name: "sig", Value: "b"}}
	var parameters string
	for _, p := range []string{"header x-api-key", "query token", "cookie session", "header X-Tenant", "query sig", "header Authorization",
		"header Host", "header Accept", "header Content-Type", "header Cookie", "header X-Postern-Roles", "header token"} {
		in, name, _ := strings.Cut(p, " ")
		parameters += fmt.Sprintf("{in: %s, name: %s, required: true},", in, name)
	}
	api, _ := convertWith(t, siteOf(v30+`paths: {/a: {get: {parameters: [`+parameters+`]}}}
components:
  securitySchemes:
    a: {type: apiKey, in: header, name: X-API-Key}
    b: {type: apiKey, in: query, name: token}
    c: {type: apiKey, in: cookie, name: session}
    d: {type: http, scheme: Bearer}
    e: {type: http, scheme: basic}`), upstream)
	wantValue(t, onlyTool(t, api).Request.Parameters, `[{name: token, in: header}]`)
	wantEqual(t, api.Credentials, []Credential{
		{"a", "a key in the header X-API-Key"},
		{"b", "a key in the query parameter token"},
		{"c", "a key in the cookie session"},
		{"d", "a bearer token in the header Authorization"},
		{"e", "a user name and password, by basic authentication"},
	})
}

func TestDescriptions(t *testing.T) {
	for operation, want := range map[string][2]string{
		`{summary: Get a bin, description: By its code.}`:    {"Get a bin", "Get a bin\n\nBy its code."},
		`{summary: Get a bin, description: Get a bin by id}`: {"Get a bin", "Get a bin by id"},
		`{deprecated: true}`: {"", "Deprecated. GET /a"},
		`{description: ` + strings.Repeat("é", 3000) + `}`: {"", strings.Repeat("é", 2046) + "…"},
	} {
		tool := onlyTool(t, convert(t, v30+"paths: {/a: {get: "+operation+"}}"))
		wantEqual(t, [2]string{tool.Title, tool.Description}, want)
	}
}
