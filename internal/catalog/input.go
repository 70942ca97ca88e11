package catalog

import (
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/postern-mcp/postern/api/v1alpha1"
	"github.com/postern-mcp/postern/internal/rawjson"
)

// Input is a tool's compiled input schema.
type Input struct {
	Properties []Property
	index      map[string]int
	Schema     rawjson.Value
	validator  validator
	// open lets undeclared arguments through; ignoreUnknown drops them.
	open, ignoreUnknown bool
	// plain is set if the root asks for no more than its properties do.
	plain bool
}

// Property is one declared argument.
type Property struct {
	Name     string
	Schema   rawjson.Value
	kinds    rawjson.Kind
	Required bool
	// plain is built when first needed.
	plain func() *plainSchema
}

var (
	// annotations describe and never reject.
	annotations       = []string{"title", "description", "default", "examples", "example", "format", "deprecated", "readOnly", "writeOnly", "$comment", "$schema", "$defs", "definitions"}
	plainRootKeywords = []string{"type", "properties", "required", "additionalProperties"}
	combinators       = []string{"allOf", "anyOf", "oneOf"}
	kindsByType       = map[string]rawjson.Kind{
		"null": rawjson.Null, "boolean": rawjson.Bool, "integer": rawjson.Integer, "number": rawjson.Number,
		"string": rawjson.String, "array": rawjson.Array, "object": rawjson.Object,
	}
)

// maxSchemaHops bounds the search through $ref and combinators, which may cycle.
const maxSchemaHops = 4

func (c *compiler) compileInput(schema rawjson.Value, path *field.Path) *Input {
	schema = completeRoot(rawjson.Trim(schema))
	additional := schema.Get("additionalProperties")
	in := &Input{
		index:         map[string]int{},
		Schema:        schema,
		validator:     c.newValidator(schema, path),
		open:          additional != nil && string(additional) != "false" || schema.Get("patternProperties") != nil,
		ignoreUnknown: c.Spec.Server.UnknownArguments == v1alpha1.IgnoreUnknownArguments,
		plain:         usesOnly(schema, plainRootKeywords...),
	}
	if string(schema.Get("type")) != `"object"` {
		c.fail(path.Child("type"), "the arguments are an object, so the type must be object")
	}
	for name, property := range schema.Get("properties").Members() {
		if !property.Is(rawjson.Object) {
			c.fail(path.Child("properties").Key(string(name)), "a property's schema must be an object, such as {type: string}")
		}
	}
	in.declare(schema, maxSchemaHops)
	for name := range schema.Get("required").Items() {
		if i, declared := in.index[string(name.Text())]; declared {
			in.Properties[i].Required = true
		} else if in.plain = false; !in.open {
			c.fail(path.Child("required"), "%s is required but not among the properties", name)
		}
	}
	return in
}

// completeRoot adds the two members that clients insist on.
func completeRoot(schema rawjson.Value) rawjson.Value {
	root := []byte{'{'}
	if schema.Get("type") == nil {
		root = rawjson.AppendText(root, "type", "object")
	}
	if schema.Get("properties") == nil {
		root = rawjson.AppendMember(root, "properties", rawjson.Value("{}"))
	}
	if len(root) == 1 {
		return schema
	}
	for name, value := range schema.Members() {
		root = rawjson.AppendMember(root, string(name), value)
	}
	return append(root, '}')
}

// declare gathers the properties of a schema and of those that it combines.
func (in *Input) declare(schema rawjson.Value, hops int) {
	for name, property := range schema.Get("properties").Members() {
		if _, known := in.index[string(name)]; known {
			continue
		}
		declared := Property{
			Name:   string(name),
			kinds:  in.kindsOf(property, maxSchemaHops),
			Schema: property,
			plain:  sync.OnceValue(func() *plainSchema { return in.plainSchemaOf(property) }),
		}
		in.index[declared.Name] = len(in.Properties)
		in.Properties = append(in.Properties, declared)
	}
	if hops == 0 || schema == nil {
		return
	}
	in.declare(in.referredBy(schema), hops-1)
	for _, combinator := range combinators {
		for branch := range schema.Get(combinator).Items() {
			in.declare(branch, hops-1)
		}
	}
}

// kindsOf is the kinds that a schema may accept. In doubt it includes more.
func (in *Input) kindsOf(schema rawjson.Value, hops int) rawjson.Kind {
	kinds := rawjson.Any
	if hops == 0 {
		return kinds
	}
	union := func(list rawjson.Value, kindOf func(rawjson.Value) rawjson.Kind) (all rawjson.Kind) {
		for item := range list.Items() {
			all |= kindOf(item)
		}
		return all
	}
	named := func(name rawjson.Value) rawjson.Kind { return kindsByType[string(name.Text())] }
	nested := func(branch rawjson.Value) rawjson.Kind { return in.kindsOf(branch, hops-1) }
	for keyword, value := range schema.Members() {
		switch string(keyword) {
		case "type":
			kinds &= named(value) | union(value, named)
		case "enum":
			kinds &= union(value, rawjson.Value.Kind)
		case "anyOf", "oneOf":
			kinds &= union(value, nested)
		case "allOf":
			for branch := range value.Items() {
				kinds &= nested(branch)
			}
		case "$ref":
			kinds &= nested(in.referredBy(schema))
		}
	}
	return kinds
}

// referredBy follows a schema's $ref within the input, and is nil without one.
func (in *Input) referredBy(schema rawjson.Value) rawjson.Value {
	pointer, local := strings.CutPrefix(string(schema.Get("$ref").Text()), "#/")
	if !local {
		return nil
	}
	target := in.Schema
	for name := range strings.SplitSeq(pointer, "/") {
		target = target.Get(strings.ReplaceAll(strings.ReplaceAll(name, "~1", "/"), "~0", "~"))
	}
	return target
}

func usesOnly(schema rawjson.Value, keywords ...string) bool {
	for keyword := range schema.Members() {
		if name := string(keyword); !slices.Contains(keywords, name) && !slices.Contains(annotations, name) && !strings.HasPrefix(name, "x-") {
			return false
		}
	}
	return true
}

// argument finds a declared argument's place.
func (c *compiler) argument(in *Input, name string, path *field.Path) int {
	i, declared := in.index[name]
	if !declared {
		c.fail(path, "input declares no argument %q; %s", name, in.choices())
		return noArgument
	}
	return i
}

func (in *Input) choices() string {
	return choices(namesOf(in.Properties, func(p Property) string { return p.Name }))
}
