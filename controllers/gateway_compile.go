package controllers

import (
	"cmp"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/postern-mcp/postern/api/v1alpha1"
	"github.com/postern-mcp/postern/internal/bundle"
	"github.com/postern-mcp/postern/internal/catalog"
)

// toolSetBudget is the share of the config Secret, in compressed bytes, that
// tool sets may fill, so that a huge one cannot block the gateway's own edits.
const toolSetBudget = 700 << 10

// compilation is what the operator keeps of compiling a gateway and its sets.
type compilation struct {
	// inputs tells whether it is still current.
	inputs string
	// faults are those of the gateway's own, newest spec.
	faults field.ErrorList
	// spec is the one to serve, or nil. The rest describes it.
	spec        *v1alpha1.MCPGatewaySpec
	toolSets    []bundle.ToolSet
	sets        map[string]setOutcome
	publicPaths []string
	tools       int32
	warnings    []string
}

type setOutcome struct {
	faults field.ErrorList
	tools  int
}

// compiled saves compiling thousands of tools again for each poll and each event of a pod.
func (r *gatewayReconciler) compiled(gateway *v1alpha1.MCPGateway, resolves bool, sets []v1alpha1.MCPToolSet, last *bundle.Bundle) *compilation {
	slices.SortFunc(sets, func(a, b v1alpha1.MCPToolSet) int {
		return cmp.Or(a.CreationTimestamp.Compare(b.CreationTimestamp.Time), cmp.Compare(a.Name, b.Name))
	})
	inputs := fmt.Appendln(nil, gateway.UID, gateway.Generation, resolves)
	for _, set := range pointers(sets) {
		inputs = fmt.Appendln(inputs, set.UID, set.Generation)
	}
	if last != nil {
		inputs = append(inputs, last.Revision...)
	}
	name := client.ObjectKeyFromObject(gateway)
	if kept, ok := r.compilations.Load(name); ok && kept.(*compilation).inputs == string(inputs) {
		return kept.(*compilation)
	}
	fresh := compile(gateway, resolves, sets, last)
	fresh.inputs = string(inputs)
	r.compilations.Store(name, fresh)
	return fresh
}

// compile takes sets oldest first, which is the order in which they claim names.
func compile(gateway *v1alpha1.MCPGateway, resolves bool, sets []v1alpha1.MCPToolSet, last *bundle.Bundle) *compilation {
	spec := gateway.Spec.DeepCopy()
	served, faults := catalog.Compile(gateway.Name, spec)
	result := &compilation{faults: faults, sets: map[string]setOutcome{}}
	if len(faults) > 0 || !resolves {
		if last == nil {
			return result
		}
		spec = &last.Spec
		if served, faults = catalog.Compile(gateway.Name, spec); len(faults) > 0 {
			return result
		}
	}

	budget := toolSetBudget
	for _, set := range pointers(sets) {
		tools := set.Spec.Tools
		grown, faults := withToolSet(served, tools, &budget)
		if len(faults) > 0 {
			tools = stillGood(served, lastTools(last, set.Name))
			var unfit field.ErrorList
			if grown, unfit = withToolSet(served, tools, &budget); len(unfit) > 0 {
				grown, tools = served, nil
			}
		}
		served = grown
		result.sets[set.Name] = setOutcome{faults: faults, tools: len(tools)}
		if len(tools) > 0 {
			result.toolSets = append(result.toolSets, bundle.ToolSet{Name: set.Name, Tools: tools})
		}
	}
	result.spec, result.publicPaths, result.tools, result.warnings = spec, served.PublicPaths(), int32(len(served.Tools)), served.Warnings()
	return result
}

// withToolSet adds all of tools or none, and takes their size from budget.
func withToolSet(served *catalog.Catalog, tools []v1alpha1.Tool, budget *int) (*catalog.Catalog, field.ErrorList) {
	path := field.NewPath("spec", "tools")
	grown, faults := served.WithTools(tools, path)
	if len(faults) > 0 {
		return nil, faults
	}
	encoded, err := bundle.Encode(&bundle.Bundle{ToolSets: []bundle.ToolSet{{Tools: tools}}})
	if err != nil || len(encoded) > *budget {
		return nil, field.ErrorList{field.Forbidden(path, fmt.Sprintf("a gateway's tool sets may take %d KiB, compressed; move this one to another gateway", toolSetBudget>>10))}
	}
	*budget -= len(encoded)
	return grown, nil
}

func lastTools(last *bundle.Bundle, set string) []v1alpha1.Tool {
	if last != nil {
		for _, served := range last.ToolSets {
			if served.Name == set {
				return served.Tools
			}
		}
	}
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
