package rawjson

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// errNoFields is a lone string, number or boolean under an allow-list, which names no part of it.
var errNoFields = errors.New("not a JSON object or array")

// Filter keeps the allowed members of a value and drops the omitted ones.
type Filter struct {
	allow *fieldTree
	// omit maps a name to the chains of names that it is dropped under. An empty chain is anywhere.
	omit *names[[][]string]
	// nested is set if any chain is not empty.
	nested bool
}

// fieldTree maps a name to what is allowed below it. Nil allows everything.
type fieldTree struct{ names[*fieldTree] }

// NewFilter returns nil if there is nothing to do. Each of fields is a dotted
// path that looks through arrays, with `\.` for a dot in a name. Each of omit is
// dropped at any depth, as a name with any dots in it and as such a path.
func NewFilter(fields, omit []string) (*Filter, error) {
	if len(fields)+len(omit) == 0 {
		return nil, nil
	}
	filter := &Filter{}
	if len(fields) > 0 {
		filter.allow = &fieldTree{}
	}
	for _, path := range fields {
		if err := filter.allow.add(path); err != nil {
			return nil, err
		}
	}
	if len(omit) > 0 {
		filter.omit = &names[[][]string]{}
	}
	for _, entry := range omit {
		path, err := splitPath(entry)
		if err != nil {
			return nil, err
		}
		last := len(path) - 1
		filter.omitUnder(nil, entry)
		filter.omitUnder(path[:last], path[last])
		filter.nested = filter.nested || last > 0
	}
	return filter, nil
}

func (f *Filter) omitUnder(chain []string, name string) {
	chains, _ := f.omit.at(name)
	*chains = append(*chains, chain)
}

// splitPath refuses what would silently match nothing.
func splitPath(path string) ([]string, error) {
	names := strings.Split(strings.ReplaceAll(path, `\.`, "\x00"), ".")
	for i, name := range names {
		switch {
		case name == "":
			return nil, fmt.Errorf(`%q has an empty name; write \. for a dot within a name`, path)
		case name == "*" || strings.HasSuffix(name, "[]") || strings.HasSuffix(name, "[*]"):
			return nil, fmt.Errorf("%q: write names only, as in items.id; a path looks through arrays by itself", path)
		case strings.Contains(name, ", "):
			return nil, fmt.Errorf("%q: give each name an entry of its own", path)
		}
		names[i] = strings.ReplaceAll(name, "\x00", ".")
	}
	return names, nil
}

func (tree *fieldTree) add(path string) error {
	names, err := splitPath(path)
	for i, name := range names {
		below, known := tree.at(name)
		switch {
		case i == len(names)-1:
			*below = nil
		case known && *below == nil:
			return nil // a shorter path allows all of it already
		case !known:
			*below = &fieldTree{}
		}
		tree = *below
	}
	return err
}

// Append appends what remains of data, which it also checks for being JSON.
func (f *Filter) Append(dst, data []byte) ([]byte, error) {
	start := skipSpace(data, 0)
	if !fits(f.allow, at(data, start)) {
		if err := Check(data); err != nil {
			return dst, err
		}
		return dst, errNoFields
	}
	dst, end := f.appendValue(dst, data, start, f.allow, nil, 0)
	return dst, finish(data, end)
}

// fits reports whether a value that starts with first can be narrowed to allow.
// Where members were expected a scalar is dropped, as nobody has allowed it.
func fits(allow *fieldTree, first byte) bool {
	return allow == nil || first == '{' || first == '[' || first == 'n'
}

// appendValue has the names above the value in parents, if omit needs them.
func (f *Filter) appendValue(dst, data []byte, i int, allow *fieldTree, parents []Value, depth int) ([]byte, int) {
	open := at(data, i)
	if (open != '{' && open != '[') || (allow == nil && f.omit == nil) {
		end := skipValue(data, i, depth)
		return append(dst, data[i:max(i, end)]...), end
	}
	if depth >= maxDepth {
		return dst, tooDeep
	}
	dst = append(dst, open)
	i, more := enter(data, i)
	for more {
		below, keep, lineage := allow, true, parents
		var name Value
		if open == '{' {
			nameEnd, value := skipName(data, i)
			if value < 0 {
				return dst, value
			}
			name, i = data[i:nameEnd], value
			if below, keep = f.member(allow, parents, name.Text()); f.nested {
				lineage = append(parents, name) //nolint:gocritic // siblings take turns in the same slot
			}
		}
		if keep && fits(below, at(data, i)) {
			if dst = AppendComma(dst); name != nil {
				dst = append(append(dst, name...), ':')
			}
			dst, i = f.appendValue(dst, data, i, below, lineage, depth+1)
		} else {
			i = skipValue(data, i, depth+1)
		}
		i, more = next(data, i, open)
	}
	return append(dst, closer(open)), i
}

func (f *Filter) member(allow *fieldTree, parents []Value, name []byte) (below *fieldTree, keep bool) {
	if f.omit != nil && f.omits(parents, name) {
		return nil, false
	}
	if allow == nil {
		return nil, true
	}
	if below := allow.find(name); below != nil {
		return *below, true
	}
	return nil, false
}

func (f *Filter) omits(parents []Value, name []byte) bool {
	chains := f.omit.find(name)
	return chains != nil && slices.ContainsFunc(*chains, func(chain []string) bool {
		return len(chain) <= len(parents) && slices.EqualFunc(chain, parents[len(parents)-len(chain):], isNamed)
	})
}

func isNamed(name string, quoted Value) bool { return name == string(quoted.Text()) }
