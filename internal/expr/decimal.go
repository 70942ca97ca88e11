package expr

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/itchyny/gojq"
	"github.com/shopspring/decimal"
)

const (
	// maxDigits bounds a number's length and exponent: 1e999999999 is short to write and huge to add to.
	maxDigits = 400
	// divisionPlaces is where a quotient that does not end is rounded.
	divisionPlaces = 28
)

func decimalFunctions() []gojq.CompilerOption {
	return []gojq.CompilerOption{
		arithmetic("decAdd", func(a, b decimal.Decimal) (decimal.Decimal, error) { return a.Add(b), nil }),
		arithmetic("decSub", func(a, b decimal.Decimal) (decimal.Decimal, error) { return a.Sub(b), nil }),
		arithmetic("decMul", func(a, b decimal.Decimal) (decimal.Decimal, error) { return a.Mul(b), nil }),
		arithmetic("decDiv", func(a, b decimal.Decimal) (decimal.Decimal, error) {
			if b.IsZero() {
				return b, errors.New("division by zero")
			}
			return a.DivRound(b, divisionPlaces), nil
		}),
		rounding("decRound", func(d decimal.Decimal, places int32) any { return json.Number(d.Round(places).String()) }),
		rounding("decFixed", func(d decimal.Decimal, places int32) any { return d.StringFixed(places) }),
		function("decSum", 0, sum),
	}
}

func arithmetic(name string, apply func(a, b decimal.Decimal) (decimal.Decimal, error)) gojq.CompilerOption {
	return function(name, 2, func(_ any, args []any) (any, error) {
		a, errA := toDecimal(args[0])
		b, errB := toDecimal(args[1])
		if err := errors.Join(errA, errB); err != nil {
			return nil, err
		}
		result, err := apply(a, b)
		return json.Number(result.String()), err
	})
}

// rounding rounds halves away from zero, and leaves null as it is.
func rounding(name string, apply func(decimal.Decimal, int32) any) gojq.CompilerOption {
	return function(name, 1, func(input any, args []any) (any, error) {
		value, errValue := toDecimal(input)
		places, errPlaces := toWhole(args[0], maxDigits)
		if err := errors.Join(errValue, errPlaces); err != nil || input == nil {
			return nil, err
		}
		return apply(value, int32(places)), nil
	})
}

func sum(input any, _ []any) (any, error) {
	items, ok := input.([]any)
	if !ok {
		return nil, fmt.Errorf("%s is not an array", gojq.Preview(input))
	}
	var total decimal.Decimal
	for _, item := range items {
		value, err := toDecimal(item)
		if err != nil {
			return nil, err
		}
		total = total.Add(value)
	}
	return json.Number(total.String()), nil
}

// toDecimal takes numbers and numeric strings. Null is zero, as in jq's own sums.
func toDecimal(value any) (decimal.Decimal, error) {
	var text string
	switch value := value.(type) {
	case nil:
		return decimal.Zero, nil
	case int:
		return decimal.NewFromInt(int64(value)), nil
	case json.Number:
		text = string(value)
	case string:
		text = value
	default:
		text = string(Encode(value))
	}
	if len(text) <= maxDigits {
		if d, err := decimal.NewFromString(text); err == nil && d.Exponent() >= -maxDigits && d.Exponent() <= maxDigits {
			return d, nil
		}
	}
	return decimal.Zero, fmt.Errorf("%s is not a decimal number of at most %d digits", gojq.Preview(value), maxDigits)
}

func toWhole(value any, most int64) (int, error) {
	d, err := toDecimal(value)
	if err != nil || value == nil || !d.IsInteger() || d.Abs().GreaterThan(decimal.NewFromInt(most)) {
		return 0, fmt.Errorf("%s is not a whole number between -%d and %[2]d", gojq.Preview(value), most)
	}
	return int(d.IntPart()), nil
}
