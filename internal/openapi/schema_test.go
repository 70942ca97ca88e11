package openapi

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"pgregory.net/rapid"
)

// withField is a document whose one operation has a body with the one member x.
func withField(version, field, components string) string {
	return version + `paths: {/a: {post: {requestBody: {content: {application/json: {schema: {properties: {x: ` + field + `}}}}}}}}
components: {schemas: {` + components + `}}`
}

func ref(name string) string { return `{$ref: '#/components/schemas/` + name + `'}` }

func TestSchemas(t *testing.T) {
	for name, c := range map[string]struct{ field, components, want, defs string }{
		"nullable in 3.0's words": {field: `{type: string, nullable: true}`, want: `{type: [string, "null"]}`},
		"nullable in 3.1's words": {field: `{type: ["null", string]}`, want: `{type: [string, "null"]}`},
		"an unquoted null type":   {field: `{type: [string, null]}`, want: `{type: [string, "null"]}`},
		"a nullable enum":         {field: `{type: string, x-nullable: true, enum: [a]}`, want: `{type: [string, "null"], enum: [a, null]}`},
		"a nullable $ref":         {field: `{nullable: true, allOf: [` + ref("N") + `]}`, components: `N: {type: integer}`, want: `{type: [integer, "null"]}`},
		"a nullable choice":       {field: `{nullable: true, oneOf: [{type: string}]}`, want: `{anyOf: [{type: string}, {type: "null"}]}`},
		"exclusive flags":         {field: `{minimum: 1, exclusiveMinimum: true, maximum: 9, exclusiveMaximum: false}`, want: `{exclusiveMinimum: 1, maximum: 9}`},
		"every digit":             {field: `{maximum: 9223372036854775807, enum: [9007199254740993], multipleOf: 0.01}`, want: `{maximum: 9223372036854775807, enum: [9007199254740993], multipleOf: 0.01}`},
		"unstorable numbers":      {field: `{maximum: 18446744073709551615, enum: [1, 18446744073709551615], minimum: -1e999999999}`, want: `{}`},
		"text that YAML retyped":  {field: `{type: string, enum: [NO, true, 1.0, 007, 2024-01-01], default: 1.0}`, want: `{type: string, enum: ["NO", "true", "1.0", "007", "2024-01-01"], default: "1.0"}`},
		"numbers as text":         {field: `{type: integer, enum: ["1", 02, x], default: "1"}`, want: `{type: integer, enum: [1, 2], default: 1}`},
		"quoted keywords":         {field: `{type: number, nullable: "true", maximum: "1000"}`, want: `{type: [number, "null"], maximum: 1000}`},
		"const":                   {field: `{const: a, enum: [a, b]}`, want: `{enum: [a]}`},
		"what tools do not need":  {field: `{type: string, example: a, examples: [a], xml: {name: a}, x-a: 1, $id: a, writeOnly: true, default: null}`, want: `{type: string}`},
		"unusable keywords":       {field: `{type: Text, minLength: -1, maxLength: many, multipleOf: 0, enum: [], required: 5, pattern: 5}`, want: `{}`},
		"an array without items":  {field: `{type: array}`, want: `{type: array, items: {}}`},
		"a tuple":                 {field: `{type: array, items: [{type: string}], additionalItems: false}`, want: `{type: array, prefixItems: [{type: string}], items: {not: {}}}`},
		"a boolean schema":        {field: `true`, want: `{}`},
		"members named as keywords": {
			field: `{properties: {nullable: {type: boolean}, example: {}, $ref: {type: string}}}`,
			want:  `{type: object, properties: {nullable: {type: boolean}, example: {}, $ref: {type: string}}}`,
		},
		"allOf merges": {
			field:      `{allOf: [` + ref("A") + `, {required: [b], additionalProperties: false, properties: {a: {type: integer, maximum: 9}, b: {}}}]}`,
			components: `A: {required: [a], properties: {a: {type: number, maximum: 5, minimum: 1}}}`,
			want:       `{type: object, required: [a, b], additionalProperties: false, properties: {a: {type: integer, minimum: 1, maximum: 5}, b: {}}}`,
		},
		"readOnly goes, through $ref too": {
			field:      `{required: [id, a], properties: {id: ` + ref("ID") + `, a: {}}}`,
			components: `ID: {type: string, readOnly: true}`,
			want:       `{type: object, required: [a], properties: {a: {}}}`,
		},
		"the nearest description wins": {
			field: `{$ref: '#/components/schemas/A', description: here}`, components: `A: {type: string, description: there}`,
			want: `{type: string, description: here}`,
		},
		"a small schema is repeated": {
			field: `{properties: {a: ` + ref("A") + `, b: ` + ref("A") + `}}`, components: `A: {properties: {c: {}}}`,
			want: `{type: object, properties: {a: {type: object, properties: {c: {}}}, b: {type: object, properties: {c: {}}}}}`,
		},
		"a cycle": {
			field: ref("Folder"), components: `Folder: {properties: {children: {type: array, items: ` + ref("Folder") + `}}}`,
			want: `{$ref: '#/$defs/Folder'}`, defs: `{Folder: {type: object, properties: {children: {type: array, items: {$ref: '#/$defs/Folder'}}}}}`,
		},
		"a cycle of two": {
			field: ref("Shelf"), components: `Shelf: {properties: {box: ` + ref("Box") + `}}, Box: {properties: {shelf: ` + ref("Shelf") + `}}`,
			want: `{$ref: '#/$defs/Shelf'}`, defs: `{Shelf: {type: object, properties: {box: {type: object, properties: {shelf: {$ref: '#/$defs/Shelf'}}}}}}`,
		},
		"a cycle of allOf": {field: ref("A"), components: `A: {type: string, allOf: [` + ref("B") + `]}, B: {allOf: [` + ref("A") + `]}`, want: `{type: string}`},
		"a parent that lists its heirs": {
			field: ref("Pet"), components: `Pet: {type: object, oneOf: [` + ref("Cat") + `]}, Cat: {allOf: [` + ref("Pet") + `, {required: [purr]}]}`,
			want: `{type: object, anyOf: [{type: object, required: [purr]}]}`,
		},
		"a condition": {field: `{not: {enum: [0]}, if: {type: string}, then: {minLength: 2}}`, want: `{not: {enum: [0]}, if: {type: string}, then: {minLength: 2}}`},
	} {
		t.Run(name, func(t *testing.T) {
			want := `{type: object, properties: {x: ` + c.want + `}`
			if c.defs != "" {
				want += `, $defs: ` + c.defs
			}
			for _, version := range []string{v30, v31} {
				wantValue(t, onlyTool(t, convert(t, withField(version, c.field, c.components))).Input, want+`}`)
			}
		})
	}
}

