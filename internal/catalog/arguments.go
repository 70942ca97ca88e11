package catalog

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/postern-mcp/postern/internal/rawjson"
)

// Member is a name and its value.
type Member struct {
	Name  string
	Value rawjson.Value
}

// Arguments are the checked arguments of one call.
type Arguments struct {
	input *Input
	// Declared lines up with Input.Properties. An absent argument is nil.
	Declared []rawjson.Value
	// Undeclared are those that an open schema let through.
	Undeclared []Member
}

// Bind checks an object of arguments, or nothing, against the schema. Its
// errors are written for the model that must correct the call.
func (in *Input) Bind(object rawjson.Value) (Arguments, error) {
	args := Arguments{input: in, Declared: make([]rawjson.Value, len(in.Properties))}
	if !object.IsNothing() && !object.Is(rawjson.Object) {
		return args, errors.New("the arguments must be a JSON object")
	}
	plain := in.plain
	for name, value := range object.Members() {
		i, declared := in.index[string(name)]
		switch {
		case declared:
			property := &in.Properties[i]
			if value = property.read(value); !value.Is(rawjson.String|rawjson.Integer) && mayHaveFraction(value) {
				value = in.appendWhole(nil, value, property.Schema)
			}
			if earlier := args.Declared[i]; earlier != nil && !bytes.Equal(earlier.Text(), value.Text()) {
				return args, fmt.Errorf("argument %q is given twice, with different values", property.Name)
			}
			args.Declared[i] = value
			plain = plain && (value == nil || property.plain().accepts(value))
		case in.open:
			args.Undeclared, plain = append(args.Undeclared, Member{string(name), value}), false
		case !in.ignoreUnknown:
			return args, fmt.Errorf("unknown argument %.100q; %s", name, in.choices())
		}
	}
	for i := range in.Properties {
		if in.Properties[i].Required && args.Declared[i] == nil {
			return args, fmt.Errorf("missing argument %q", in.Properties[i].Name)
		}
	}
	if plain {
		return args, nil
	}
	return args, in.validator.check(args.JSON(), "argument")
}

// read allows for two habits of models: null for "not given", and JSON as text.
func (p *Property) read(value rawjson.Value) rawjson.Value {
	if value.IsNothing() && p.kinds&rawjson.Null == 0 && !p.Required {
		return nil
	}
	return fromText(value, p.kinds)
}

// fromText unwraps a string where no string will do and its content will.
func fromText(value rawjson.Value, kinds rawjson.Kind) rawjson.Value {
	if kinds&rawjson.String != 0 || !value.Is(rawjson.String) {
		return value
	}
	if kinds&rawjson.Integer != 0 {
		kinds |= rawjson.Fraction // 1.0 may be one
	}
	if inner, err := rawjson.Parse(value.Text()); err == nil && inner.Is(kinds) {
		return inner
	}
	return value
}

// Get returns a declared argument, or nil.
func (a Arguments) Get(name string) rawjson.Value {
	if a.input == nil {
		return nil
	}
	if i, declared := a.input.index[name]; declared {
		return a.Declared[i]
	}
	return nil
}

// All lists the arguments that are present, the declared ones first and in the schema's order.
func (a Arguments) All() []Member {
	var members []Member
	for i, value := range a.Declared {
		if value != nil {
			members = append(members, Member{a.input.Properties[i].Name, value})
		}
	}
	return append(members, a.Undeclared...)
}

// JSON is the arguments as one object.
func (a Arguments) JSON() rawjson.Value { return ObjectOf(a.All()) }

// ObjectOf writes members as one object.
func ObjectOf(members []Member) rawjson.Value {
	size := 2
	for _, member := range members {
		size += len(member.Name) + len(member.Value) + 8
	}
	object := append(make([]byte, 0, size), '{')
	for _, member := range members {
		object = rawjson.AppendMember(object, member.Name, member.Value)
	}
	return append(object, '}')
}
