package openapi

import (
	"encoding/json"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/shopspring/decimal"
)

var (
	jsonTypes   = []string{"string", "integer", "number", "boolean", "object", "array", "null"}
	textWords   = []string{"format", "contentEncoding"}
	lowerCounts = []string{"minLength", "minItems", "minProperties"}
	upperCounts = []string{"maxLength", "maxItems", "maxProperties"}
	// assertingWords are all that expand reads. Whatever else a schema says is left out.
	assertingWords = slices.Concat(textWords, lowerCounts, upperCounts, strings.Fields(`
		type nullable x-nullable enum const pattern minimum maximum exclusiveMinimum exclusiveMaximum multipleOf
		uniqueItems items prefixItems contains required properties patternProperties propertyNames
		additionalProperties unevaluatedProperties dependentRequired oneOf anyOf not if
		discriminator contentMediaType`))
)

func asserts(n *node) bool {
	for word := range n.object() {
		if slices.Contains(assertingWords, word) {
			return true
		}
	}
	return n.isFalse()
}

func isNullable(s *schema) bool {
	return slices.ContainsFunc(append(s.all("nullable"), s.all("x-nullable")...), (*node).isTrue)
}

// typesOf returns the types that every part allows; none means any.
func typesOf(s *schema) []string {
	var types []string
	for _, declared := range s.all("type") {
		own := knownTypes(declared)
		if both := commonTypes(types, own); len(both) > 0 {
			types = both
		} else if len(types) == 0 {
			types = own
		}
	}
	if len(types) == 0 && s.first("properties") != nil && !hasChoices(s) {
		types = []string{"object"}
	}
	if len(types) > 0 && isNullable(s) && !slices.Contains(types, "null") {
		types = append(types, "null")
	}
	return types
}

func knownTypes(declared *node) []string {
	names := declared.texts()
	for i, name := range names {
		// YAML reads the null in [string, null] as a value, which has no text.
		names[i] = strings.ToLower(name)
		if name == "" {
			names[i] = "null"
		}
	}
	return slices.DeleteFunc(slices.Clone(jsonTypes), func(kind string) bool { return !slices.Contains(names, kind) })
}

func commonTypes(a, b []string) []string {
	return slices.DeleteFunc(slices.Clone(jsonTypes), func(kind string) bool {
		return !allows(a, kind) || !allows(b, kind) ||
			kind == "integer" && allows(a, "number") && allows(b, "number")
	})
}

func allows(types []string, kind string) bool {
	return slices.Contains(types, kind) || kind == "integer" && slices.Contains(types, "number")
}

// assertionsOf returns the keywords that hold no schemas, in the form of JSON Schema
// 2020-12. One with an unusable value is left out, since it would make the schema invalid.
func assertionsOf(s *schema) map[string]any {
	out := map[string]any{}
	for _, word := range textWords {
		if value := s.first(word); value.kind() == jsontext.KindString {
			out[word] = value.text()
		}
	}
	if declared := s.first("pattern"); declared.kind() == jsontext.KindString {
		if pattern := portablePattern(declared.text()); pattern != "" {
			out["pattern"] = pattern
		}
	}
	for _, part := range s.parts {
		addBounds(out, part)
		if part.isFalse() {
			out["not"] = struct{}{}
		}
		if part.get("uniqueItems").isTrue() {
			out["uniqueItems"] = true
		}
	}
	if dependents := s.first("dependentRequired"); dependents.isObject() {
		lists := map[string][]string{}
		for name, list := range dependents.object() {
			lists[name] = append([]string{}, slices.Compact(slices.Sorted(slices.Values(list.texts())))...)
		}
		out["dependentRequired"] = lists
	}
	if values := allowedValues(s); len(values) > 0 {
		out["enum"] = values
	}
	return out
}