// chain is schemas S0 to S<length>, of which each has width members that are the next.
func chain(length, width int) string {
	var schemas strings.Builder
	for i := range length {
		fmt.Fprintf(&schemas, "S%d: {properties: {", i)
		for member := range width {
			fmt.Fprintf(&schemas, "m%d: %s,", member, ref(fmt.Sprint("S", i+1)))
		}
		schemas.WriteString("}},")
	}
	return schemas.String() + fmt.Sprintf("S%d: {type: string}", length)
}

func TestFanOutStaysSmallAndExact(t *testing.T) {
	api, compiled := convertWith(t, siteOf(withField(v30, ref("S0"), chain(30, 10))), allMethods())
	if size := len(onlyTool(t, api).Input.Raw); size > 32<<10 {
		t.Errorf("10^30 paths take %d bytes", size)
	}
	nested := func(leaf string) []byte {
		return []byte(`{"x":` + strings.Repeat(`{"m7":`, 30) + leaf + strings.Repeat("}", 31))
	}
	if _, err := compiled.Tools[0].Input.Bind(nested(`"text"`)); err != nil {
		t.Error(err)
	}
	_, err := compiled.Tools[0].Input.Bind(nested("5"))
	wantError(t, err, "want string")
}

func TestAVastSchemaIsLeftOpenAtItsDeepest(t *testing.T) {
	api, compiled := convertWith(t, siteOf(withField(v30, ref("S0"), chain(5000, 1))), allMethods())
	input := onlyTool(t, api).Input.Raw
	if len(input) > 2*structureBudget || checkJSON(input) != nil {
		t.Errorf("the schema takes %d bytes; %v", len(input), checkJSON(input))
	}
	_, err := compiled.Tools[0].Input.Bind([]byte(`{"x":{"m0":{"m0":5}}}`))
	wantError(t, err, "want object")
}

