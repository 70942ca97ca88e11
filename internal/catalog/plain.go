package catalog

import (
	"regexp"

	"github.com/postern-mcp/postern/internal/rawjson"
)

// plainSchema accepts the values of a common schema on raw JSON, which spares
// the general validator its tree. It only ever accepts: whatever it does not,
// the validator judges and explains.
type plainSchema struct {
	kinds      rawjson.Kind
	pattern    *regexp.Regexp
	items      *plainSchema
	properties map[string]*plainSchema
	required   []string
}

// plainSchemaOf is nil, which accepts nothing, for a schema with any other keyword.
func (in *Input) plainSchemaOf(schema rawjson.Value) *plainSchema {
	if !schema.Is(rawjson.Object) || !usesOnly(schema, "type", "pattern", "items", "properties", "required", "additionalProperties") {
		return nil
	}
	s := &plainSchema{kinds: in.kindsOf(schema, 1), items: in.plainSchemaOf(schema.Get("items")), properties: map[string]*plainSchema{}}
	if pattern := schema.Get("pattern"); pattern != nil {
		var err error
		if s.pattern, err = regexp.Compile(string(pattern.Text())); err != nil {
			return nil
		}
	}
	for name, property := range schema.Get("properties").Members() {
		s.properties[string(name)] = in.plainSchemaOf(property)
	}
	for name := range schema.Get("required").Items() {
		s.required = append(s.required, string(name.Text()))
	}
	return s
}

func (s *plainSchema) accepts(value rawjson.Value) bool {
	if s == nil || !value.Is(s.kinds) {
		return false
	}
	for item := range value.Items() {
		if !s.items.accepts(item) {
			return false
		}
	}
	for name, member := range value.Members() {
		if !s.properties[string(name)].accepts(member) {
			return false
		}
	}
	for _, name := range s.required {
		if value.Is(rawjson.Object) && value.Get(name) == nil {
			return false
		}
	}
	return s.pattern == nil || !value.Is(rawjson.String) || s.pattern.Match(value.Text())
}
