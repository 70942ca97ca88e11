package rawjson

import (
	"bytes"
	"slices"
)

// AppendComma appends a comma unless dst has just opened an object or array.
func AppendComma(dst []byte) []byte {
	if last := at(dst, len(dst)-1); last == '{' || last == '[' {
		return dst
	}
	return append(dst, ',')
}

// AppendName starts the next member of the object that dst has open.
func AppendName(dst []byte, name string) []byte {
	return append(AppendString(AppendComma(dst), name), ':')
}

// AppendMember appends a member to the object that dst has open, unless value is absent.
func AppendMember(dst []byte, name string, value Value) []byte {
	if len(value) == 0 {
		return dst
	}
	return append(AppendName(dst, name), value...)
}

// AppendText appends a string member to the object that dst has open, unless text is empty.
func AppendText(dst []byte, name, text string) []byte {
	if text == "" {
		return dst
	}
	return AppendString(AppendName(dst, name), text)
}

// Replace copies an object with one member set, or with nil removed.
func Replace(object Value, name string, value Value) Value {
	out := AppendMember(append(make([]byte, 0, len(object)+len(value)), '{'), name, value)
	for key, member := range object.Members() {
		if string(key) != name {
			out = AppendMember(out, string(key), member)
		}
	}
	return append(out, '}')
}

// Compact returns the value on one line, as logs and event streams need it.
func Compact(value Value) Value {
	if !bytes.ContainsAny(value, "\r\n") {
		return value
	}
	// Valid JSON has line breaks only between its tokens.
	return slices.DeleteFunc(slices.Clone(value), func(c byte) bool { return c == '\r' || c == '\n' })
}

// Sorted returns an object with its members, and those of the objects among them, in the order of their names.
func Sorted(value Value) Value {
	if !value.Is(Object) {
		return value
	}
	type member struct{ name, value []byte }
	members := make([]member, 0, 8)
	for name, value := range value.Members() {
		members = append(members, member{name, Sorted(value)})
	}
	slices.SortFunc(members, func(a, b member) int { return bytes.Compare(a.name, b.name) })
	out := append(make([]byte, 0, len(value)), '{')
	for _, m := range members {
		out = AppendMember(out, string(m.name), m.value)
	}
	return append(out, '}')
}