// randomSchema draws JSON Schema over the components S0 to S3. A combinator refers
// only to those below self, since a validator cannot follow a cycle that consumes nothing.
func randomSchema(t *rapid.T, depth, self int) object {
	reference := func(below int) object {
		return object{"$ref": fmt.Sprint("#/components/schemas/S", rapid.IntRange(0, below-1).Draw(t, "ref"))}
	}
	kind := rapid.IntRange(0, 8).Draw(t, "kind")
	switch {
	case kind == 0 && self > 0:
		return reference(self)
	case kind == 1:
		return object{"type": "integer", "minimum": rapid.IntRange(0, 3).Draw(t, "minimum")}
	case kind == 2:
		return object{"enum": []any{"a", rapid.IntRange(0, 3).Draw(t, "value"), nil}}
	case kind == 3 || depth == 0:
		return object{"type": rapid.SampledFrom([]any{"string", "number", []string{"string", "null"}, "object"}).Draw(t, "type")}
	case kind == 4:
		return object{"type": "array", "items": randomSchema(t, depth-1, 4)}
	case kind <= 6:
		combinator := rapid.SampledFrom([]string{"allOf", "anyOf", "oneOf"}).Draw(t, "combinator")
		return object{combinator: []any{randomSchema(t, depth-1, self), randomSchema(t, depth-1, self)}}
	}
	return object{
		"type":                 "object",
		"properties":           object{"a": randomSchema(t, depth-1, 4), "b": reference(4)},
		"required":             rapid.SampledFrom([][]string{{}, {"a"}}).Draw(t, "required"),
		"additionalProperties": rapid.Bool().Draw(t, "open"),
	}
}

func randomValue(t *rapid.T, depth int) any {
	switch kind := rapid.IntRange(0, 4).Draw(t, "kind"); {
	case depth == 0 || kind < 2:
		return rapid.SampledFrom([]any{nil, "a", 0, 2, 3, 1.5, object{}}).Draw(t, "scalar")
	case kind == 2:
		return []any{randomValue(t, depth-1)}
	}
	return object{rapid.SampledFrom([]string{"a", "b", "c"}).Draw(t, "member"): randomValue(t, depth-1)}
}

func TestWhatTheDocumentAllowsTheToolAllows(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		components := object{}
		for i := range 4 {
			components[fmt.Sprint("S", i)] = randomSchema(t, 3, i)
		}
		text, _ := json.Marshal(components)
		_, compiled := convertWith(t, siteOf(withField(v31, ref("S3"), string(text[1:len(text)-1]))), allMethods())

		document, _ := jsonschema.UnmarshalJSON(strings.NewReader(`{"components":{"schemas":` + string(text) + `}}`))
		compiler := jsonschema.NewCompiler()
		if err := compiler.AddResource("document.json", document); err != nil {
			t.Fatal(err)
		}
		original := compiler.MustCompile("document.json#/components/schemas/S3")
		for range 30 {
			value := randomValue(t, 3)
			arguments, _ := json.Marshal(object{"x": value})
			if _, err := compiled.Tools[0].Input.Bind(arguments); err != nil && original.Validate(value) == nil {
				t.Fatalf("%s is refused: %v", arguments, err)
			}
		}
	})
}
