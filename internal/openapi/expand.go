package openapi

import (
	"encoding/json"
	"maps"
	"slices"
)

// childOverhead is about the bytes that a child takes before anything is said of it.
const childOverhead = 24

const nullSchema = `{"type":"null"}`

// expand fills in one level of a schema.
func (s *schemas) expand(target *schema) error {
	if target.expanded {
		return target.err
	}
	target.expanded = true
	target.types = typesOf(target)
	target.assertions = assertionsOf(target)
	for _, add := range []func(*schema) error{s.addProperties, s.addOtherMembers, s.addItems, s.addChoices, s.addConditions} {
		if target.err = add(target); target.err != nil {
			return target.err
		}
	}
	s.children += len(target.children)
	written, err := json.Marshal([]any{target.assertions, target.required})
	target.size, target.err = len(written), err
	for _, c := range target.children {
		target.size += len(c.key) + childOverhead
	}
	return target.err
}

func (s *schemas) addChild(parent *schema, c child, nodes ...*node) (err error) {
	c.use, err = s.use(nodes...)
	parent.children = append(parent.children, c)
	return err
}

// membersOf groups the parts' schemas under a keyword such as properties by their names.
func membersOf(parent *schema, keyword string) map[string][]*node {
	members := map[string][]*node{}
	for _, list := range parent.all(keyword) {
		for name, member := range list.object() {
			members[name] = append(members[name], member)
		}
	}
	return members
}

// addProperties leaves out those that are readOnly: a request neither needs nor may send them.
func (s *schemas) addProperties(parent *schema) error {
	required := map[string]bool{}
	for _, list := range parent.all("required") {
		for _, name := range list.array() {
			required[name.text()] = true
		}
	}
	properties := membersOf(parent, "properties")
	for _, name := range slices.Sorted(maps.Keys(properties)) {
		property, err := s.use(properties[name]...)
		if err != nil {
			return err
		}
		// Draft 3's way to require a property lives on in hand-written documents.
		if properties[name][0].get("required").isTrue() {
			required[name] = true
		}
		if property.readOnly {
			delete(required, name)
			continue
		}
		parent.children = append(parent.children, child{use: property, keyword: "properties", key: name})
	}
	parent.required = slices.Sorted(maps.Keys(required))
	return nil
}

func (s *schemas) addOtherMembers(parent *schema) error {
	patterns := membersOf(parent, "patternProperties")
	for _, pattern := range slices.Sorted(maps.Keys(patterns)) {
		if err := s.addChild(parent, child{keyword: "patternProperties", key: pattern}, patterns[pattern]...); err != nil {
			return err
		}
	}
	others := parent.all("additionalProperties")
	if !hasChoices(parent) {
		// With allOf merged and no alternatives, the two keywords mean the same.
		others = append(others, parent.all("unevaluatedProperties")...)
	}
	switch {
	case slices.ContainsFunc(others, (*node).isFalse):
		parent.assertions["additionalProperties"] = false
	case slices.ContainsFunc(others, (*node).isObject):
		return s.addChild(parent, child{keyword: "additionalProperties"}, others...)
	case slices.ContainsFunc(others, (*node).isTrue):
		parent.assertions["additionalProperties"] = true
	}
	return nil
}

func (s *schemas) addItems(parent *schema) error {
	tuple, rest := parent.first("prefixItems"), parent.all("items")
	if items := parent.first("items"); items.isArray() {
		tuple, rest = items, parent.all("additionalItems")
	}
	for _, item := range tuple.array() {
		if err := s.addChild(parent, child{keyword: "prefixItems"}, item); err != nil {
			return err
		}
	}
	// Some model providers refuse an array without items, so an empty schema stands in.
	if len(rest) == 0 && !parent.is("array") {
		return nil
	}
	return s.addChild(parent, child{keyword: "items"}, rest...)
}

func hasChoices(s *schema) bool { return s.first("oneOf") != nil || s.first("anyOf") != nil }

// addChoices writes oneOf as anyOf. Real documents' alternatives overlap, and are
// told apart by a discriminator or not at all; held to oneOf, valid calls would be refused.
func (s *schemas) addChoices(parent *schema) error {
	for choice, list := range append(parent.all("oneOf"), parent.all("anyOf")...) {
		alternatives := list.array()
		if len(alternatives) > 0 && isNullable(parent) {
			alternatives = append(slices.Clip(alternatives), literal(nullSchema))
		}
		before := len(parent.children)
		for _, alternative := range alternatives {
			if err := s.addChild(parent, child{keyword: "anyOf", choice: choice}, alternative); err != nil {
				return err
			}
		}
		// A Cat that is allOf a Pet, which is oneOf Cat and Dog, has made its choice.
		if slices.ContainsFunc(parent.children[before:], func(c child) bool { return includes(parent, c.schema) }) {
			parent.children = parent.children[:before]
		}
	}
	return nil
}

func includes(whole, part *schema) bool {
	return !slices.ContainsFunc(part.parts, func(n *node) bool { return !slices.Contains(whole.parts, n) })
}

// addConditions keeps the rarer keywords that hold one schema.
func (s *schemas) addConditions(parent *schema) error {
	for _, group := range [][]string{{"not"}, {"if", "then", "else"}, {"contains"}, {"propertyNames"}} {
		at := slices.IndexFunc(parent.parts, func(part *node) bool { return part.get(group[0]) != nil })
		if at < 0 {
			continue
		}
		for _, keyword := range group {
			if n := parent.parts[at].get(keyword); n != nil {
				if err := s.addChild(parent, child{keyword: keyword}, n); err != nil {
					return err
				}
			}
		}
	}
	return nil
}
