package openapi

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v3"
)

// aliasAllowance is how many nodes aliases may add to a document.
const aliasAllowance = 2_000_000

var (
	errAliases = fmt.Errorf("the document's YAML aliases expand to more than the limit of %d values", aliasAllowance)
	// A code such as 01234 is no number to its author, least of all an octal one.
	leadingZero = regexp.MustCompile(`^[-+]?0[0-9]`)
)

// yamlToJSON reads YAML 1.2, as OpenAPI asks: NO and 2024-01-01 are text, and numbers keep their digits.
func yamlToJSON(text []byte) (jsontext.Value, error) {
	if len(text) > maxYAMLBytes {
		return nil, fmt.Errorf("the document is larger than the limit of %d MiB for YAML; give it as JSON", maxYAMLBytes>>20)
	}
	root, err := onlyYAMLDocument(text)
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	writer := yamlWriter{encoder: jsontext.NewEncoder(&out), nodesLeft: len(text) + aliasAllowance}
	if err := writer.write(root); err != nil {
		return nil, err
	}
	return bytes.TrimSpace(out.Bytes()), nil
}

func onlyYAMLDocument(text []byte) (*yaml.Node, error) {
	var root *yaml.Node
	for decoder := yaml.NewDecoder(bytes.NewReader(text)); ; {
		var document yaml.Node
		switch err := decoder.Decode(&document); {
		case errors.Is(err, io.EOF) && root == nil:
			return nil, errors.New("the document is empty")
		case errors.Is(err, io.EOF):
			return root, nil
		case err != nil && strings.Contains(err.Error(), "exceeded max depth"):
			return nil, errTooDeep
		case err != nil:
			return nil, fmt.Errorf("the document is truncated or not valid YAML: %s", strings.TrimPrefix(err.Error(), "yaml: "))
		case document.Content[0].ShortTag() == "!!null":
		case root != nil:
			return nil, fmt.Errorf("line %d: a second YAML document begins; an OpenAPI file holds one", document.Line)
		default:
			root = document.Content[0]
		}
	}
}

type yamlWriter struct {
	encoder   *jsontext.Encoder
	nodesLeft int
}

// visit counts a node against the limits and looks through an alias.
func (w *yamlWriter) visit(n *yaml.Node, depth int) (*yaml.Node, error) {
	w.nodesLeft--
	switch {
	case depth > maxNesting:
		return nil, errTooDeep
	case w.nodesLeft < 0:
		return nil, errAliases
	case w.encoder.OutputOffset() > MaxBytes:
		return nil, errTooLarge
	case n.Kind == yaml.AliasNode:
		return n.Alias, nil
	}
	return n, nil
}

func (w *yamlWriter) write(n *yaml.Node) error {
	n, err := w.visit(n, w.encoder.StackDepth())
	if err != nil {
		return err
	}
	switch n.Kind {
	case yaml.MappingNode:
		return w.between(jsontext.BeginObject, jsontext.EndObject, func() error {
			return w.writeMembers(n, map[string]bool{}, 0)
		})
	case yaml.SequenceNode:
		return w.between(jsontext.BeginArray, jsontext.EndArray, func() error {
			for _, item := range n.Content {
				if err := w.write(item); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return w.writeScalar(n)
}

func (w *yamlWriter) between(begin, end jsontext.Token, content func() error) error {
	if err := w.encoder.WriteToken(begin); err != nil {
		return err
	}
	if err := content(); err != nil {
		return err
	}
	return w.encoder.WriteToken(end)
}

// writeMembers writes a mapping's own members, then those that it merges with << and does not have.
func (w *yamlWriter) writeMembers(mapping *yaml.Node, written map[string]bool, mergeDepth int) error {
	var merged []*yaml.Node
	for i := 0; i < len(mapping.Content); i += 2 {
		key, err := w.visit(mapping.Content[i], mergeDepth)
		if err != nil {
			return err
		}
		switch value := mapping.Content[i+1]; {
		case key.Kind != yaml.ScalarNode:
			return fmt.Errorf("line %d: a key must be text; quote it if it holds braces", key.Line)
		case key.ShortTag() == "!!merge" && value.Kind == yaml.SequenceNode:
			merged = append(merged, value.Content...)
		case key.ShortTag() == "!!merge":
			merged = append(merged, value)
		case written[key.Value] && mergeDepth == 0:
			return duplicateKey(key.Line, key.Value)
		case !written[key.Value]:
			written[key.Value] = true
			if err := w.encoder.WriteToken(jsontext.String(key.Value)); err != nil {
				return err
			}
			if err := w.write(value); err != nil {
				return err
			}
		}
	}
	for _, other := range merged {
		other, err := w.visit(other, mergeDepth)
		if err != nil {
			return err
		}
		if other.Kind != yaml.MappingNode {
			return fmt.Errorf("line %d: << can merge only mappings", other.Line)
		}
		if err := w.writeMembers(other, written, mergeDepth+1); err != nil {
			return err
		}
	}
	return nil
}

func (w *yamlWriter) writeScalar(n *yaml.Node) error {
	switch n.ShortTag() {
	case "!!null":
		return w.encoder.WriteToken(jsontext.Null)
	case "!!bool":
		return w.encoder.WriteToken(jsontext.Bool(strings.EqualFold(n.Value, "true")))
	case "!!int", "!!float":
		if number := jsontext.Value(n.Value); number.IsValid() {
			return w.encoder.WriteValue(number)
		}
		// Forms that JSON lacks, such as 0x1F and .5. Infinity stays text.
		var value any
		if !leadingZero.MatchString(n.Value) && n.Decode(&value) == nil {
			if number, err := json.Marshal(value); err == nil {
				return w.encoder.WriteValue(number)
			}
		}
	}
	return w.encoder.WriteToken(jsontext.String(n.Value))
}
