// Package expr compiles and runs the jq programs of a spec, with date and exact
// decimal helpers and without access to the environment.
package expr

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"time"

	"github.com/itchyny/gojq"

	"github.com/postern-mcp/postern/internal/rawjson"
)

// Env is what all programs of one gateway share.
type Env struct {
	definitions []definition
	options     []gojq.CompilerOption
}

// Vars are the variables that a program sees. All hold decoded JSON.
type Vars struct{ Args, Caller, Steps, Item, Status any }

var variableNames = []string{"$args", "$caller", "$steps", "$item", "$status"}

// NewEnv prepares shared definitions, which may be empty. The date helpers
// work in the zone of now's result.
func NewEnv(definitions string, now func() time.Time) (*Env, error) {
	env := &Env{options: slices.Concat(
		[]gojq.CompilerOption{gojq.WithVariables(variableNames), gojq.WithFunction("_groups", 1, 1, groups)}, dateFunctions(now), decimalFunctions())}
	own, _ := parse(linear + ".") // it is constant
	env.define(own.FuncDefs)
	if definitions == "" {
		return env, nil
	}
	query, err := parse(definitions + "\n.")
	if err != nil {
		return env, fmt.Errorf("%w; only `def name: …;` belongs here", err)
	}
	if query.Term == nil || query.Term.Type != gojq.TermTypeIdentity {
		return env, errors.New("only `def name: …;` belongs here")
	}
	if _, err := gojq.Compile(query, env.options...); err != nil {
		return env, err
	}
	env.define(query.FuncDefs)
	return env, nil
}

func parse(source string) (*gojq.Query, error) {
	query, err := gojq.Parse(source)
	if syntax, ok := errors.AsType[*gojq.ParseError](err); ok {
		return nil, fmt.Errorf("%w at character %d", err, syntax.Offset)
	}
	return query, err
}

// Program is a compiled jq program. It may be run concurrently.
type Program struct {
	// Where is the program's field in the spec.
	Where  string
	source string
	code   *gojq.Code
}

// Compile compiles the program found at the field where.
func (e *Env) Compile(source, where string) (*Program, error) {
	query, err := parse(source)
	if err != nil {
		return nil, err
	}
	query.FuncDefs = append(e.definitionsFor(source), query.FuncDefs...)
	code, err := gojq.Compile(query, e.options...)
	if err != nil {
		return nil, err
	}
	return &Program{Where: where, source: source, code: code}, nil
}

var mention = regexp.MustCompile(`\$(args|steps)(?:\.([A-Za-z_]\w*)|\.?\[?"([^"\\]+)")`)

// Mentions lists the members of $args or $steps that the source names outright.
func (p *Program) Mentions(variable string) []string {
	var names []string
	for _, match := range mention.FindAllStringSubmatch(p.source, -1) {
		if match[1] == variable {
			names = append(names, match[2]+match[3])
		}
	}
	return names
}

// Error is a failed run. Its message is safe to show to a caller.
type Error struct {
	// Raised is set if the program called error("…") to tell the caller something.
	Raised bool
	// Cause is jq's own account. It may quote the input, so it is for the log only.
	Cause   error
	message string
}

func (e *Error) Error() string { return e.message }

// Run returns the program's one output, or nil if it has none.
func (p *Program) Run(ctx context.Context, input any, vars Vars) (any, error) {
	ctx, stop := supervise(ctx)
	defer stop()
	outputs := p.code.RunWithContext(ctx, input, vars.Args, vars.Caller, vars.Steps, vars.Item, vars.Status)
	var result any
	for count := 0; ; count++ {
		output, ok := outputs.Next()
		if !ok {
			return result, nil
		}
		if err, failed := output.(error); failed {
			return nil, p.explain(ctx, err)
		}
		if count > 0 {
			return nil, &Error{message: fmt.Sprintf("the jq program at %s gave several values; collect them with [ … ]", p.Where)}
		}
		result = output
	}
}

// Encode writes what a program gave, or a decoded value, as JSON.
func Encode(value any) rawjson.Value {
	data, _ := gojq.Marshal(value) // it never returns an error
	return data
}

func (p *Program) explain(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return &Error{message: fmt.Sprintf("the jq program at %s was stopped: %v", p.Where, context.Cause(ctx))}
	}
	if raised, ok := errors.AsType[gojq.ValueError](err); ok {
		if text, ok := raised.Value().(string); ok {
			return &Error{Raised: true, message: text}
		}
	}
	return &Error{Cause: err, message: fmt.Sprintf("the jq program at %s failed; the server's log has the cause", p.Where)}
}
