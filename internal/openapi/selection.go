package openapi

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/postern-mcp/postern/api/v1alpha1"
	"github.com/postern-mcp/postern/internal/catalog"
)

// selects reports whether the source's filters keep an operation. One whose method
// cannot be sent passes the filter of methods, so that it is reported.
func (c *converter) selects(op *operation) bool {
	methods := c.source.Methods
	if len(methods) == 0 {
		methods = []v1alpha1.Method{"GET"}
	}
	hasTag := func(tag string) bool {
		return slices.ContainsFunc(op.own.get("tags").texts(), func(own string) bool { return strings.EqualFold(own, tag) })
	}
	included := func(name string) bool { return catalog.Selects(v1alpha1.Selection{Include: c.source.Include}, name) }
	excluded := func(name string) bool { return !catalog.Selects(v1alpha1.Selection{Exclude: c.source.Exclude}, name) }
	return (slices.Contains(methods, v1alpha1.Method(op.method)) || !canSend(op.method)) &&
		(len(c.source.Tags) == 0 || slices.ContainsFunc(c.source.Tags, hasTag)) &&
		slices.ContainsFunc(op.aliases(), included) && !slices.ContainsFunc(op.aliases(), excluded)
}

// aliases are the names by which filters and overrides know an operation.
func (op *operation) aliases() []string {
	return []string{op.name, op.fullName, cmp.Or(op.id(), op.name)}
}

func (c *converter) overridesOf(op *operation) []*v1alpha1.ToolOverride {
	var overrides []*v1alpha1.ToolOverride
	aliases := op.aliases()
	for i, override := range c.source.Overrides {
		if slices.Contains(aliases, override.Name) {
			overrides = append(overrides, &c.source.Overrides[i])
		}
	}
	return overrides
}

// checkOverrides refuses an override that fits no operation. After a typo or a
// renaming, the tool that it was to guard would otherwise be served unguarded.
func (c *converter) checkOverrides(operations []*operation) error {
	known := map[string]bool{}
	for _, op := range operations {
		for _, name := range op.aliases() {
			known[name] = true
		}
	}
	for _, override := range c.source.Overrides {
		if !known[override.Name] {
			return fmt.Errorf("the override %q names no operation of the document; correct or remove it", override.Name)
		}
	}
	return nil
}

// applyOverride changes the tool, and returns its arguments with the fixed ones given their values and the hidden ones emptied.
func applyOverride(override *v1alpha1.ToolOverride, tool *v1alpha1.Tool, arguments []argument) ([]argument, error) {
	if override.Description != "" {
		tool.Description = override.Description
	}
	if len(override.Roles) > 0 {
		tool.Roles = override.Roles
	}
	if len(override.Fields)+len(override.Omit) > 0 {
		// An operation has several names, so another override may have been here first.
		tool.Response = cmp.Or(tool.Response, &v1alpha1.Response{})
		if len(override.Fields) > 0 {
			tool.Response.Fields = override.Fields
		}
		tool.Response.Omit = slices.Compact(slices.Sorted(slices.Values(append(tool.Response.Omit, override.Omit...))))
	}
	find := func(name string) int {
		return slices.IndexFunc(arguments, func(a argument) bool { return a.name == name })
	}
	for _, name := range slices.Sorted(maps.Keys(override.FixedArguments)) {
		at := find(name)
		if at < 0 {
			return nil, fmt.Errorf("its override fixes %q, which is not one of its arguments", name)
		}
		value := override.FixedArguments[name]
		if len(value.Raw) == 0 {
			value.Raw = []byte("null")
		}
		arguments[at].Value = &value
	}
	for _, name := range override.HiddenArguments {
		switch at := find(name); {
		case at < 0:
			return nil, fmt.Errorf("its override hides %q, which is not one of its arguments", name)
		case arguments[at].Value != nil:
		case arguments[at].required:
			return nil, fmt.Errorf("its override hides %q, which is required; give it a value in fixedArguments", name)
		case arguments[at].wholeBody:
			arguments = slices.Delete(arguments, at, at+1)
		default:
			// It stays as a parameter that is never sent, so that no member of another argument can take its name.
			arguments[at].JQ = "null"
		}
	}
	return arguments, nil
}
