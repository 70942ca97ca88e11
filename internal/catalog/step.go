package catalog

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/postern-mcp/postern/api/v1alpha1"
	"github.com/postern-mcp/postern/internal/expr"
)

// Step is one request of a composed operation.
type Step struct {
	Name string
	// Needs are the places in Tool.Steps of all that must finish first, directly or not.
	Needs    []int
	Request  *Request
	Paginate *Paginate
	// ForEach gives the items, at most MaxEach of them. Nil: the request is sent once.
	ForEach *expr.Program
	MaxEach int
}

// Paging is a way to find the next page.
type Paging uint8

// The ways of paging.
const (
	ByNextLink Paging = iota
	ByLinkHeader
	ByCursor
	ByNumber
)

// Paginate says how to read every page.
type Paginate struct {
	By Paging
	// Items is nil if a page is the array of items.
	Items *expr.Program
	// Next gives the link or the cursor.
	Next *expr.Program
	// Parameter takes the cursor or the number.
	Parameter          string
	FirstPage          int
	MaxPages, MaxItems int
}

func (c *compiler) compileSteps(tool *v1alpha1.Tool, in *Input, toolPath *field.Path) []*Step {
	names := namesOf(tool.Steps, func(s v1alpha1.Step) string { return s.Name })
	steps := make([]*Step, len(tool.Steps))
	for i := range tool.Steps {
		spec, path := &tool.Steps[i], toolPath.Child("steps").Index(i)
		step := &Step{Name: spec.Name}
		step.Request = c.compileRequest(&spec.Request, c.restUpstream(cmp.Or(spec.Upstream, tool.Upstream), path), in, path.Child("request"))
		c.checkParameters(step.Request, path.Child("request"))
		for j, name := range spec.Needs {
			if needed := slices.Index(names, name); needed >= 0 {
				step.Needs = append(step.Needs, needed)
			} else {
				c.fail(path.Child("needs").Index(j), "no step is named %q; %s", name, choices(names))
			}
		}
		if spec.Paginate != nil {
			step.Paginate = c.compilePaginate(spec.Paginate, path.Child("paginate"))
		}
		if spec.ForEach != nil {
			step.ForEach, step.MaxEach = c.program(spec.ForEach.JQ, path.Child("forEach")), int(cmp.Or(spec.ForEach.MaxItems, 1000))
		}
		steps[i] = step
	}
	for i, step := range steps {
		path := toolPath.Child("steps").Index(i)
		step.closeNeeds(steps)
		if slices.Contains(step.Needs, i) {
			c.fail(path.Child("needs"), "step %q needs itself, through the steps that it needs", step.Name)
		}
		// Such a step would read null, and the total would be silently short.
		for _, name := range step.mentionedSteps() {
			if !slices.Contains(step.Needs, slices.Index(names, name)) {
				c.fail(path.Child("needs"), "step %q reads $steps.%s, so it must list %[2]s in needs", step.Name, name)
			}
		}
	}
	return steps
}

// closeNeeds adds what the needed steps need.
func (s *Step) closeNeeds(steps []*Step) {
	for i := 0; i < len(s.Needs); i++ {
		for _, needed := range steps[s.Needs[i]].Needs {
			if !slices.Contains(s.Needs, needed) {
				s.Needs = append(s.Needs, needed)
			}
		}
	}
}

func (s *Step) mentionedSteps() []string {
	programs := []*expr.Program{s.ForEach}
	if s.Paginate != nil {
		programs = append(programs, s.Paginate.Items, s.Paginate.Next)
	}
	if body := s.Request.Body; body != nil && body.Whole != nil {
		programs = append(programs, body.Whole.Program)
	}
	for _, parameter := range s.Request.Parameters {
		programs = append(programs, parameter.Program)
	}
	for _, part := range s.Request.Path {
		if part.Parameter != nil {
			programs = append(programs, part.Parameter.Program)
		}
	}
	var names []string
	for _, program := range programs {
		if program != nil {
			names = append(names, program.Mentions("steps")...)
		}
	}
	return names
}

func (c *compiler) compilePaginate(spec *v1alpha1.Paginate, path *field.Path) *Paginate {
	p := &Paginate{
		Items:    c.expression(spec.Items, path.Child("items")),
		MaxPages: int(cmp.Or(spec.MaxPages, 10_000)),
		MaxItems: int(cmp.Or(spec.MaxItems, 250_000)),
	}
	switch {
	case spec.NextLink != nil:
		p.By, p.Next = ByNextLink, c.expression(spec.NextLink, path.Child("nextLink"))
	case spec.LinkHeader != nil:
		p.By = ByLinkHeader
	case spec.Cursor != nil:
		p.By, p.Parameter, p.Next = ByCursor, spec.Cursor.Parameter, c.program(spec.Cursor.JQ, path.Child("cursor"))
	case spec.Page != nil:
		p.By, p.Parameter, p.FirstPage = ByNumber, cmp.Or(spec.Page.Parameter, "page"), int(*cmp.Or(spec.Page.Start, new(int32(1))))
	default:
		c.fail(path, "set one of nextLink, linkHeader, cursor and page")
	}
	return p
}
