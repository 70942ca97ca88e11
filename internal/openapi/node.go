package openapi

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// node is a value in a document. It is taken apart only when asked, since most
// of a large document is replies and examples, which tools do not need.
// A nil node is an absent value, and every method accepts one.
type node struct {
	// file is where the value stands, and what its $refs are relative to.
	file *url.URL
	raw  jsontext.Value

	members map[string]*node
	items   []*node
}

func literal(text string) *node { return &node{raw: jsontext.Value(text)} }

func (n *node) kind() jsontext.Kind {
	if n == nil {
		return jsontext.KindInvalid
	}
	return n.raw.Kind()
}

func (n *node) isObject() bool { return n.kind() == jsontext.KindBeginObject }
func (n *node) isArray() bool  { return n.kind() == jsontext.KindBeginArray }

// isTrue and isFalse also take the quoted word.
func (n *node) isTrue() bool  { return strings.EqualFold(n.text(), "true") }
func (n *node) isFalse() bool { return strings.EqualFold(n.text(), "false") }

// get returns an object's member.
func (n *node) get(name string) *node { return n.object()[name] }

// names lists an object's members, sorted, so that no result depends on their order.
func (n *node) names() []string { return slices.Sorted(maps.Keys(n.object())) }

func (n *node) object() map[string]*node {
	if !n.isObject() {
		return nil
	}
	if n.members == nil {
		values := n.split()
		n.members = make(map[string]*node, len(values)/2)
		for pair := range slices.Chunk(values, 2) {
			n.members[pair[0].text()] = pair[1]
		}
	}
	return n.members
}

func (n *node) array() []*node {
	if !n.isArray() {
		return nil
	}
	if n.items == nil {
		n.items = n.split()
	}
	return n.items
}

// split returns an array's items, or an object's names and values in turn. They share n's bytes.
func (n *node) split() []*node {
	// parse has checked the text, so the only error left is to meet the closing bracket.
	decoder := jsontext.NewDecoder(bytes.NewBuffer(n.raw), jsontext.AllowDuplicateNames(true))
	_, _ = decoder.ReadToken()
	var values []*node
	for {
		value, err := decoder.ReadValue()
		if err != nil {
			return values
		}
		end := int(decoder.InputOffset())
		values = append(values, &node{file: n.file, raw: n.raw[end-len(value) : end]})
	}
}

// text returns a string, or a number or boolean as it is written: YAML's authors
// rarely quote `version: 1.0`.
func (n *node) text() string {
	switch n.kind() {
	case jsontext.KindString:
		text, _ := jsontext.AppendUnquote(nil, n.raw)
		return string(text)
	case jsontext.KindNumber, jsontext.KindTrue, jsontext.KindFalse:
		return string(n.raw)
	}
	return ""
}

// texts returns an array of text. A lone string counts as a list of one.
func (n *node) texts() []string {
	if n.kind() == jsontext.KindString {
		return []string{n.text()}
	}
	var texts []string
	for _, item := range n.array() {
		texts = append(texts, item.text())
	}
	return texts
}

// decode fills one of kin-openapi's objects from the named members, whether or not
// their author quoted them. Schemas never pass through here, since kin-openapi
// would round their numbers to float64.
func (n *node) decode(into json.Unmarshaler, texts, flags []string) error {
	members := map[string]any{}
	for _, name := range texts {
		members[name] = n.get(name).text()
	}
	for _, name := range flags {
		switch flag := n.get(name); {
		case flag.isTrue() || flag.isFalse():
			members[name] = flag.isTrue()
		case flag.text() != "":
			return fmt.Errorf("%s must be true or false", name)
		}
	}
	data, err := json.Marshal(members)
	if err != nil {
		return err
	}
	return into.UnmarshalJSON(data)
}
