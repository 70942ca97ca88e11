package manifest

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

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
	outline
}

// origin returns where object was written; one made in memory has only a name.
func (s *Set) origin(object Object) *origin {
	if o := s.origins[object]; o != nil {
		return o
	}
	return &origin{kind: strings.TrimPrefix(fmt.Sprintf("%T", object), "*v1alpha1."), name: object.GetName()}
}

func (o *origin) fault(path, message string) Problem {
	return Problem{File: o.file, Line: o.lineOf(path), Object: strings.TrimSuffix(o.kind+"/"+o.name, "/"), Field: path, Message: message}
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
		case strings.HasPrefix(message, "must be of type string") && durationField.MatchString(err.Field):
			message = "must be a length of time with its unit, such as 30s"
		case strings.HasPrefix(message, "must be of type string"):
			message = mustBeText
		case strings.HasPrefix(message, "must be of type integer"):
			message = "must be a whole number, without quotes"
		case strings.HasPrefix(message, "must be of type date-time"), strings.HasPrefix(message, "should match") && strings.HasSuffix(err.Field, ".expiresAt"):
			message = "must be an RFC 3339 time, such as 2030-01-31T12:00:00Z"
		}
		problems = append(problems, o.fault(strings.TrimPrefix(err.Field, "<nil>"), message))
	}
	// A time fails both its pattern and its format.
	return slices.Compact(problems)
}

var durationField = regexp.MustCompile(`\.(timeout|ttl|refresh)$`)

const mustBeText = "must be a string; put the value in quotes"
