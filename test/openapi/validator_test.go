package openapi

import (
	"encoding/json"
	"errors"
	"io"
	"math/rand/v2"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi2"
	"github.com/getkin/kin-openapi/openapi2conv"
	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"

	"github.com/postern-mcp/postern/internal/importer"
	"github.com/postern-mcp/postern/test/contract"
)

func TestRequestsPassAnIndependentValidator(t *testing.T) {
	t.Run("warehouse", func(t *testing.T) { wantValidRequests(t, warehouse, 50) })
	t.Run("GitHub", func(t *testing.T) { wantValidRequests(t, gitHubDocument(t), 2) })
	for _, name := range []string{
		"2.0/json/petstore", "2.0/json/petstore-expanded", "3.0/json/petstore", "3.0/json/uspto", "3.0/json/form-data", "3.0/json/file-uploads",
		"3.0/json/parameters-common", "3.0/json/parameters-cookies", "3.0/json/parameters-extreme", "3.0/json/parameters-style", "3.0/json/polymorphism", "3.0/json/complex-nesting",
		"3.0/json/schema-validation", "3.0/json/schema-visibility",
		"3.1/json/petstore", "3.1/json/train-travel", "3.1/json/readme",
	} {
		t.Run(name, func(t *testing.T) { wantValidRequests(t, npmFile(t, "@readme/oas-examples/"+name+".json"), 5) })
	}
}

// loadOriginal reads a document with kin-openapi's own loader, which the converter does not use.
func loadOriginal(t *testing.T, file string) *openapi3.T {
	t.Helper()
	data, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	var swagger openapi2.T
	var original *openapi3.T
	if filepath.Ext(file) == ".json" && contract.Decode[struct{ Swagger string }](t, string(data)).Swagger != "" {
		if err = json.Unmarshal(data, &swagger); err == nil {
			dropResponses(&swagger)
			original, err = openapi2conv.ToV3(&swagger)
		}
		if err == nil {
			keepCommas(&swagger, original)
		}
	} else {
		original, err = openapi3.NewLoader().LoadFromData(data)
	}
	if err != nil {
		t.Fatal(err)
	}
	return original
}

// dropResponses spares openapi2conv a reply that is really a schema, as Gitea has.
func dropResponses(swagger *openapi2.T) {
	for _, item := range swagger.Paths {
		for _, operation := range item.Operations() {
			operation.Responses = nil
		}
	}
}

// keepCommas restores Swagger's default for lists in a query, which openapi2conv loses.
func keepCommas(swagger *openapi2.T, converted *openapi3.T) {
	for path, item := range swagger.Paths {
		for method, operation := range item.Operations() {
			for _, p := range operation.Parameters {
				if p.In == "query" && p.Type.Is("array") && p.CollectionFormat != "multi" {
					converted.Paths.Value(path).GetOperation(method).Parameters.GetByInAndName(p.In, p.Name).Explode = new(false)
				}
			}
		}
	}
}

// wantValidRequests calls every tool with seeded arguments, and holds each request to the original document.
func wantValidRequests(t *testing.T, document string, rounds int) {
	original := loadOriginal(t, document)
	api := startAPI(t, nil)
	g := serveDocument(t, document, "--methods=all", "--upstream", api.URL)
	// Only to learn which operation each tool stands for.
	converted, err := importer.Import(t.Context(), importer.Options{Document: document, Methods: []string{"all"}})
	if err != nil {
		t.Fatal(err)
	}
	valid, ambiguous, unreadable := 0, 0, 0
	for i, tool := range g.tools(t) {
		request := converted.API.Tools[i].Request
		item := original.Paths.Value(request.Path)
		route := &routers.Route{Spec: original, Path: request.Path, PathItem: item, Method: string(request.Method), Operation: item.GetOperation(string(request.Method))}
		for seed := range rounds {
			arguments := generator{rand.New(rand.NewPCG(uint64(seed), uint64(i))), tool.InputSchema}.object(tool.InputSchema, 0)
			reply := g.Tool(t, tool.Name, arguments)
			requests := api.take()
			if len(requests) != 1 {
				t.Errorf("%s %.300s: %s", tool.Name, contract.Encode(t, arguments), reply.Body)
				continue
			}
			switch err := validate(t, route, requests[0]); {
			case err == nil:
				valid++
			case errors.Is(err, openapi3.ErrOneOfConflict):
				// The document's alternatives overlap, so the arguments fit two. Postern leaves that to the API.
				ambiguous++
			case beyondTheValidator.MatchString(err.Error()):
				unreadable++
			default:
				t.Errorf("%s %.300s: %s %s: %.400v", tool.Name, contract.Encode(t, arguments), requests[0].Method, requests[0].RequestURI, err)
			}
		}
	}
	t.Logf("%d requests are valid, %d fit several alternatives of a oneOf, and the validator cannot read %d", valid, ambiguous, unreadable)
	if valid == 0 {
		t.Error("no request is valid")
	}
}

// kin-openapi reads no exploded list in a cookie, and takes GitHub's `has`, which is text or a list, for a list always.
var beyondTheValidator = regexp.MustCompile(`in cookie has an error: invalid serialization method|^parameter "has" in query`)

var pathVariable = regexp.MustCompile(`\\\{(.+?)\\\}`)

func validate(t *testing.T, route *routers.Route, got seen) error {
	template := regexp.QuoteMeta(route.Path)
	values := regexp.MustCompile("^" + pathVariable.ReplaceAllString(template, "([^/]+)") + "$").FindStringSubmatch(got.URL.EscapedPath())
	if values == nil || got.Method != route.Method {
		return errors.New("it is not a request for " + route.Method + " " + route.Path)
	}
	input := &openapi3filter.RequestValidationInput{
		Request: got.Request, Route: route, PathParams: map[string]string{},
		Options: &openapi3filter.Options{AuthenticationFunc: openapi3filter.NoopAuthenticationFunc, SkipSettingDefaults: true},
	}
	for i, variable := range pathVariable.FindAllStringSubmatch(template, -1) {
		var err error
		if input.PathParams[variable[1]], err = url.PathUnescape(values[i+1]); err != nil {
			return err
		}
	}
	if got.Body = io.NopCloser(strings.NewReader(got.body)); got.body == "" {
		got.Body = http.NoBody
	}
	return openapi3filter.ValidateRequest(t.Context(), input)
}
