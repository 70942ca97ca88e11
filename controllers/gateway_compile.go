package controllers

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/postern-mcp/postern/api/v1alpha1"
	"github.com/postern-mcp/postern/internal/bundle"
	"github.com/postern-mcp/postern/internal/catalog"
	"github.com/postern-mcp/postern/internal/toolset"
)

// compilation is what the operator keeps of compiling a gateway and its sets.
type compilation struct {
	// inputs tells whether it is still current.
	inputs string
	// faults are those of the gateway's own, newest spec.
	faults field.ErrorList
	// spec is the one to serve, or nil. The rest describes it.
	spec        *v1alpha1.MCPGatewaySpec
	toolSets    []bundle.ToolSet
	setFaults   map[string]field.ErrorList
	publicPaths []string
	tools       int32
	warnings    []string
}

// compiled saves compiling thousands of tools again for each poll and each event of a pod.
func (r *gatewayReconciler) compiled(gateway *v1alpha1.MCPGateway, resolves bool, sets []v1alpha1.MCPToolSet, last *bundle.Bundle) *compilation {
	inputs := fmt.Appendln(nil, gateway.UID, gateway.Generation, resolves)
	for _, set := range slices.SortedFunc(slices.Values(pointers(sets)), v1alpha1.Precedence) {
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

// compile falls back on last, which may be nil, for a spec or a set that cannot be served.
func compile(gateway *v1alpha1.MCPGateway, resolves bool, sets []v1alpha1.MCPToolSet, last *bundle.Bundle) *compilation {
	spec := gateway.Spec.DeepCopy()
	served, faults := catalog.Compile(gateway.Name, spec)
	result := &compilation{faults: faults}
	if len(faults) > 0 || !resolves {
		if last == nil {
			return result
		}
		spec = &last.Spec
		if served, faults = catalog.Compile(gateway.Name, spec); len(faults) > 0 {
			return result
		}
	}

	options := toolset.Options{ForSecret: true}
	if last != nil {
		options.Last = last.ToolSets
	}
	folded := toolset.Fold(served, toolset.Of(gateway.Name, pointers(sets)), options)
	served, result.toolSets, result.setFaults = folded.Catalog, folded.Taken, folded.Faults
	result.spec, result.publicPaths, result.tools, result.warnings = spec, served.PublicPaths(), int32(len(served.Tools)), served.Warnings()
	return result
}
