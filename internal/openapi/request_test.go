package openapi

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/postern-mcp/postern/api/v1alpha1"
)

// argumentsOf lists a tool's arguments, with a ! after each that is required.
func argumentsOf(t tester, tool v1alpha1.Tool) string {
	t.Helper()
	var root map[string]json.RawMessage
	var schema struct {
		Properties map[string]any
		Required   []string
	}
	if json.Unmarshal(tool.Input.Raw, &root) != nil || json.Unmarshal(tool.Input.Raw, &schema) != nil ||
		string(root["type"]) != `"object"` || schema.Properties == nil || root["anyOf"] != nil || root["allOf"] != nil || root["oneOf"] != nil {
		t.Fatalf("not a schema that every client takes: %s", tool.Input.Raw)
	}
	names := slices.Sorted(maps.Keys(schema.Properties))
	for i, name := range names {
		if slices.Contains(schema.Required, name) {
			names[i] += "!"
		}
	}
	return strings.Join(names, " ")
}

func TestRequests(t *testing.T) {
	post := func(mediaType, content string) string {
		return v30 + `paths: {/a: {post: {requestBody: {required: true, content: {'` + mediaType + `': ` + content + `}}}}}`
	}
	postJSON := func(schema string) string { return post(mediaJSON, `{schema: `+schema+`}`) }
	const (
		spread = `{method: POST, path: /a, body: {contentType: application/json}}`
		whole  = `{method: POST, path: /a, body: {contentType: application/json, argument: body}}`
	)
	for name, c := range map[string]struct{ document, arguments, request string }{
		"no parameters":        {v30 + `paths: {/a: {get: {}}}`, "", `{method: GET, path: /a}`},
		"allOf body":           {postJSON(`{allOf: [{required: [sku], properties: {sku: {}}}, {properties: {qty: {}}}]}`), "qty sku!", spread},
		"array body":           {postJSON(`{type: array, items: {type: integer}}`), "body!", whole},
		"scalar body":          {postJSON(`{type: string}`), "body!", whole},
		"oneOf body":           {postJSON(`{oneOf: [{properties: {purr: {}}}, {properties: {bark: {}}}]}`), "body!", whole},
		"free-form body":       {postJSON(`{type: object}`), "body!", whole},
		"open body":            {postJSON(`{properties: {a: {}}, additionalProperties: {type: string}}`), "body!", whole},
		"body with heirs":      {postJSON(`{properties: {kind: {}}, discriminator: {propertyName: kind}}`), "body!", whole},
		"one member or other":  {postJSON(`{properties: {a: {}, b: {}}, anyOf: [{required: [a]}, {required: [b]}]}`), "body!", whole},
		"at least one member":  {postJSON(`{properties: {a: {}}, minProperties: 1}`), "body!", whole},
		"any type":             {post("*/*", `{schema: {properties: {a: {}}}}`), "a", spread},
		"optional as a whole":  {strings.Replace(postJSON(`{required: [a], properties: {a: {}}}`), "required: true", "required: false", 1), "body", whole},
		"XML is given as text": {post("application/xml", `{schema: {properties: {a: {}}}}`), "body!", `{method: POST, path: /a, body: {contentType: application/xml, argument: body}}`},
		"any image":            {post("image/*", `{}`), "body!", `{method: POST, path: /a, body: {contentType: image/*, argument: body}}`},
		"JSON before others":   {post("text/plain': {}, 'application/json", `{schema: {properties: {a: {}}}}`), "a", spread},
		"form": {
			post(mediaForm, `{schema: {properties: {a: {}, b: {}, c: {}}}, encoding: {a: {style: deepObject, explode: true}, b: {contentType: application/json}}}`), "a b c",
			`{method: POST, path: /a, body: {contentType: ` + mediaForm + `, encoding: [{name: a, style: deepObject}, {name: b, style: json}]}}`,
		},
		"multipart": {
			post(mediaMultipart, `{encoding: {one: {contentType: image/png}}, schema: {properties: {note: {type: string}, one: {type: string, format: binary},
			many: {type: array, items: {contentMediaType: image/png}}, maybe: {anyOf: [{type: string, format: binary}, {type: "null"}]}}}}`), "many maybe note one",
			`{method: POST, path: /a, body: {contentType: multipart/form-data, encoding: [{name: many, file: true}, {name: maybe, file: true}, {name: one, file: true, contentType: image/png}]}}`,
		},
		"one name in several places": {
			v30 + `paths: {'/bins/{code}': {put: {parameters: [{name: code, in: query}, {name: code, in: path}],
			requestBody: {content: {application/json: {schema: {properties: {code: {}, query_code: {}}}}}}}}}`, "body_code code! query_code query_code_2",
			`{method: PUT, path: '/bins/{code}', body: {contentType: application/json}, parameters: [{name: code, in: query, argument: query_code_2}, {name: code, in: body, argument: body_code}]}`,
		},
		"names that providers refuse": {
			v30 + `paths: {/a: {get: {parameters: [{name: 'filter[name]', in: query}, {name: $top, in: query}, {name: 名, in: query}]}}}`, "filter_name query top",
			`{method: GET, path: /a, parameters: [{name: 'filter[name]', in: query, argument: filter_name}, {name: $top, in: query, argument: top}, {name: 名, in: query, argument: query}]}`,
		},
		"a path's parameters": {
			v30 + `paths: {'/a/{undeclared}': {parameters: [{name: q, in: query}, {name: r, in: query}, {name: stray, in: path}], get: {parameters: [{name: q, in: query, required: true}]}}}`,
			"q! r undeclared!", `{method: GET, path: '/a/{undeclared}'}`,
		},
		"a query in the path": {v30 + `paths: {'/a?kind=x#second': {get: {}}}`, "", `{method: GET, path: /a, parameters: [{name: kind, value: x}]}`},
		"a list and a control character there": {
			v30 + `paths: {'/a?kind=x&kind=y&gap=%1F': {get: {}}}`, "", `{method: GET, path: /a, parameters: [{name: gap, value: "\x1f"}, {name: kind, value: [x, y]}]}`,
		},
		"a body on GET": {v30 + `paths: {/a: {get: {requestBody: {content: {text/plain: {}}}}}}`, "", `{method: GET, path: /a}`},
		"an HTML reply": {
			v30 + `paths: {/a: {get: {responses: {200: {content: {text/html: {}}}}}}}`, "",
			`{method: GET, path: /a, parameters: [{name: Accept, in: header, value: "application/json, text/html;q=0.9, */*;q=0.8"}]}`,
		},
		"styles": {
			v30 + `paths: {'/{a}': {get: {parameters: [{name: a, in: path, style: matrix, explode: true}, {name: b, in: query, style: form, explode: true},
			{name: c, in: query, explode: false}, {name: d, in: query, content: {application/json: {}}}, {name: e, in: cookie}]}}}`, "a! b c d e",
			`{method: GET, path: '/{a}', parameters: [{name: a, in: path, style: matrix, explode: true}, {name: c, in: query, explode: false}, {name: d, in: query, style: json}, {name: e, in: cookie}]}`,
		},
		"Swagger's collections": {
			v2 + `paths: {/a: {get: {parameters: [{name: a, in: query, type: array}, {name: b, in: query, type: array, collectionFormat: multi},
			{name: c, in: query, type: array, collectionFormat: pipes}, {name: d, in: header, type: array, collectionFormat: tsv}]}}}`, "a b c d",
			`{method: GET, path: /a, parameters: [{name: a, in: query, explode: false}, {name: c, in: query, style: pipeDelimited}, {name: d, in: header, style: tabDelimited}]}`,
		},
		"Swagger's body": {
			v2 + `paths: {/a: {post: {parameters: [{name: pet, in: body, schema: {$ref: '#/definitions/Pet'}}]}}}` + "\ndefinitions: {Pet: {required: [name], properties: {name: {}}}}", "name!", spread,
		},
		"Swagger's upload": {
			v2 + `paths: {/a: {post: {parameters: [{name: f, in: formData, type: file, required: true}, {name: n, in: formData, type: integer}]}}}`, "f! n",
			`{method: POST, path: /a, body: {contentType: multipart/form-data, encoding: [{name: f, file: true}]}}`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			tool := onlyTool(t, convert(t, strings.ReplaceAll(c.document, "\t", " ")))
			wantEqual(t, argumentsOf(t, tool), c.arguments)
			wantValue(t, tool.Request, c.request)
		})
	}
}
