package catalog

import (
	"strings"

	"github.com/postern-mcp/postern/internal/rawjson"
)

// AppendQuery adds the parameters of a URL to an open object of arguments, typed
// by the schema. A repeated name or name[] makes an array, and name[member] an object.
func (in *Input) AppendQuery(object []byte, query Query) []byte {
	return in.appendQuery(object, query, func(name string) rawjson.Value {
		if i, declared := in.index[name]; declared {
			return in.Properties[i].Schema
		}
		return nil
	})
}

// appendQuery gets each name's schema from schemaOf, which is nil for one not declared.
func (in *Input) appendQuery(object []byte, query Query, schemaOf func(string) rawjson.Value) []byte {
	type argument struct {
		texts   []string
		members Query
	}
	arguments := make(map[string]*argument, len(query))
	var names []string
	for _, pair := range query {
		name, member := pair.Name, ""
		if outer, rest, bracketed := strings.Cut(name, "["); bracketed && schemaOf(name) == nil && schemaOf(outer) != nil {
			name, member = outer, strings.Replace(rest, "]", "", 1)
		}
		if arguments[name] == nil {
			arguments[name], names = &argument{}, append(names, name)
		}
		if found := arguments[name]; member == "" {
			found.texts = append(found.texts, pair.Value)
		} else {
			found.members = append(found.members, Pair{member, pair.Value})
		}
	}
	for _, name := range names {
		schema, found := schemaOf(name), arguments[name]
		if found.texts != nil {
			object = in.appendTexts(rawjson.AppendName(object, name), schema, found.texts)
		}
		if found.members != nil {
			object = in.appendQuery(append(rawjson.AppendName(object, name), '{'), found.members, schema.Get("properties").Get)
			object = append(object, '}')
		}
	}
	return object
}

func (in *Input) appendTexts(dst []byte, schema rawjson.Value, texts []string) []byte {
	kinds := in.kindsOf(schema, maxSchemaHops)
	if len(texts) == 1 {
		if value := fromText(rawjson.Quote(texts[0]), kinds); value.Is(kinds) || kinds&rawjson.Array == 0 {
			return append(dst, value...)
		}
	}
	kinds, dst = in.kindsOf(schema.Get("items"), maxSchemaHops), append(dst, '[')
	for _, text := range texts {
		dst = append(rawjson.AppendComma(dst), fromText(rawjson.Quote(text), kinds)...)
	}
	return append(dst, ']')
}
