package openapi

import (
	"maps"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"

	"pgregory.net/rapid"
)

// generator makes arguments from a tool's input schema, which is all that a model has.
type generator struct {
	*rand.Rand
	root object
}

var formatted = map[string]string{
	"date": "2027-01-31", "date-time": "2027-01-31T09:30:00+01:00", "email": "a+b@example.test", "uri": "https://example.test/a?b=c&d",
	"uuid": "8a6e0804-2bd0-4672-b79d-d97027f9071a", "byte": "aGk/Pz4+",
}

func (g generator) value(schema object, depth int) any {
	schema = g.choose(schema)
	if values, ok := schema["enum"].([]any); ok {
		// A parameter cannot say null: it would be left out.
		if values = slices.DeleteFunc(slices.Clone(values), func(v any) bool { return v == nil }); len(values) > 0 {
			return values[g.IntN(len(values))]
		}
	}
	kind := schema["type"]
	if kinds, ok := kind.([]any); ok {
		kind = kinds[0]
	}
	switch {
	case kind == "object" || kind == nil && schema["required"] != nil:
		return g.object(schema, depth)
	case kind == "array":
		items := make([]any, g.count(schema, "minItems", "maxItems", 3))
		if schema["uniqueItems"] == true || depth > 4 {
			items = items[:min(len(items), max(1, int(number(schema, "minItems", 0))))]
		}
		for i := range items {
			items[i] = g.value(schema["items"].(object), depth+1)
		}
		return items
	case kind == "boolean":
		return g.IntN(2) == 0
	case kind == "integer" || kind == "number":
		return g.number(schema, kind == "number")
	case kind == "null":
		return nil
	}
	return g.text(schema)
}

// choose resolves a $ref, and joins one alternative to what stands beside it.
func (g generator) choose(schema object) object {
	if ref, ok := schema["$ref"].(string); ok {
		return g.choose(g.root["$defs"].(object)[strings.TrimPrefix(ref, "#/$defs/")].(object))
	}
	parts, _ := schema["allOf"].([]any)
	if alternatives, ok := schema["anyOf"].([]any); ok {
		parts = []any{alternatives[g.IntN(len(alternatives))]}
	}
	joined := maps.Clone(schema)
	for _, part := range parts {
		for keyword, value := range g.choose(part.(object)) {
			switch own := joined[keyword]; {
			case keyword == "required" && own != nil:
				value = slices.Concat(own.([]any), value.([]any))
			case keyword == "properties" && own != nil:
				value = maps.Clone(value.(object))
				for name, property := range own.(object) {
					if narrower, ok := value.(object)[name].(object); ok {
						property = object{"allOf": []any{property, narrower}}
					}
					value.(object)[name] = property
				}
			}
			joined[keyword] = value
		}
	}
	return joined
}

func (g generator) object(schema object, depth int) object {
	value := object{}
	properties, _ := schema["properties"].(object)
	required, _ := schema["required"].([]any)
	for _, name := range slices.Sorted(maps.Keys(properties)) {
		// Most styles cannot tell an empty object from an absent one.
		if slices.Contains(required, any(name)) || depth < 5 && (g.IntN(3) > 0 || len(value) == 0) {
			value[name] = g.value(properties[name].(object), depth+1)
		}
	}
	if others, ok := schema["additionalProperties"].(object); ok && depth < 5 {
		value["other"] = g.value(others, depth+1)
	}
	if _, isFile := properties["base64"]; isFile {
		return object{"filename": g.text(nil), "base64": formatted["byte"]}
	}
	return value
}

func number(schema object, keyword string, fallback float64) float64 {
	if value, ok := schema[keyword].(float64); ok {
		return value
	}
	return fallback
}

func (g generator) count(schema object, least, most string, spread int) int {
	return int(min(max(1, number(schema, least, 0))+float64(g.IntN(spread)), number(schema, most, math.Inf(1))))
}

func (g generator) number(schema object, fractional bool) float64 {
	step := number(schema, "multipleOf", 1)
	if fractional && schema["multipleOf"] == nil {
		step = 0.25
	}
	low := max(number(schema, "minimum", -1e8), number(schema, "exclusiveMinimum", -1e8)+step)
	high := min(number(schema, "maximum", 1e8), number(schema, "exclusiveMaximum", 1e8)-step)
	first, last := math.Ceil(low/step), math.Floor(high/step)
	return (first + float64(g.Int64N(int64(max(0, last-first))+1))) * step
}

// text holds what must be escaped in a path, a query, a header or a form.
func (g generator) text(schema object) string {
	if pattern, ok := schema["pattern"].(string); ok {
		if _, err := regexp.Compile(pattern); err == nil {
			fits := func(text string) bool { return float64(len(text)) <= number(schema, "maxLength", math.Inf(1)) }
			return rapid.StringMatching(pattern).Filter(fits).Example(g.Int())
		}
	}
	if format, _ := schema["format"].(string); formatted[format] != "" {
		return formatted[format]
	}
	alphabet := []rune(`abXY09 &?#%+/"é日`)
	text := make([]rune, g.count(schema, "minLength", "maxLength", 8))
	for i := range text {
		text[i] = alphabet[g.IntN(len(alphabet))]
		if i == 0 {
			text[i] = 'a'
		}
	}
	return string(text)
}
