// Package catalog compiles a gateway's spec into the immutable form that a
// server runs. It is pure, and the one compiler for operator, validate and server.
package catalog

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/postern-mcp/postern/api/v1alpha1"
	"github.com/postern-mcp/postern/internal/expr"
)

// Catalog is everything that one gateway offers. It never changes: adding to it gives a new one.
type Catalog struct {
	Settings
	// Spec is what was compiled.
	Spec      *v1alpha1.MCPGatewaySpec
	Upstreams []*Upstream
	// Tools are in the order of the spec, then of what was added.
	Tools  []*Tool
	Groups []*Group
	Agents []*Agent
	// Delegated is nil unless the upstream's own tokens are accepted.
	Delegated *Delegated
	// OIDCIdentities holds each issuer's identity program.
	OIDCIdentities map[string]*expr.Program
	// Offers are what federated servers add besides tools.
	Offers []*Offer

	env *expr.Env
	// claims maps each tool name, route and resource URI to who holds it.
	claims   map[string]string
	warnings []string
	views    func() map[string]*View
}

// Compile compiles the gateway of that name. The catalogue is nil if there are errors.
func Compile(name string, spec *v1alpha1.MCPGatewaySpec) (*Catalog, field.ErrorList) {
	c := &compiler{Catalog: &Catalog{Spec: spec, claims: map[string]string{}}}
	path := field.NewPath("spec")
	c.compileSettings(name, path)
	c.compileDefinitions(path.Child("definitions", "jq"))
	for i := range spec.Upstreams {
		c.Upstreams = append(c.Upstreams, c.compileUpstream(&spec.Upstreams[i], path.Child("upstreams").Index(i)))
	}
	c.compileAuth(path.Child("auth"))
	c.compileGroups(path.Child("resourceGroups"))
	c.compileAgents(path.Child("agents"))
	c.claimBuiltinNames()
	c.addTools(spec.Tools, path.Child("tools"))
	return c.result()
}

// WithTools adds the tools of an MCPToolSet, all or none.
func (c *Catalog) WithTools(tools []v1alpha1.Tool, path *field.Path) (*Catalog, field.ErrorList) {
	next := c.extend()
	next.addTools(tools, path)
	return next.result()
}

// WithDiscovered adds those of the tools that compile, and names the others.
// Their schemas are compiled when first needed, since there may be thousands.
func (c *Catalog) WithDiscovered(tools []v1alpha1.Tool) (*Catalog, []v1alpha1.SkippedOperation) {
	next := c.extend()
	next.lazySchemas = true
	var skipped []v1alpha1.SkippedOperation
	for i := range tools {
		tool := next.compileTool(&tools[i], field.NewPath(tools[i].Name))
		if len(next.errs) == 0 {
			next.addTool(tool, field.NewPath(tool.Name))
		}
		if len(next.errs) > 0 {
			skipped = append(skipped, v1alpha1.SkippedOperation{Name: tool.Name, Reason: next.errs[0].Detail})
			next.errs = nil
		}
	}
	catalog, _ := next.result()
	return catalog, skipped
}

// Warnings name settings that are valid but probably not meant.
func (c *Catalog) Warnings() []string {
	warnings := slices.Concat(c.warnings, c.agentWarnings())
	// A client sends initialize, a notification and tools/list before its first call.
	const requestsToConnect = 3
	if limit := min(c.RequestsPerMinute, cmp.Or(c.Burst, c.RequestsPerMinute)); limit <= requestsToConnect {
		warnings = append(warnings, fmt.Sprintf(
			"spec.rateLimit: MCP clients cannot connect under a limit of %d: every request counts, and they send %d before the first call", limit, requestsToConnect))
	}
	const manyTools = 128
	if len(c.Tools) > manyTools && !c.Spec.Server.ToolSearch {
		warnings = append(warnings, fmt.Sprintf(
			"tools/list has %d tools in %d KB, more than most clients take; select fewer or set spec.server.toolSearch", len(c.Tools), c.View("").ListSize>>10))
	}
	return warnings
}

// compiler builds a Catalog and gathers what is wrong with it.
type compiler struct {
	*Catalog
	errs field.ErrorList
	// subject starts each message, so that it names the tool as well as its index.
	subject     string
	lazySchemas bool
}

func (c *Catalog) extend() *compiler {
	next := *c
	next.Tools, next.Offers, next.warnings = slices.Clip(c.Tools), slices.Clip(c.Offers), slices.Clip(c.warnings)
	next.claims = maps.Clone(c.claims)
	return &compiler{Catalog: &next}
}

func (c *compiler) result() (*Catalog, field.ErrorList) {
	if len(c.errs) > 0 {
		return nil, c.errs
	}
	c.views = sync.OnceValue(c.buildViews)
	return c.Catalog, nil
}

// fail leaves the value out: it may be long, or a URL with a password.
func (c *compiler) fail(path *field.Path, format string, args ...any) {
	c.errs = append(c.errs, field.Invalid(path, field.OmitValueType{}, c.subject+fmt.Sprintf(format, args...)))
}

// claim gives what to holder, unless another has it.
func (c *compiler) claim(path *field.Path, what, holder string) {
	if other, taken := c.claims[what]; taken {
		c.fail(path, "%s is taken by %s", what, other)
		return
	}
	c.claims[what] = holder
}

func (c *compiler) compileDefinitions(path *field.Path) {
	var source string
	if c.Spec.Definitions != nil {
		source = c.Spec.Definitions.JQ
	}
	var err error
	if c.env, err = expr.NewEnv(source, c.Now); err != nil {
		c.fail(path, "%v", err)
	}
}

// program compiles the jq at path, and is nil if there is none.
func (c *compiler) program(source string, path *field.Path) *expr.Program {
	if source == "" {
		return nil
	}
	path = path.Child("jq")
	program, err := c.env.Compile(source, path.String())
	if err != nil {
		c.fail(path, "%v", err)
	}
	return program
}

func (c *compiler) expression(spec *v1alpha1.Expression, path *field.Path) *expr.Program {
	if spec == nil {
		return nil
	}
	return c.program(spec.JQ, path)
}

func (c *compiler) duration(text v1alpha1.Duration, fallback time.Duration, path *field.Path) time.Duration {
	if text == "" {
		return fallback
	}
	duration, err := time.ParseDuration(string(text))
	if err != nil || duration <= 0 {
		c.fail(path, "%q is not a length of time above zero, such as 30s", text)
	}
	return duration
}

// choices lists names for a message.
func choices(names []string) string {
	const most = 20
	switch {
	case len(names) == 0:
		return "there are none"
	case len(names) > most:
		return fmt.Sprintf("there are %s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return "there are: " + strings.Join(names, ", ")
}

func namesOf[T any](items []T, name func(T) string) []string {
	names := make([]string, len(items))
	for i, item := range items {
		names[i] = name(item)
	}
	return names
}
