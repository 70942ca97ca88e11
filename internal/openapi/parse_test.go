package openapi

import (
	"fmt"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

const cleanYAML = `openapi: 3.0.3
paths:
  /cafés:
    get:
      description: |
        One.
        Two.
      parameters:
        - {name: "n", in: query, schema: {type: string, enum: ["NO", "on"]}}
`

func TestAFileAsPeopleSaveItGivesTheSameTools(t *testing.T) {
	const cleanJSON = `{"paths": {"\/caf\u00e9s": {"get": {"description": "One.\nTwo.\n",
	"parameters": [{"schema": {"enum": ["\u004eO", "on"], "type": "string"}, "in": "query", "name": "n"}]}}}, "openapi": "3.0.3"}`
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(cleanJSON)
	want := convert(t, cleanYAML).Tools
	wantEqual(t, want[0].Name, "get_cafes")
	for name, document := range map[string]string{
		"JSON":               cleanJSON,
		"JSON with a BOM":    "\ufeff\n" + cleanJSON + "\r\n",
		"JSON in UTF-16":     utf16,
		"YAML with a BOM":    "\ufeff" + cleanYAML,
		"CRLF":               strings.ReplaceAll(cleanYAML, "\n", "\r\n"),
		"empty documents":    "# comment\n---\n---\n" + cleanYAML + "---\n# end\n",
		"unquoted":           strings.ReplaceAll(cleanYAML, `"`, ""),
		"a bare version":     strings.Replace(cleanYAML, "3.0.3", "3.0", 1),
		"other letter case":  strings.NewReplacer("get:", "GET:", "query", "Query", "string", "String").Replace(cleanYAML),
		"anchors and merges": "x-shared: &shared {in: query, name: other}\n" + strings.Replace(cleanYAML, "in: query", "<<: *shared", 1),
	} {
		t.Run(name, func(t *testing.T) { wantEqual(t, convert(t, document).Tools, want) })
	}
}

func TestAnUnusableDocumentIsRefusedWithItsCause(t *testing.T) {
	laughs := "a0: &a0 [x, x]\n"
	for i := range 40 {
		laughs += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
	}
	for _, c := range []struct{ document, cause string }{
		{"", "is empty"},
		{"# nothing\n---\n", "is empty"},
		{"<!DOCTYPE html><title>Swagger UI</title>", "HTML"},
		{"// generated\n{}", "starts with a comment"},
		{"just some text", "not an OpenAPI document"},
		{`{"name": "a package"}`, "not an OpenAPI document"},
		{`[1]`, "not an OpenAPI document"},
		{"swagger: '1.2'", `version "1.2" is not supported`},
		{"openapi: 4.0.0", `version "4.0.0" is not supported`},
		{v30 + "info: {title: A}", `no "paths"`},
		{"{\"openapi\": \"3.0.0\",\n\"paths\": {\"/a", "truncated: the JSON breaks off at line 2"},
		{v30 + "paths: {/a: {get: ", "truncated or not valid YAML"},
		{"{\n\"a\": 1,\n}", "line 2: not valid JSON"},
		{"{\"a\": \"caf\xe9\"}", "UTF-8"},
		{"{}\n{}", "more text follows"},
		{"{\"paths\": 1,\n\"paths\": 2}", `line 2: the key "paths" appears twice`},
		{v30 + "paths: {}\npaths: {}", `line 3: the key "paths" appears twice`},
		{cleanYAML + "---\n" + cleanYAML, "a second YAML document"},
		{strings.Repeat(`{"a":`, 1_000_000), "nested deeper than the limit"},
		{"a: " + strings.Repeat("[", 1_000_000), "nested deeper than the limit"},
		{"a: &a [*a]", "nested deeper than the limit"},
		{"a: &a {<<: *a}", "nested deeper than the limit"},
		{laughs, "aliases expand"},
	} {
		t.Run(c.cause, func(t *testing.T) {
			_, err := siteOf(c.document).convert(allMethods())
			wantError(t, err, c.cause)
		})
	}
}

type endless struct{}

func (endless) Read(p []byte) (int, error) { return len(p), nil }

func TestAnEndlessDocumentIsCutOff(t *testing.T) {
	_, err := ReadAll(endless{}, -1)
	wantError(t, err, "larger than the limit of 128 MiB")
}

func TestReferencesAreFollowedWithinTheFolder(t *testing.T) {
	s := siteOf(v30 + `paths: {/a: {$ref: 'paths/a.yaml'}}` + "\nx-shared: {'a/b c': [{type: integer}]}")
	s.files["https://docs.test/specs/v1/paths/a.yaml"] = `get: {parameters: [{$ref: '../common.json#/q'}, {$ref: '../common.json#/r'}]}`
	s.files["https://docs.test/specs/v1/common.json"] = `{
		"q": {"name": "q", "in": "query", "schema": {"$ref": "#/text"}}, "text": {"type": "string"},
		"r": {"name": "r", "in": "query", "schema": {"$ref": "api.yaml#/x-shared/a~1b%20c/0"}}}`
	api, _ := convertWith(t, s, allMethods())
	wantValue(t, onlyTool(t, api).Input, `{type: object, properties: {q: {type: string}, r: {type: integer}}}`)
	wantEqual(t, len(s.asked), len(s.files))
}

func TestReferencesNeverLeaveTheFolder(t *testing.T) {
	for _, target := range []string{
		"../x.yaml", "a/../../x.yaml", "/x.yaml", "../v10/x.yaml", "%2e%2e/x.yaml", "..%2fx.yaml", "%252e%252e/x.yaml", `..\x.yaml`, "..;/x.yaml",
		"//other.test/specs/v1/x.yaml", "https://docs.test:8443/specs/v1/x.yaml", "http://docs.test/specs/v1/x.yaml", "file:///specs/v1/x.yaml",
	} {
		s := siteOf(v30 + `paths: {/a: {get: {parameters: [{$ref: '` + target + `'}]}}}`)
		api, _ := convertWith(t, s, allMethods())
		wantError(t, api.NothingToServe(), "leaves the document's folder")
		wantEqual(t, s.asked, []string{location})
	}
}
