package openapi

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/postern-mcp/postern/internal/prose"
)

const (
	// A schema up to this size is written out wherever it is used, since not every client follows $ref.
	repeatableBytes = 1024
	// At this depth a schema moves to $defs, so that a long chain of $refs nests no deeper.
	maxInlineDepth  = 16
	maxDefaultBytes = 512
)

// object is part of an input schema being written.
type object = map[string]any

// place is where a schema is to be written.
type place struct {
	use
	out   object
	depth int
	// label names the schema in $defs if no $ref does.
	label string
}

// placement is a schema's body, and all the places that it goes.
type placement struct {
	name   string
	body   object
	places []object
	deep   bool
}

// inputWriter writes one tool's input schema. It goes level by level, so that when
// a budget runs out, what is left open is the deepest part.
type inputWriter struct {
	schemas          *schemas
	queue            []place
	placements       []*placement
	placed           map[*schema]*placement
	structureLeft    int
	descriptionsLeft int
}

// inputSchema returns the self-contained JSON Schema of a tool's arguments.
func (s *schemas) inputSchema(arguments []argument) ([]byte, error) {
	w := inputWriter{schemas: s, placed: map[*schema]*placement{}, structureLeft: structureBudget, descriptionsLeft: descriptionBudget}
	properties := object{}
	root := object{"type": "object", "properties": properties}
	var required []string
	for _, a := range arguments {
		properties[a.name] = w.enqueue(a.value, 0, a.name)
		if a.required {
			required = append(required, a.name)
		}
	}
	if len(required) > 0 {
		root["required"] = required
	}
	for i := 0; i < len(w.queue); i++ {
		if err := w.write(w.queue[i]); err != nil {
			return nil, err
		}
	}
	if definitions := w.settle(); len(definitions) > 0 {
		root["$defs"] = definitions
	}

	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(root); err != nil {
		return nil, err
	}
	if out.Len() > maxInputBytes {
		return nil, fmt.Errorf("its arguments take more than the limit of %d KiB to describe", maxInputBytes>>10)
	}
	return bytes.Clone(bytes.TrimSpace(out.Bytes())), nil
}

func (w *inputWriter) enqueue(u use, depth int, label string) object {
	out := object{}
	w.queue = append(w.queue, place{use: u, out: out, depth: depth, label: label})
	return out
}

func (w *inputWriter) write(p place) error {
	if err := w.schemas.expand(p.schema); err != nil {
		return err
	}
	w.annotate(p)
	earlier := w.placed[p.schema]
	switch {
	case earlier != nil && w.roomAfter(p.schema, min(repeatableBytes, w.structureLeft)) < 0:
		earlier.places = append(earlier.places, p.out)
	case p.size > w.structureLeft:
		maps.Copy(p.out, outline(p.schema))
	default:
		w.structureLeft -= p.size
		fresh := &placement{name: cmp.Or(p.name, p.label), places: []object{p.out}}
		if p.depth >= maxInlineDepth && len(p.children) > 0 {
			fresh.deep, p.depth = true, 0
		}
		fresh.body = w.body(p)
		w.placed[p.schema] = fresh
		w.placements = append(w.placements, fresh)
	}
	return nil
}

func (w *inputWriter) annotate(p place) {
	if description := prose.Shorten(p.description, maxArgumentDescription); description != "" && len(description) <= w.descriptionsLeft {
		w.descriptionsLeft -= len(description)
		p.out["description"] = description
	}
	if p.deprecated {
		p.out["deprecated"] = true
	}
	if p.defaultValue == nil || p.defaultValue.kind() == jsontext.KindNull || len(p.defaultValue.raw) > maxDefaultBytes {
		return
	}
	if _, storable := numberOf(p.defaultValue); storable || p.defaultValue.kind() != jsontext.KindNumber {
		if value := valueAs(p.types, p.defaultValue); value != nil {
			w.structureLeft -= len(value)
			p.out["default"] = value
		}
	}
}

// roomAfter returns what is left of room once s is written out in full. It is
// negative if s does not fit, which a schema that holds itself never does.
func (w *inputWriter) roomAfter(s *schema, room int) int {
	if w.schemas.expand(s) != nil {
		return -1
	}
	room -= s.size
	for _, c := range s.children {
		if room < 0 {
			break
		}
		room = w.roomAfter(c.schema, room)
	}
	return room
}

// outline says only what kind of value a schema wants.
func outline(s *schema) object {
	out := object{}
	if len(s.types) == 1 {
		out["type"] = s.types[0]
	} else if len(s.types) > 1 {
		out["type"] = s.types
	}
	if s.is("array") {
		out["items"] = object{}
	}
	return out
}

func (w *inputWriter) body(p place) object {
	body := outline(p.schema)
	maps.Copy(body, p.assertions)
	if len(p.required) > 0 {
		body["required"] = p.required
	}
	choices := map[int][]object{}
	for _, c := range p.children {
		if c.keyword == "not" || c.keyword == "if" {
			w.writeCondition(body, c)
			continue
		}
		out := w.enqueue(c.use, p.depth+1, cmp.Or(c.key, p.label))
		switch c.keyword {
		case "properties", "patternProperties":
			if body[c.keyword] == nil {
				body[c.keyword] = object{}
			}
			body[c.keyword].(object)[c.key] = out
		case "prefixItems":
			tuple, _ := body[c.keyword].([]object)
			body[c.keyword] = append(tuple, out)
		case "anyOf":
			choices[c.choice] = append(choices[c.choice], out)
		default:
			body[c.keyword] = out
		}
	}
	var all []object
	for _, choice := range slices.Sorted(maps.Keys(choices)) {
		all = append(all, object{"anyOf": choices[choice]})
	}
	if len(all) == 1 {
		maps.Copy(body, all[0])
	} else if len(all) > 1 {
		body["allOf"] = all
	}
	return body
}

// writeCondition writes a `not` or an `if` whole or not at all: left partly open,
// it would match more, and so refuse valid arguments.
func (w *inputWriter) writeCondition(body object, c child) {
	if w.roomAfter(c.schema, min(repeatableBytes, w.structureLeft)) < 0 {
		return
	}
	own := inputWriter{schemas: w.schemas, placed: map[*schema]*placement{}, structureLeft: structureBudget}
	out := own.enqueue(c.use, 0, c.keyword)
	for i := 0; i < len(own.queue); i++ {
		_ = own.write(own.queue[i]) // roomAfter has expanded all of it
	}
	w.structureLeft -= structureBudget - own.structureLeft
	w.placements = append(w.placements, own.placements...)
	body[c.keyword] = out
}

// settle puts each body in its one place, or in $defs with a $ref in each of its places.
func (w *inputWriter) settle() object {
	definitions := object{}
	for _, p := range w.placements {
		if len(p.places) == 1 && !p.deep {
			maps.Copy(p.places[0], p.body)
			continue
		}
		name := freeName(cmp.Or(PlainName(p.name), "schema"), func(name string) bool { return definitions[name] != nil })
		definitions[name] = p.body
		for _, out := range p.places {
			out["$ref"] = "#/$defs/" + name
		}
	}
	return definitions
}
