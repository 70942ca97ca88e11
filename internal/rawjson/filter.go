package rawjson

import (
	"errors"
	"fmt"
	"strings"
)

// ErrNoFields is a lone string, number or boolean under an allow-list, which names no part of it.
var ErrNoFields = errors.New("not a JSON object or array")

// Filter keeps the allowed members of a value and drops the omitted ones.
type Filter struct {
	allow fieldTree
	omit  map[string]struct{}
}

// fieldTree maps a name to what is allowed below it. Nil allows everything.
type fieldTree map[string]fieldTree

// NewFilter returns nil if there is nothing to do. Each of fields is a dotted
// path that looks through arrays, with `\.` for a dot in a name. Names in omit
// are dropped at any depth.
func NewFilter(fields, omit []string) (*Filter, error) {
	if len(fields)+len(omit) == 0 {
		return nil, nil
	}
	filter := &Filter{}
	if len(fields) > 0 {
		filter.allow = fieldTree{}
	}
	for _, path := range fields {
		if err := filter.allow.add(path); err != nil {
			return nil, err
		}
	}
	if len(omit) > 0 {
		filter.omit = make(map[string]struct{}, len(omit))
	}
	for _, name := range omit {
		filter.omit[name] = struct{}{}
	}
	return filter, nil
}

func (tree fieldTree) add(path string) error {
	names := strings.Split(strings.ReplaceAll(path, `\.`, "\x00"), ".")
	for i, name := range names {
		if name == "" {
			return fmt.Errorf(`%q has an empty name; write \. for a dot within a name`, path)
		}
		if name == "*" || strings.HasSuffix(name, "[]") || strings.HasSuffix(name, "[*]") {
			return fmt.Errorf("%q: write names only, as in items.id; a path looks through arrays by itself", path)
		}
		name = strings.ReplaceAll(name, "\x00", ".")
		below, known := tree[name]
		switch {
		case i == len(names)-1:
			tree[name] = nil
		case known && below == nil:
			return nil // a shorter path allows all of it already
		case !known:
			tree[name] = fieldTree{}
		}
		tree = tree[name]
	}
	return nil
}

// Append appends what remains of data, which it also checks for being JSON.
func (f *Filter) Append(dst, data []byte) ([]byte, error) {
	start := skipSpace(data, 0)
	if !fits(f.allow, at(data, start)) {
		if err := Check(data); err != nil {
			return dst, err
		}
		return dst, ErrNoFields
	}
	dst, end := f.appendValue(dst, data, start, f.allow, 0)
	return dst, finish(data, end)
}

// fits reports whether a value that starts with first can be narrowed to allow.
// Where members were expected a scalar is dropped, as nobody has allowed it.
func fits(allow fieldTree, first byte) bool {
	return allow == nil || first == '{' || first == '[' || first == 'n'
}

func (f *Filter) appendValue(dst, data []byte, i int, allow fieldTree, depth int) ([]byte, int) {
	open := at(data, i)
	if (open != '{' && open != '[') || (allow == nil && f.omit == nil) {
		end := skipValue(data, i, depth)
		return append(dst, data[i:max(i, end)]...), end
	}
	if depth >= MaxDepth {
		return dst, tooDeep
	}
	dst = append(dst, open)
	i, more := enter(data, i)
	for more {
		below, keep := allow, true
		var name Value
		if open == '{' {
			nameEnd, value := skipName(data, i)
			if value < 0 {
				return dst, value
			}
			name, i = data[i:nameEnd], value
			below, keep = f.member(allow, name.Text())
		}
		if keep && fits(below, at(data, i)) {
			if dst = AppendComma(dst); name != nil {
				dst = append(append(dst, name...), ':')
			}
			dst, i = f.appendValue(dst, data, i, below, depth+1)
		} else {
			i = skipValue(data, i, depth+1)
		}
		i, more = next(data, i, open)
	}
	return append(dst, closer(open)), i
}

func (f *Filter) member(allow fieldTree, name []byte) (below fieldTree, keep bool) {
	if f.omit != nil {
		if _, omitted := f.omit[string(name)]; omitted {
			return nil, false
		}
	}
	if allow == nil {
		return nil, true
	}
	below, keep = allow[string(name)]
	return below, keep
}
