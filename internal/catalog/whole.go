package catalog

import (
	"github.com/shopspring/decimal"

	"github.com/postern-mcp/postern/internal/rawjson"
)

// JSON Schema takes 1.0 and 1e3 for integers, and models send them. Most APIs do not take them.

func mayHaveFraction(value rawjson.Value) bool {
	for i := 1; i < len(value); i++ {
		if (value[i] == '.' || value[i]|0x20 == 'e') && value[i-1]-'0' < 10 {
			return true
		}
	}
	return false
}

// appendWhole copies a value, with plain digits wherever its schema wants an integer.
func (in *Input) appendWhole(dst []byte, value, schema rawjson.Value) []byte {
	const mostDigits = 40
	switch kind := value.Kind(); {
	case schema == nil:
	case kind == rawjson.Fraction && len(value) <= mostDigits && in.kindsOf(schema, maxSchemaHops)&rawjson.Number == rawjson.Integer:
		if number, err := decimal.NewFromString(string(value)); err == nil && max(number.Exponent(), -number.Exponent()) <= mostDigits && number.IsInteger() {
			return append(dst, number.String()...)
		}
	case kind == rawjson.Array:
		items := in.below(schema, maxSchemaHops, "items")
		dst = append(dst, '[')
		for item := range value.Items() {
			dst = in.appendWhole(rawjson.AppendComma(dst), item, items)
		}
		return append(dst, ']')
	case kind == rawjson.Object:
		properties := map[string]rawjson.Value{}
		for name, property := range in.below(schema, maxSchemaHops, "properties").Members() {
			properties[string(name)] = property
		}
		dst = append(dst, '{')
		for name, member := range value.Members() {
			dst = in.appendWhole(rawjson.AppendName(dst, string(name)), member, properties[string(name)])
		}
		return append(dst, '}')
	}
	return append(dst, value...)
}

// below finds a keyword in a schema, or in the one that it refers to.
func (in *Input) below(schema rawjson.Value, hops int, keyword string) rawjson.Value {
	if found := schema.Get(keyword); found != nil || schema == nil || hops == 0 {
		return found
	}
	return in.below(in.referredBy(schema), hops-1, keyword)
}
