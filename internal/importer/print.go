package importer

import (
	"bytes"
	"encoding/json"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/runtime"
)

// kubectl reads YAML 1.1, where these words are booleans or null, and much that starts with a digit is a number or a date.
var (
	notText   = regexp.MustCompile(`^(?i:y|n|yes|no|on|off|true|false|null)$`)
	plainText = regexp.MustCompile(`^[A-Za-z_/$]`)
)

// Print writes the gateway and its tool sets as YAML.
func (r *Result) Print(w io.Writer) error {
	sets, err := r.ToolSets()
	if err != nil {
		return err
	}
	if err := printObject(w, r.Gateway); err != nil {
		return err
	}
	for _, set := range sets {
		if _, err := io.WriteString(w, "---\n"); err != nil {
			return err
		}
		if err := printObject(w, set); err != nil {
			return err
		}
	}
	return nil
}

// printObject goes from JSON to YAML token by token, which keeps the fields' order and every number's digits.
func printObject(w io.Writer, object runtime.Object) error {
	data, err := json.Marshal(object)
	if err != nil {
		return err
	}
	root, err := yamlNode(jsontext.NewDecoder(bytes.NewBuffer(data)))
	if err != nil {
		return err
	}
	encoder := yaml.NewEncoder(w)
	encoder.SetIndent(2)
	if err := encoder.Encode(root); err != nil {
		return err
	}
	return encoder.Close()
}

func yamlNode(decoder *jsontext.Decoder) (*yaml.Node, error) {
	token, err := decoder.ReadToken()
	if err != nil {
		return nil, err
	}
	node, end := &yaml.Node{Kind: yaml.MappingNode}, jsontext.KindEndObject
	switch token.Kind() {
	case jsontext.KindBeginObject:
	case jsontext.KindBeginArray:
		node.Kind, end = yaml.SequenceNode, jsontext.KindEndArray
	case jsontext.KindString:
		return textNode(token.String()), nil
	default:
		return &yaml.Node{Kind: yaml.ScalarNode, Value: token.String()}, nil
	}
	// A short list of scalars, or the like of {type: string}, reads better on one line.
	const shortLine = 48
	start, flat := decoder.InputOffset(), true
	for decoder.PeekKind() != end {
		item, err := yamlNode(decoder)
		if err != nil {
			return nil, err
		}
		node.Content, flat = append(node.Content, item), flat && item.Kind == yaml.ScalarNode && item.Style != yaml.LiteralStyle
	}
	if flat && decoder.InputOffset()-start <= shortLine {
		node.Style = yaml.FlowStyle
	}
	if node.Kind == yaml.MappingNode {
		putLeadingKeysFirst(node)
	}
	_, err = decoder.ReadToken()
	return node, err
}

// leadingKeys go where people write them. A schema's keys are otherwise sorted.
var leadingKeys = []string{"apiVersion", "kind", "name", "title", "type", "description"}

func putLeadingKeysFirst(mapping *yaml.Node) {
	rank := func(member []*yaml.Node) int {
		if at := slices.Index(leadingKeys, member[0].Value); at >= 0 {
			return at
		}
		return len(leadingKeys)
	}
	members := slices.SortedStableFunc(slices.Chunk(mapping.Content, 2), func(a, b []*yaml.Node) int { return rank(a) - rank(b) })
	mapping.Content = slices.Concat(members...)
}

func textNode(text string) *yaml.Node {
	node := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: text}
	unusual := func(r rune) bool { return r != '\n' && !unicode.IsPrint(r) }
	switch {
	case !plainText.MatchString(text) || notText.MatchString(text) || strings.ContainsFunc(text, unusual) || strings.HasSuffix(text, "\n"):
		node.Style = yaml.DoubleQuotedStyle
	case strings.Contains(text, "\n"):
		node.Style = yaml.LiteralStyle
	}
	return node
}
