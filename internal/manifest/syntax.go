package manifest

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"regexp"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// syntaxError makes a whole file unreadable.
type syntaxError struct {
	line    int
	message string
}

func (e *syntaxError) Error() string { return fmt.Sprintf("line %d: %s", e.line, e.message) }

// eachTree parses a stream of JSON values or YAML documents, the latter one at
// a time, since a tree is many times the size of its text. As for kubectl, a
// text is YAML unless it is JSON: YAML parsers refuse some of JSON's escapes.
func eachTree(raw []byte, visit func(*yaml.Node)) error {
	text, _, err := transform.Bytes(unicode.BOMOverride(encoding.Nop.NewDecoder()), raw)
	if err != nil {
		return err
	}
	if values, err := jsonTrees(text); err == nil {
		visit(values)
		return nil
	}
	for decoder := yaml.NewDecoder(bytes.NewReader(text)); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return explainYAML(text, err)
		}
		for _, root := range document.Content {
			visit(root)
		}
	}
}

var (
	yamlLine       = regexp.MustCompile(`(?s)^yaml: (?:line (\d+): )?(.*)`)
	foreignComment = regexp.MustCompile(`(?m)^\s*/[/*]`)
)

func explainYAML(text []byte, err error) error {
	match := yamlLine.FindStringSubmatch(err.Error())
	if match == nil {
		return err
	}
	line, _ := strconv.Atoi(match[1])
	message := match[2]
	switch {
	case strings.HasPrefix(message, "unknown anchor"):
		// The library quotes the name, which may be the rest of a password.
		message = "a value starts with *, but no anchor has that name; put the value in quotes"
	case bytes.HasPrefix(bytes.TrimSpace(text), []byte("```")):
		message = "the file starts with a code fence; remove it"
	case foreignComment.Match(text):
		message += "; JSON has no comments, and YAML's start with #"
	case strings.Contains(message, "cannot start any token"):
		message += "; indent with spaces, not tabs, and quote values that start with @, ` or %"
	case strings.HasPrefix(message, "mapping values are not allowed"):
		message += "; check the indentation and the plain space after each colon, and quote values that hold a colon"
	case strings.Contains(message, "UTF-8"):
		message += "; save the file as UTF-8"
	}
	return &syntaxError{line, "not valid YAML or JSON: " + message}
}

// jsonTrees returns JSON values as a YAML list, so that what follows has one input.
func jsonTrees(text []byte) (*yaml.Node, error) {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(text), jsontext.AllowDuplicateNames(true))
	open := []*yaml.Node{{Kind: yaml.SequenceNode}}
	for line, offset := 1, int64(0); ; {
		token, err := decoder.ReadToken()
		if errors.Is(err, io.EOF) && len(open) == 1 {
			return open[0], nil
		} else if err != nil {
			return nil, err
		}
		line += bytes.Count(text[offset:decoder.InputOffset()], []byte("\n"))
		offset = decoder.InputOffset()

		node, parent := &yaml.Node{Kind: yaml.ScalarNode, Line: line, Value: token.String()}, open[len(open)-1]
		switch token.Kind() {
		case '}', ']':
			open = open[:len(open)-1]
			continue
		case '{':
			node.Kind, node.Value, open = yaml.MappingNode, "", append(open, node)
		case '[':
			node.Kind, node.Value, open = yaml.SequenceNode, "", append(open, node)
		case '"':
			node.Style = yaml.DoubleQuotedStyle
		}
		parent.Content = append(parent.Content, node)
	}
}

func dealias(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

// pairs yields the keys and values of a mapping, and nothing of any other node.
func pairs(node *yaml.Node) iter.Seq2[*yaml.Node, *yaml.Node] {
	return func(yield func(key, value *yaml.Node) bool) {
		for i := 0; node.Kind == yaml.MappingNode && i+1 < len(node.Content); i += 2 {
			if !yield(dealias(node.Content[i]), node.Content[i+1]) {
				return
			}
		}
	}
}

// member returns the value of a mapping's key, or an empty node. It looks in
// merged mappings too, and ignores case, so that a document with "Kind:" is
// recognised and then refused rather than passed over.
func member(node *yaml.Node, name string) *yaml.Node {
	found := &yaml.Node{}
	for key, value := range pairs(node) {
		if strings.EqualFold(key.Value, name) {
			return dealias(value)
		}
		if key.ShortTag() != mergeTag {
			continue
		}
		for _, merged := range mergedMappings(value) {
			for key, value := range pairs(dealias(merged)) {
				if found.IsZero() && key.Value == name {
					found = dealias(value)
				}
			}
		}
	}
	return found
}

const mergeTag = "!!merge"

// mergedMappings lists what the value of a "<<" key names.
func mergedMappings(value *yaml.Node) []*yaml.Node {
	if value.Kind == yaml.SequenceNode {
		return value.Content
	}
	return []*yaml.Node{value}
}
