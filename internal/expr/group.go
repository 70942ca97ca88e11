package expr

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/itchyny/gojq"
)

// linear replaces builtins that grow faster than their input: gojq's group_by
// sorts every row, and its INDEX copies the whole index for each.
const linear = `
def group_by(f): _groups(map([f]));
def INDEX(rows; key): [rows as $row | {($row | key | tostring): $row}] | add // {};
def INDEX(key): INDEX(.[]; key);
`

// groups takes rows, and for each the array of its keys.
func groups(input any, args []any) any {
	rows, isArray := input.([]any)
	keys, _ := args[0].([]any)
	if !isArray || len(keys) != len(rows) {
		return fmt.Errorf("group_by: %s is not an array", gojq.Preview(input))
	}
	// firsts are the rows whose key was not met before, in that very form; firstOf leads each row to its own.
	var firsts []int
	firstOf, met := make([]int, len(rows)), map[any]int{}
	for row, key := range keys {
		scalar, isScalar := onlyScalar(key)
		if first, known := met[scalar]; isScalar && known {
			firstOf[row] = first
			continue
		}
		if firsts, firstOf[row] = append(firsts, row), row; isScalar {
			met[scalar] = row
		}
	}
	slices.SortStableFunc(firsts, func(a, b int) int { return gojq.Compare(keys[a], keys[b]) })

	var grouped [][]any
	groupOf := make([]int, len(rows))
	for i, first := range firsts {
		if i == 0 || gojq.Compare(keys[firsts[i-1]], keys[first]) != 0 {
			grouped = append(grouped, nil)
		}
		groupOf[first] = len(grouped) - 1
	}
	for row, value := range rows {
		group := &grouped[groupOf[firstOf[row]]]
		*group = append(*group, value)
	}
	result := make([]any, len(grouped))
	for i, group := range grouped {
		result[i] = group
	}
	return result
}

// onlyScalar unwraps a key that a Go map can hold.
func onlyScalar(key any) (scalar any, ok bool) {
	if parts, _ := key.([]any); len(parts) == 1 {
		switch parts[0].(type) {
		case nil, bool, int, string, json.Number:
			return parts[0], true
		}
	}
	return nil, false
}
