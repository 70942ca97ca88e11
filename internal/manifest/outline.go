package manifest

import (
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// outline is the lines of a value and of its parts. A server keeps it for as
// long as it runs, and it takes a fraction of the memory of the parsed tree.
type outline struct {
	// step is the part's key or index in its parent.
	step  string
	line  int
	parts []outline
}

func outlineOf(node *yaml.Node, step string, line int) outline {
	o := outline{step: step, line: line}
	if node.Kind == yaml.SequenceNode {
		o.parts = make([]outline, len(node.Content))
		for i, item := range node.Content {
			o.parts[i] = outlineOf(item, strconv.Itoa(i), item.Line)
		}
		return o
	}
	o.parts = make([]outline, 0, len(node.Content)/2)
	for key, value := range pairs(node) {
		o.parts = append(o.parts, outlineOf(value, key.Value, key.Line))
	}
	return o
}

// lineOf returns the line of the field at path, or of its nearest parent that
// is there. It matches whole keys, since a label's name has dots of its own.
func (o *outline) lineOf(path string) int {
	path = strings.TrimPrefix(path, ".")
	for i := range o.parts {
		part := &o.parts[i]
		if rest, ok := strings.CutPrefix(path, "["+part.step+"]"); ok {
			return part.lineOf(rest)
		}
		if rest, ok := strings.CutPrefix(path, part.step); ok && (rest == "" || rest[0] == '.' || rest[0] == '[') {
			return part.lineOf(rest)
		}
	}
	return o.line
}
