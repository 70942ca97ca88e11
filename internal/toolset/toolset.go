// Package toolset folds MCPToolSets into a gateway's catalogue, in one order and
// by one rule for operator, validate and server.
package toolset

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/postern-mcp/postern/api/v1alpha1"
	"github.com/postern-mcp/postern/internal/bundle"
	"github.com/postern-mcp/postern/internal/catalog"
)

// secretBudget is the share of the config Secret, in compressed bytes, that
// tool sets may fill, so that a huge one cannot block the gateway's own edits.
const secretBudget = 700 << 10

// Of lists the sets of that gateway in the order in which they claim names.
func Of(gateway string, sets []*v1alpha1.MCPToolSet) []bundle.ToolSet {
	var own []bundle.ToolSet
	for _, set := range slices.SortedFunc(slices.Values(sets), v1alpha1.Precedence) {
		if set.Spec.GatewayRef.Name == gateway {
			own = append(own, bundle.ToolSet{Name: set.Name, Tools: set.Spec.Tools})
		}
	}
	return own
}

// Options change what Fold takes.
type Options struct {
	// ForSecret holds the sets to their share of the config Secret.
	ForSecret bool
	// Last is what was served before. A set with a fault keeps those of its tools here that are still good.
	Last []bundle.ToolSet
}

// Result is a catalogue, and how each set fared.
type Result struct {
	Catalog *catalog.Catalog
	// Taken is what the catalogue has of the sets, in their order.
	Taken []bundle.ToolSet
	// Faults are by the name of the set.
	Faults map[string]field.ErrorList

	encodedBytes int
}

// Fold adds sets to base in the order given. A set with a fault takes no other with it.
func Fold(base *catalog.Catalog, sets []bundle.ToolSet, options Options) *Result {
	result := &Result{Catalog: base, Faults: map[string]field.ErrorList{}}
	for _, set := range sets {
		if faults := result.add(set, options); len(faults) > 0 {
			result.Faults[set.Name] = faults
			// Should these no longer fit, the set has no tools, and its own faults say enough.
			_ = result.add(bundle.ToolSet{Name: set.Name, Tools: stillGood(result.Catalog, Tools(options.Last, set.Name))}, options)
		}
	}
	return result
}

// Tools returns those of the set of that name.
func Tools(sets []bundle.ToolSet, name string) []v1alpha1.Tool {
	if i := slices.IndexFunc(sets, func(set bundle.ToolSet) bool { return set.Name == name }); i >= 0 {
		return sets[i].Tools
	}
	return nil
}

// add takes all of set or nothing.
func (r *Result) add(set bundle.ToolSet, options Options) field.ErrorList {
	if len(set.Tools) == 0 {
		return nil
	}
	// Warnings and errors of a call are read at the gateway, so they name the set. Its faults are read at the set.
	root := field.NewPath("MCPToolSet").Key(set.Name)
	grown, faults := r.Catalog.WithTools(set.Tools, root.Child("spec", "tools"))
	for _, fault := range faults {
		fault.Field = strings.TrimPrefix(fault.Field, root.String()+".")
	}
	if len(faults) > 0 {
		return faults
	}
	if options.ForSecret {
		encoded, err := bundle.Encode(&bundle.Bundle{ToolSets: []bundle.ToolSet{{Tools: set.Tools}}})
		if err != nil || r.encodedBytes+len(encoded) > secretBudget {
			return field.ErrorList{field.Forbidden(field.NewPath("spec", "tools"), fmt.Sprintf("a gateway's tool sets may take %d KiB, compressed; move this one to another gateway", secretBudget>>10))}
		}
		r.encodedBytes += len(encoded)
	}
	r.Catalog, r.Taken = grown, append(r.Taken, set)
	return nil
}

// stillGood drops those of a set's last good tools that have since lost their name or their upstream.
func stillGood(served *catalog.Catalog, tools []v1alpha1.Tool) []v1alpha1.Tool {
	_, skipped := served.WithDiscovered(tools)
	lost := map[string]bool{}
	for _, tool := range skipped {
		lost[tool.Name] = true
	}
	return slices.DeleteFunc(slices.Clone(tools), func(tool v1alpha1.Tool) bool { return lost[tool.Name] })
}
