package expr

import (
	"regexp"
	"slices"

	"github.com/itchyny/gojq"
)

// definition is a shared function, and every word in it that could name another.
type definition struct {
	function *gojq.FuncDef
	words    []string
}

var word = regexp.MustCompile(`[A-Za-z_]\w*`)

func (e *Env) define(functions []*gojq.FuncDef) {
	for _, function := range functions {
		e.definitions = append(e.definitions, definition{function, word.FindAllString(function.String(), -1)})
	}
}

// definitionsFor leaves out those that source cannot reach, since each program gets a compiled copy of its own.
func (e *Env) definitionsFor(source string) (reached []*gojq.FuncDef) {
	words := map[string]bool{}
	add := func(found []string) {
		for _, name := range found {
			words[name] = true
		}
	}
	add(word.FindAllString(source, -1))
	// A definition can call only those before it.
	for _, d := range slices.Backward(e.definitions) {
		if words[d.function.Name] {
			reached = append(reached, d.function)
			add(d.words)
		}
	}
	slices.Reverse(reached)
	return reached
}
