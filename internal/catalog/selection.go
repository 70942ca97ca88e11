package catalog

import (
	"slices"
	"strings"

	"github.com/postern-mcp/postern/api/v1alpha1"
)

// Selects reports whether include and exclude keep a name.
func Selects(selection v1alpha1.Selection, name string) bool {
	fits := func(pattern string) bool { return matches(pattern, name) }
	return (len(selection.Include) == 0 || slices.ContainsFunc(selection.Include, fits)) && !slices.ContainsFunc(selection.Exclude, fits)
}

// matches knows one wildcard: * is any text, slashes included.
func matches(pattern, name string) bool {
	head, tail, wild := strings.Cut(pattern, "*")
	if !wild {
		return pattern == name
	}
	name, ok := strings.CutPrefix(name, head)
	for ok {
		if head, tail, wild = strings.Cut(tail, "*"); !wild {
			return strings.HasSuffix(name, head)
		}
		_, name, ok = strings.Cut(name, head)
	}
	return false
}
