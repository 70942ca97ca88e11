package manifest

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

// Problem is one fault or warning. It never quotes a field's value, which may
// be a key pasted in the wrong place.
type Problem struct {
	File string `json:"file,omitempty"`
	Line int    `json:"line,omitempty"`
	// Object is Kind/name.
	Object  string `json:"object,omitempty"`
	Field   string `json:"field,omitempty"`
	Message string `json:"message"`
	// Warning marks what a cluster would accept, though it is probably not meant.
	Warning bool `json:"warning,omitempty"`
}

func (p Problem) String() string {
	parts := []string{p.File, "", p.Object, p.Field, p.Message}
	if p.Line > 0 {
		parts[0] += ":" + strconv.Itoa(p.Line)
	}
	if p.Warning {
		parts[1] = "warning"
	}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ": ")
}

func (p Problem) asWarning() Problem {
	p.Warning = true
	return p
}

// Problems are faults and warnings.
type Problems []Problem

// Faults leaves the warnings out.
func (ps Problems) Faults() Problems {
	return slices.DeleteFunc(slices.Clone(ps), func(p Problem) bool { return p.Warning })
}

// Err returns the faults, one to a line, or nil if there are none.
func (ps Problems) Err() error {
	if faults := ps.Faults(); len(faults) > 0 {
		return fmt.Errorf("%s", faults)
	}
	return nil
}

func (ps Problems) String() string {
	lines := make([]string, len(ps))
	for i, p := range ps {
		lines[i] = p.String()
	}
	return strings.Join(lines, "\n")
}

// Sort orders by file and line.
func (ps Problems) Sort() {
	slices.SortStableFunc(ps, func(a, b Problem) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Field, b.Field))
	})
}

// origin is where an object was written.
type origin struct {
	file, kind, name string
	node             *yaml.Node
}

// origin returns where object was written; one made in memory has only a name.
func (s *Set) origin(object Object) *origin {
	if o := s.origins[object]; o != nil {
		return o
	}
	return &origin{kind: strings.TrimPrefix(fmt.Sprintf("%T", object), "*v1alpha1."), name: object.GetName()}
}

func (o *origin) fault(path, message string) Problem {
	return Problem{File: o.file, Line: o.line(path), Object: strings.TrimSuffix(o.kind+"/"+o.name, "/"), Field: path, Message: message}
}

// inBody is how the API server's messages repeat the field.
var inBody = regexp.MustCompile(`^\S* ?in body `)

func (o *origin) faults(errs field.ErrorList) Problems {
	var problems Problems
	for _, err := range errs {
		message := inBody.ReplaceAllString(err.Detail, "")
		switch {
		case err.Type == field.ErrorTypeDuplicate:
			message = err.ErrorBody()
		case message == "":
			message = err.Type.String()
		case strings.HasPrefix(message, "must be of type string"):
			message = mustBeText
		}
		problems = append(problems, o.fault(strings.TrimPrefix(err.Field, "<nil>"), message))
	}
	return problems
}

const mustBeText = "must be a string; put the value in quotes"

// line returns the line of the field at path, or of its nearest parent that is there.
func (o *origin) line(path string) int {
	if o.node == nil {
		return 0
	}
	node, line := o.node, o.node.Line
	for path != "" && node != nil {
		var at int
		if node, at, path = descend(node, path); node != nil {
			line = at
		}
	}
	return line
}

// descend follows the first step of path: "name", "[name]" or "[index]". It
// matches whole keys, since a label's name has dots of its own.
func descend(node *yaml.Node, path string) (child *yaml.Node, line int, rest string) {
	node, path = dealias(node), strings.TrimPrefix(path, ".")
	if node.Kind == yaml.SequenceNode {
		digits, rest, _ := strings.Cut(strings.TrimPrefix(path, "["), "]")
		if i, err := strconv.Atoi(digits); err == nil && i >= 0 && i < len(node.Content) {
			return node.Content[i], node.Content[i].Line, rest
		}
		return nil, 0, ""
	}
	for key, value := range pairs(node) {
		if rest, ok := strings.CutPrefix(path, "["+key.Value+"]"); ok {
			return value, key.Line, rest
		}
		if rest, ok := strings.CutPrefix(path, key.Value); ok && (rest == "" || rest[0] == '.' || rest[0] == '[') {
			return value, key.Line, rest
		}
	}
	return nil, 0, ""
}
