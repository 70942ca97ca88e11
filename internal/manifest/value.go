package manifest

import (
	"fmt"
	"math"
	"regexp"
	"strconv"

	"go.yaml.in/yaml/v3"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

const (
	maxDepth = 200
	// maxExpansion bounds what a file's aliases may stand for, in bytes, with
	// each value counted as nodeCost more than its text.
	maxExpansion = 16 << 20
	nodeCost     = 16
)

// booleans are the words that kubectl, which reads YAML 1.1, takes for true and false.
var booleans = map[string]bool{
	"y": true, "Y": true, "yes": true, "Yes": true, "YES": true, "on": true, "On": true, "ON": true,
	"n": false, "N": false, "no": false, "No": false, "NO": false, "off": false, "Off": false, "OFF": false,
}

var leadingZero = regexp.MustCompile(`^[-+]?0[0-9_]+$`)

// converter turns the trees of one file into the JSON values that kubectl
// would send, and refuses what kubectl would silently misread.
type converter struct {
	errs field.ErrorList
	// fatal is set once a limit is passed, and ends all work.
	fatal *syntaxError

	depth, aliases, expansion int
}

func (c *converter) fail(path *field.Path, format string, args ...any) {
	c.errs = append(c.errs, field.Invalid(path, field.OmitValueType{}, fmt.Sprintf(format, args...)))
}

// value converts node. shape is its part of the CRD, or nil if it has none.
func (c *converter) value(node *yaml.Node, shape *schema.Structural, path *field.Path) any {
	c.depth++
	defer func() { c.depth-- }()
	if !c.afford(node) {
		return nil
	}
	switch node.Kind {
	case yaml.AliasNode:
		c.aliases++
		defer func() { c.aliases-- }()
		return c.value(node.Alias, shape, path)
	case yaml.MappingNode:
		return c.mapping(node, shape, path)
	case yaml.SequenceNode:
		if shape != nil {
			shape = shape.Items
		}
		items := make([]any, len(node.Content))
		for i, item := range node.Content {
			items[i] = c.value(item, shape, path.Index(i))
		}
		return items
	}
	return c.scalar(node, shape, path)
}

func (c *converter) afford(node *yaml.Node) bool {
	if c.aliases > 0 {
		c.expansion += nodeCost + len(node.Value)
	}
	switch {
	case c.fatal != nil:
	case c.depth > maxDepth:
		c.fatal = &syntaxError{node.Line, fmt.Sprintf("values are nested more than %d deep, or an alias contains itself", maxDepth)}
	case c.expansion > maxExpansion:
		c.fatal = &syntaxError{node.Line, fmt.Sprintf("the file's aliases expand to more than %d MiB", maxExpansion>>20)}
	}
	return c.fatal == nil
}

// guards are the lists whose silent absence would open something.
var guards = map[string]bool{"roles": true, "writeRoles": true, "fields": true, "omit": true, "include": true, "exclude": true}

func (c *converter) mapping(node *yaml.Node, shape *schema.Structural, path *field.Path) map[string]any {
	object := make(map[string]any, len(node.Content)/2)
	var merged []*yaml.Node
	for key, value := range pairs(node) {
		if !c.afford(key) {
			return nil
		}
		at := path.Child(key.Value)
		_, repeated := object[key.Value]
		switch truth, isBoolean := booleanWord(key); {
		case key.ShortTag() == mergeTag:
			merged = append(merged, mergedMappings(value)...)
			continue
		case key.Kind != yaml.ScalarNode:
			c.fail(path, "a key is not plain text; put values that start with { in quotes")
			continue
		case isBoolean:
			c.fail(at, "kubectl reads the key %s as %t; put it in quotes", key.Value, truth)
		case repeated:
			c.fail(at, "is set again on line %d", key.Line)
		case value.ShortTag() == "!!null" && guards[key.Value] && property(shape, key.Value) != nil:
			c.fail(at, "is empty, which a cluster takes for absent; fill it in or remove it")
		}
		object[key.Value] = c.value(value, property(shape, key.Value), at)
	}
	for _, from := range merged {
		inherited, ok := c.value(from, shape, path).(map[string]any)
		if !ok {
			c.fail(path, "<< takes a mapping or a list of mappings")
		}
		for key, value := range inherited {
			if _, overridden := object[key]; !overridden {
				object[key] = value
			}
		}
	}
	return object
}

func property(shape *schema.Structural, name string) *schema.Structural {
	if shape != nil {
		if child, ok := shape.Properties[name]; ok {
			return &child
		}
	}
	return nil
}

func booleanWord(node *yaml.Node) (truth, ok bool) {
	truth, ok = booleans[node.Value]
	return truth, ok && node.Style == 0
}

func (c *converter) scalar(node *yaml.Node, shape *schema.Structural, path *field.Path) any {
	if truth, ok := booleanWord(node); ok {
		if shape == nil || shape.Type != "boolean" {
			c.fail(path, "kubectl reads %s as %t; put it in quotes, or write %[2]t", node.Value, truth)
		}
		return truth
	}
	switch node.ShortTag() {
	case "!!str", "!!timestamp", mergeTag:
		return node.Value
	case "!!null":
		return nil
	case "!!bool":
		if truth, err := strconv.ParseBool(node.Value); err == nil {
			return truth
		}
	case "!!binary":
		var text string
		if node.Decode(&text) == nil {
			return text
		}
	case "!!int", "!!float":
		return c.number(node, path)
	}
	c.fail(path, "the value's tag is unknown or does not fit it; put values that start with ! in quotes")
	return nil
}

// number returns an int64 if the number is one, else a float64, as the API server holds it.
func (c *converter) number(node *yaml.Node, path *field.Path) any {
	if leadingZero.MatchString(node.Value) {
		c.fail(path, "kubectl reads a number that starts with 0 as octal, or drops the zero; put it in quotes, or remove the zero")
	}
	var whole int64
	if node.ShortTag() == "!!int" && node.Decode(&whole) == nil {
		return whole
	}
	var number float64
	if node.Decode(&number) != nil || math.IsInf(number, 0) || math.IsNaN(number) {
		c.fail(path, "is not a number that JSON can hold")
		return nil
	}
	if whole = int64(number); float64(whole) == number && math.Abs(number) < 1<<53 {
		return whole
	}
	return number
}
