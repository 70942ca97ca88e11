package catalog

import (
	"slices"

	"golang.org/x/net/http/httpguts"

	"github.com/postern-mcp/postern/internal/rawjson"
)

// HeaderArgument is an argument that x-mcp-header mirrors in a header.
type HeaderArgument struct {
	// Header is the whole name, Mcp-Param- included.
	Header string
	path   []string
}

// In finds the argument's value.
func (h HeaderArgument) In(arguments rawjson.Value) rawjson.Value {
	for _, name := range h.path {
		arguments = arguments.Get(name)
	}
	return arguments
}

func headerArguments(schema rawjson.Value, path []string) []HeaderArgument {
	var found []HeaderArgument
	for name, property := range schema.Get("properties").Members() {
		path := append(slices.Clip(path), string(name))
		if header := string(property.Get("x-mcp-header").Text()); httpguts.ValidHeaderFieldName(header) {
			found = append(found, HeaderArgument{Header: "Mcp-Param-" + header, path: path})
		}
		found = append(found, headerArguments(property, path)...)
	}
	return found
}