func addBounds(out map[string]any, part *node) {
	tighten := func(word string, bound *node, direction int) {
		value, ok := numberOf(bound)
		if !ok {
			return
		}
		if old, set := out[word].(json.Number); !set || value.Cmp(decimal.RequireFromString(old.String())) == direction {
			out[word] = json.Number(bound.text())
		}
	}
	for direction, words := range map[int][]string{1: lowerCounts, -1: upperCounts} {
		for _, word := range words {
			if count, ok := numberOf(part.get(word)); ok && count.IsInteger() && !count.IsNegative() {
				tighten(word, part.get(word), direction)
			}
		}
	}
	for direction, words := range map[int][2]string{1: {"minimum", "exclusiveMinimum"}, -1: {"maximum", "exclusiveMaximum"}} {
		inclusive, exclusive := words[0], words[1]
		// Before 3.1, the exclusive keyword is a flag on the other.
		if part.get(exclusive).isTrue() {
			tighten(exclusive, part.get(inclusive), direction)
			continue
		}
		tighten(inclusive, part.get(inclusive), direction)
		tighten(exclusive, part.get(exclusive), direction)
	}
	if step, ok := numberOf(part.get("multipleOf")); ok && step.IsPositive() {
		tighten("multipleOf", part.get("multipleOf"), 1)
	}
}

// numberOf returns a number that a cluster can store unchanged: an int64, or what a
// float64 prints as. Any other would mean one thing here and another after kubectl apply.
func numberOf(n *node) (decimal.Decimal, bool) {
	// A quoted number counts too.
	if text := jsontext.Value(n.text()); text.Kind() != jsontext.KindNumber || !text.IsValid() {
		return decimal.Zero, false
	}
	if whole, err := strconv.ParseInt(n.text(), 10, 64); err == nil {
		return decimal.NewFromInt(whole), true
	}
	nearest, err := strconv.ParseFloat(n.text(), 64)
	exact, exactErr := decimal.NewFromString(n.text())
	// Comparing scales by the exponent, which must not be left to the document.
	const maxExponent = 400
	if err != nil || exactErr != nil || math.Abs(float64(exact.Exponent())) > maxExponent {
		return decimal.Zero, false
	}
	return exact, exact.Equal(decimal.NewFromFloat(nearest))
}

// allowedValues returns what enum and const leave; none means any.
func allowedValues(s *schema) []json.RawMessage {
	var lists [][]*node
	for _, constant := range s.all("const") {
		lists = append(lists, []*node{constant})
	}
	for _, enum := range s.all("enum") {
		lists = append(lists, enum.array())
	}
	var allowed []json.RawMessage
	var before map[string]bool
	for _, list := range lists {
		var kept []json.RawMessage
		seen := map[string]bool{}
		for _, item := range list {
			if _, storable := numberOf(item); item.kind() == jsontext.KindNumber && !storable {
				return nil
			}
			if value := valueAs(s.types, item); value != nil && !seen[string(value)] && (before == nil || before[string(value)]) {
				seen[string(value)] = true
				kept = append(kept, value)
			}
		}
		if len(kept) > 0 {
			allowed, before = kept, seen
		}
	}
	if len(allowed) > 0 && isNullable(s) && !before["null"] {
		allowed = append(allowed, json.RawMessage("null"))
	}
	return allowed
}

// valueAs returns a value of an enum or default as one of the types, or nil if it is
// none. `type: string, enum: [1, true]` is how YAML reads what its author meant as text.
func valueAs(types []string, n *node) json.RawMessage {
	kind := map[jsontext.Kind]string{
		jsontext.KindString: "string", jsontext.KindNumber: "integer", jsontext.KindTrue: "boolean", jsontext.KindFalse: "boolean",
		jsontext.KindBeginObject: "object", jsontext.KindBeginArray: "array", jsontext.KindNull: "null",
	}[n.kind()]
	switch {
	case len(types) == 0 || allows(types, kind):
		// One spelling for each value, whatever the file's spacing, escapes and order.
		value := n.raw.Clone()
		_ = value.Format(jsontext.ReorderRawObjects(true), jsontext.PreserveRawStrings(false))
		return json.RawMessage(value)
	case allows(types, "string") && n.text() != "":
		return json.RawMessage(strconv.Quote(n.text()))
	case allows(types, "boolean") && (n.text() == "true" || n.text() == "false"):
		return json.RawMessage(n.text())
	case allows(types, "integer"):
		if whole, err := strconv.ParseInt(n.text(), 10, 64); err == nil {
			return strconv.AppendInt(nil, whole, 10)
		}
	}
	return nil
}
