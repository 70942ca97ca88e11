package execute

import (
	"strconv"

	"github.com/postern-mcp/postern/internal/catalog"
	"github.com/postern-mcp/postern/internal/rawjson"
	"github.com/postern-mcp/postern/server/upstream"
)

// This file writes values in OpenAPI's parameter styles. A value nested deeper
// than its style can express is written as JSON.

type escaper func(dst, text []byte) []byte

func appendVerbatim(dst, text []byte) []byte { return append(dst, text...) }

var delimiters = map[string]string{"spaceDelimited": " ", "pipeDelimited": "|", "tabDelimited": "\t"}

// appendList joins an array's items or an object's names and values.
func appendList(dst []byte, value rawjson.Value, between, afterName string, escape escaper) []byte {
	if !value.Is(rawjson.Array | rawjson.Object) {
		return escape(dst, value.Text())
	}
	separator := ""
	for item := range value.Items() {
		if !item.IsNothing() {
			dst, separator = escape(append(dst, separator...), item.Text()), between
		}
	}
	for name, member := range value.Members() {
		if !member.IsNothing() {
			dst, separator = escape(append(escape(append(dst, separator...), name), afterName...), member.Text()), between
		}
	}
	return dst
}

// appendPlain writes a value without its name.
func appendPlain(dst []byte, p *catalog.Parameter, value rawjson.Value, escape escaper) []byte {
	if p.Style == "json" {
		return escape(dst, rawjson.Compact(value))
	}
	between := ","
	if delimiter, delimited := delimiters[p.Style]; delimited {
		between = string(escape(nil, []byte(delimiter)))
	}
	if p.Explode {
		return appendList(dst, value, between, "=", escape)
	}
	return appendList(dst, value, between, between, escape)
}

func appendInPath(dst []byte, p *catalog.Parameter, value rawjson.Value) []byte {
	switch {
	case p.Style == "matrix":
		return appendPairs(dst, ";", p, value)
	case p.Style == "label" && p.Explode:
		return appendList(append(dst, '.'), value, ".", "=", catalog.AppendEscaped)
	case p.Style == "label":
		dst = append(dst, '.')
	}
	return appendPlain(dst, p, value, catalog.AppendEscaped)
}

// appendQuery adds a parameter to a target that may or may not have a query yet.
func appendQuery(target []byte, p *catalog.Parameter, value rawjson.Value) []byte {
	start := len(target)
	separator := upstream.AppendSeparator(target)[start]
	if target = appendPairs(target, "&", p, value); len(target) > start {
		target[start] = separator
	}
	return target
}

// appendPairs writes name=value once or several times, each after the separator unless dst is empty.
func appendPairs(dst []byte, separator string, p *catalog.Parameter, value rawjson.Value) []byte {
	begin := func(name []byte) []byte {
		if len(dst) > 0 {
			dst = append(dst, separator...)
		}
		return append(catalog.AppendEscaped(dst, name), '=')
	}
	var spread func(name string, value rawjson.Value)
	spread = func(name string, value rawjson.Value) {
		deep := p.Style == "deepObject"
		switch kind := value.Kind(); {
		case kind == rawjson.Null:
		case kind == rawjson.Array:
			index := 0
			for item := range value.Items() {
				if !deep {
					dst = catalog.AppendEscaped(begin([]byte(name)), item.Text())
				} else {
					spread(name+"["+indexOf(item, index)+"]", item)
				}
				index++
			}
		case kind == rawjson.Object && deep:
			for key, member := range value.Members() {
				spread(name+"["+string(key)+"]", member)
			}
		default:
			dst = catalog.AppendEscaped(begin([]byte(name)), value.Text())
		}
	}
	switch kind := value.Kind(); {
	case p.Style == "deepObject", p.Explode && p.Style != "json" && kind == rawjson.Array:
		spread(p.Name, value)
	case p.Explode && p.Style != "json" && kind == rawjson.Object:
		for name, member := range value.Members() {
			spread(string(name), member)
		}
	case kind != rawjson.Array || p.Style == "json" || hasItems(value):
		dst = appendPlain(begin([]byte(p.Name)), p, value, catalog.AppendEscaped)
	}
	return dst
}

// indexOf follows the convention of Rails, PHP and qs: a[]=1 for plain items, a[0][b]=1 for others.
func indexOf(item rawjson.Value, index int) string {
	if item.Is(rawjson.Array | rawjson.Object) {
		return strconv.Itoa(index)
	}
	return ""
}

func hasItems(array rawjson.Value) bool {
	for range array.Items() {
		return true
	}
	return false
}
