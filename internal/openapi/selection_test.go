package openapi

import (
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
	"sigs.k8s.io/yaml"

	"github.com/postern-mcp/postern/api/v1alpha1"
)

const bins = v30 + `paths:
  /bins:
    get: {operationId: bins.list/all, tags: [Stock]}
    post: {operationId: bins/create, tags: [Stock], requestBody: {content: {application/json: {schema: {type: array}}}}}
  /bins/{code}:
    get: {}
    put:
      operationId: putBin
      parameters: [{name: force, in: query}, {name: tenant, in: query, required: true}]
      requestBody: {content: {application/json: {schema: {properties: {size: {}, owner: {}}}}}}
  /invoices: {get: {operationId: listInvoices, tags: [billing]}}`

func withSource(t *testing.T, source string) *v1alpha1.Upstream {
	t.Helper()
	upstream := allMethods()
	upstream.OpenAPI = &v1alpha1.OpenAPISource{}
	if err := yaml.UnmarshalStrict([]byte(source), upstream.OpenAPI); err != nil {
		t.Fatal(err)
	}
	return upstream
}

func TestFilters(t *testing.T) {
	for source, want := range map[string]string{
		`{}`:                                    "bins_list_all get_bins_by_code listInvoices",
		`{methods: [POST, PUT]}`:                "bins_create putBin",
		`{tags: [stock], methods: [GET, POST]}`: "bins_list_all bins_create",
		`{include: ["bins_*", "*Invoices"]}`:    "bins_list_all listInvoices",
		`{include: ["*"], exclude: ["*/all"]}`:  "get_bins_by_code listInvoices",
		`{prefix: wh_, include: ["list*"]}`:     "wh_listInvoices",
	} {
		api, _ := convertWith(t, siteOf(bins), withSource(t, source))
		wantEqual(t, strings.Join(namesOf(api), " "), want)
		wantEqual(t, api.Unselected+len(api.Tools), api.Operations)
	}
}

func TestOverrides(t *testing.T) {
	api, _ := convertWith(t, siteOf(bins), withSource(t, `{methods: [POST, PUT], roles: [staff], prefix: wh_, overrides: [
  {name: bins/create, fixedArguments: {body: [1]}},
  {name: putBin, description: Resize., fields: [size], roles: [admin], hiddenArguments: [force], fixedArguments: {code: main, tenant: 7, owner: me}}]}`))
	wantValue(t, api.Tools, `
- {name: wh_bins_create, description: POST /bins, upstream: api, roles: [staff], input: {type: object, properties: {}},
   request: {method: POST, path: /bins, body: {contentType: application/json, jq: "[1]"}}}
- {name: wh_putBin, description: Resize., upstream: api, roles: [admin], response: {fields: [size]}, input: {type: object, properties: {size: {}}},
   request: {method: PUT, path: "/bins/{code}", body: {contentType: application/json},
     parameters: [{name: code, in: path, value: main}, {name: force, in: query, jq: "null"}, {name: tenant, in: query, value: 7}, {name: owner, in: body, value: me}]}}`)
}

func TestOverridesUnderTwoNamesBothFilter(t *testing.T) {
	api, _ := convertWith(t, siteOf(bins), withSource(t, `{include: ["bins_*"], overrides: [
  {name: bins.list/all, fields: [size, owner], omit: [pin]}, {name: bins_list_all, omit: [email]}]}`))
	wantValue(t, onlyTool(t, api).Response, `{fields: [size, owner], omit: [email, pin]}`)
}

func TestAMistakenOverrideNeverLeavesItsToolUnguarded(t *testing.T) {
	_, err := siteOf(bins).convert(withSource(t, `{overrides: [{name: listInvoice, roles: [admin]}]}`))
	wantError(t, err, `the override "listInvoice" names no operation`)

	for override, reason := range map[string]string{
		`fixedArguments: {tennant: 7}`: `fixes "tennant", which is not one of its arguments`,
		`hiddenArguments: [forc]`:      `hides "forc", which is not one of its arguments`,
		`hiddenArguments: [tenant]`:    `hides "tenant", which is required`,
	} {
		api, _ := convertWith(t, siteOf(bins), withSource(t, `{methods: [PUT], overrides: [{name: putBin, `+override+`}]}`))
		wantError(t, api.NothingToServe(), reason)
	}
}

func TestNamesAreValidDistinctAndStable(t *testing.T) {
	long := strings.Repeat("x", 89)
	ids := rapid.OneOf(rapid.SampledFrom([]string{"", long + "a", long + "b", "a/b", "a.b", "a_b", "get_p0", "名前"}), rapid.String())
	rapid.Check(t, func(t *rapid.T) {
		paths := object{}
		for i, id := range rapid.SliceOfN(ids, 1, 12).Draw(t, "ids") {
			paths[fmt.Sprint("/p", i)] = object{"get": object{"operationId": id}, "put": object{"operationId": id}}
		}
		document, _ := json.Marshal(object{"openapi": "3.0.0", "paths": paths})
		upstream := allMethods()
		upstream.OpenAPI.Prefix = rapid.StringMatching(`[a-z_]{0,24}`).Draw(t, "prefix")
		upstream.OpenAPI.MaxNameLength = rapid.Int32Range(32, 64).Draw(t, "cap")
		all, _ := convertWith(t, siteOf(string(document)), upstream) // which refuses two tools of one name
		wantEqual(t, len(all.Tools), 2*len(paths))
		valid := regexp.MustCompile(fmt.Sprintf(`^[A-Za-z0-9_-]{1,%d}$`, upstream.OpenAPI.MaxNameLength))
		for _, name := range namesOf(all) {
			if !valid.MatchString(name) || !strings.HasPrefix(name, upstream.OpenAPI.Prefix) {
				t.Errorf("a tool is named %q", name)
			}
		}
		upstream.OpenAPI.Methods = []v1alpha1.Method{"PUT"}
		some, _ := convertWith(t, siteOf(string(document)), upstream)
		wantEqual(t, some.Tools, slices.DeleteFunc(all.Tools, func(tool v1alpha1.Tool) bool { return tool.Request.Method != http.MethodPut }))
	})
}
