package rawjson

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"iter"

	"github.com/go-json-experiment/json/jsontext"
)

// Value is one valid JSON value with no space around it. Nil means absent.
type Value []byte

// Kind is a JSON type. Kinds combine as a set.
type Kind uint8

// The kinds. Integer is a number written without a fraction or exponent.
const (
	Null Kind = 1 << iota
	Bool
	Integer
	Fraction
	String
	Array
	Object

	Absent Kind = 0
	Number      = Integer | Fraction
	Any         = Null | Bool | Number | String | Array | Object
)

// Parse checks text from a caller. Beyond Check it refuses bad UTF-8 and
// repeated names, on which we and an upstream could disagree.
func Parse(data []byte) (Value, error) {
	data = Trim(data)
	if jsontext.Value(data).IsValid() {
		if len(data) > 2*maxDepth {
			return data, Check(data)
		}
		return data, nil
	}
	if err := Check(data); errors.Is(err, errTooDeep) {
		return nil, err
	}
	_, err := jsontext.NewDecoder(bytes.NewBuffer(data)).ReadValue()
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return nil, fmt.Errorf("%w: %w at byte %d", ErrSyntax, syntax.Err, syntax.ByteOffset)
	}
	return nil, ErrSyntax
}

// Trim drops a byte order mark and the space around a value.
func Trim(data []byte) []byte {
	return bytes.Trim(bytes.TrimPrefix(data, []byte("\ufeff")), " \t\r\n")
}

// Kind tells the value's type.
func (v Value) Kind() Kind {
	switch at(v, 0) {
	case 0:
		return Absent
	case '"':
		return String
	case '{':
		return Object
	case '[':
		return Array
	case 't', 'f':
		return Bool
	case 'n':
		return Null
	}
	for _, c := range v {
		if c == '.' || c|0x20 == 'e' {
			return Fraction
		}
	}
	return Integer
}

// Is reports whether the value is of one of the kinds.
func (v Value) Is(kinds Kind) bool { return v.Kind()&kinds != 0 }

// IsNothing reports whether the value is absent or null.
func (v Value) IsNothing() bool { return len(v) == 0 || v[0] == 'n' }

// Text is a string's content, and any other value as it is written. It may
// share memory with v.
func (v Value) Text() []byte {
	if at(v, 0) != '"' {
		return v
	}
	if bytes.IndexByte(v, '\\') < 0 {
		return v[1 : len(v)-1]
	}
	// The only fault left in a scanned string is bad Unicode, which is replaced.
	text, _ := jsontext.AppendUnquote(nil, v)
	return text
}

// Members yields an object's names, unquoted, and values. Other kinds have none.
func (v Value) Members() iter.Seq2[[]byte, Value] {
	return func(yield func([]byte, Value) bool) {
		v.walk(0, func(name []byte, start int) int {
			end := skipValue(v, start, 0)
			if end < 0 || !yield(name, v[start:end]) {
				return badSyntax
			}
			return end
		})
	}
}

// MembersOpening is Members that, in the same pass, hands inner the members of
// the one called opened, ahead of yielding it.
func (v Value) MembersOpening(opened string, inner func(name []byte, value Value)) iter.Seq2[[]byte, Value] {
	return func(yield func([]byte, Value) bool) {
		v.walk(0, func(name []byte, start int) (end int) {
			if string(name) != opened || at(v, start) != '{' {
				end = skipValue(v, start, 0)
			} else {
				end = v.walk(start, func(name []byte, start int) int {
					end := skipValue(v, start, 1)
					if end >= 0 {
						inner(name, v[start:end])
					}
					return end
				})
			}
			if end < 0 || !yield(name, v[start:end]) {
				return badSyntax
			}
			return end
		})
	}
}

// walk has skip step over each value of the object at i, and returns where that ends.
func (v Value) walk(i int, skip func(name []byte, start int) (end int)) int {
	if at(v, i) != '{' {
		return badSyntax
	}
	i, more := enter(v, i)
	for more {
		nameEnd, start := skipName(v, i)
		if start < 0 {
			return start
		}
		i, more = next(v, skip(v[i:nameEnd].Text(), start), '{')
	}
	return i
}

// Items yields an array's values. Other kinds have none.
func (v Value) Items() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		if at(v, 0) != '[' {
			return
		}
		for i, more := enter(v, 0); more; {
			end := skipValue(v, i, 0)
			if end < 0 || !yield(v[i:end]) {
				return
			}
			i, more = next(v, end, '[')
		}
	}
}

// Get returns the member of that name, or nil.
func (v Value) Get(name string) Value {
	for key, value := range v.Members() {
		if string(key) == name {
			return value
		}
	}
	return nil
}

// Decode builds a tree, for jq and schemas. Numbers stay json.Number.
func (v Value) Decode() (any, error) {
	decoder := json.NewDecoder(bytes.NewReader(v))
	decoder.UseNumber()
	var tree any
	if decoder.Decode(&tree) != nil {
		return nil, ErrSyntax
	}
	return tree, finish(v, int(decoder.InputOffset()))
}
