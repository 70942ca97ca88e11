package catalog

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"golang.org/x/text/language"
	"golang.org/x/text/message"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/postern-mcp/postern/internal/rawjson"
)

// validator checks values against a JSON Schema, which it compiles when first used.
type validator func() (*jsonschema.Schema, error)

func (c *compiler) newValidator(schema rawjson.Value, path *field.Path) validator {
	if !c.lazySchemas {
		// Compiled only to be checked: most tools never need the large compiled form.
		_, unenforced, err := compileSchema(schema)
		if err != nil {
			c.fail(path, "%v", err)
		}
		for pattern := range unenforced {
			c.warnings = append(c.warnings, fmt.Sprintf("%s: %sthe pattern %q is not RE2, so it is shown to clients but not enforced", path, c.subject, pattern))
		}
	}
	return sync.OnceValues(func() (*jsonschema.Schema, error) {
		compiled, _, err := compileSchema(schema)
		return compiled, err
	})
}

var unicodeEscape = regexp.MustCompile(`\\u([0-9a-fA-F]{4})`)

func compileSchema(schema rawjson.Value) (compiled *jsonschema.Schema, unenforced map[string]bool, err error) {
	document, err := schema.Decode()
	if err != nil {
		return nil, nil, err
	}
	// Under an older draft, format would reject.
	if root, ok := document.(map[string]any); ok {
		delete(root, "$schema")
	}
	var mu sync.Mutex
	unenforced = map[string]bool{}
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(nil) // the default reads local files
	compiler.DefaultDraft(jsonschema.Draft2020)
	compiler.UseRegexpEngine(func(pattern string) (jsonschema.Regexp, error) {
		if compiled, err := regexp.Compile(unicodeEscape.ReplaceAllString(pattern, `\x{$1}`)); err == nil {
			return compiled, nil
		}
		mu.Lock()
		defer mu.Unlock()
		unenforced[pattern] = true
		return regexp.MustCompile(""), nil
	})
	const location = "schema:///root"
	if err = compiler.AddResource(location, document); err == nil {
		compiled, err = compiler.Compile(location)
	}
	if invalid, ok := errors.AsType[*jsonschema.SchemaValidationError](err); ok {
		err = fmt.Errorf("not a valid JSON Schema: %s", describe(invalid.Err, "at"))
	}
	return compiled, unenforced, err
}

// check names each fault as found at `noun "a.b"`.
func (v validator) check(value rawjson.Value, noun string) error {
	schema, err := v()
	if err != nil {
		return fmt.Errorf("the tool's schema cannot be used: %w", err)
	}
	tree, err := value.Decode()
	if err != nil {
		return err
	}
	if hasHugeNumber(tree) {
		return errors.New("a number has more than 400 digits, or an exponent of more than three")
	}
	if err := schema.Validate(tree); err != nil {
		return errors.New(describe(err, noun))
	}
	return nil
}

// hasHugeNumber guards the validator, which expands 1e999999 to all its digits.
func hasHugeNumber(tree any) bool {
	switch tree := tree.(type) {
	case json.Number:
		_, exponent, _ := strings.Cut(strings.ToLower(string(tree)), "e")
		return len(tree) > 400 || len(strings.TrimLeft(exponent, "+-0")) > 3
	case []any:
		for _, item := range tree {
			if hasHugeNumber(item) {
				return true
			}
		}
	case map[string]any:
		for _, member := range tree {
			if hasHugeNumber(member) {
				return true
			}
		}
	}
	return false
}

// describe puts the first few innermost faults on one line.
func describe(err error, noun string) string {
	const mostFaults, mostCharacters = 5, 300
	root, ok := errors.AsType[*jsonschema.ValidationError](err)
	if !ok {
		return err.Error()
	}
	printer := message.NewPrinter(language.English)
	var faults []string
	var visit func(*jsonschema.ValidationError)
	visit = func(fault *jsonschema.ValidationError) {
		for _, cause := range fault.Causes {
			visit(cause)
		}
		if len(fault.Causes) > 0 || len(faults) == mostFaults {
			return
		}
		text := fault.ErrorKind.LocalizedString(printer)
		if len(fault.InstanceLocation) > 0 {
			text = fmt.Sprintf("%s %.100q: %s", noun, strings.Join(fault.InstanceLocation, "."), text)
		}
		faults = append(faults, fmt.Sprintf("%.*s", mostCharacters, text))
	}
	visit(root)
	return strings.Join(faults, "; ")
}

// Output is the schema of a tool's structured results.
type Output struct {
	schema    rawjson.Value
	isObject  bool
	validator validator
}

func (c *compiler) compileOutput(spec *apiextensionsv1.JSON, path *field.Path) *Output {
	if spec == nil {
		return nil
	}
	output := newOutput(rawjson.Trim(spec.Raw))
	output.validator = c.newValidator(output.schema, path)
	return output
}

func newOutput(schema rawjson.Value) *Output {
	return &Output{schema: schema, isObject: string(schema.Get("type")) == `"object"`}
}

// shownIn reports whether a revision can carry such results. Legacy ones take objects only.
func (o *Output) shownIn(revision Revision) bool {
	return o != nil && (revision >= Modern || revision >= Rev20250618 && o.isObject)
}

// Check says how a result departs from the schema.
func (o *Output) Check(result rawjson.Value) error { return o.validator.check(result, "member") }
