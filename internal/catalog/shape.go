package catalog

import (
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/postern-mcp/postern/api/v1alpha1"
	"github.com/postern-mcp/postern/internal/expr"
	"github.com/postern-mcp/postern/internal/rawjson"
)

// Shape is what is done to a reply, in the order of its fields. Each may be empty.
type Shape struct {
	Program *expr.Program
	Filter  *rawjson.Filter
	Wrap    string
	Errors  []ErrorMapping
}

// NeedsJSON reports whether only a JSON reply can be given this shape.
func (s *Shape) NeedsJSON() bool { return s.Program != nil || s.Filter != nil || s.Wrap != "" }

// ErrorMapping is what a caller is told for one upstream status.
type ErrorMapping struct {
	Status  int
	Text    string
	Program *expr.Program
}

func (c *compiler) compileShape(spec *v1alpha1.Response, path *field.Path) Shape {
	if spec == nil {
		return Shape{}
	}
	return Shape{
		Program: c.program(spec.JQ, path),
		Filter:  c.filter(spec.Fields, spec.Omit, path),
		Wrap:    spec.Wrap,
		Errors:  c.compileErrors(spec.Errors, path.Child("errors")),
	}
}

func (c *compiler) filter(fields, omit []string, path *field.Path) *rawjson.Filter {
	if _, err := rawjson.NewFilter(nil, omit); err != nil {
		c.fail(path.Child("omit"), "%v", err)
		return nil
	}
	filter, err := rawjson.NewFilter(fields, omit)
	if err != nil {
		c.fail(path.Child("fields"), "%v", err)
	}
	return filter
}

func (c *compiler) compileErrors(specs []v1alpha1.ErrorMapping, path *field.Path) []ErrorMapping {
	var mappings []ErrorMapping
	for i, spec := range specs {
		mappings = append(mappings, ErrorMapping{Status: int(spec.Status), Text: spec.Text, Program: c.program(spec.JQ, path.Index(i))})
	}
	return mappings
}
