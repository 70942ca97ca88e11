package mcpcall

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"strings"
)

// Arguments are a tool's, with every digit of their numbers.
type Arguments map[string]json.RawMessage

// ParseArguments reads words of a command line: name=text, name:=json, or a whole JSON object.
func ParseArguments(words []string) (Arguments, error) {
	arguments := Arguments{}
	for _, word := range words {
		if strings.HasPrefix(strings.TrimSpace(word), "{") {
			var object Arguments
			if err := json.Unmarshal([]byte(word), &object); err != nil {
				return nil, fmt.Errorf("the arguments are not a JSON object: %w", err)
			}
			maps.Copy(arguments, object)
			continue
		}
		name, text, found := strings.Cut(word, "=")
		name, raw := strings.CutSuffix(name, ":")
		if !found || name == "" {
			return nil, errors.New("write each argument as name=text or name:=json, or all as one JSON object")
		}
		if _, repeated := arguments[name]; repeated {
			return nil, fmt.Errorf("argument %q is given twice; write a list as %s:='[1,2]'", name, name)
		}
		value := []byte(text)
		if !raw {
			value, _ = json.Marshal(text) // any string can be
		} else if !json.Valid(value) {
			return nil, fmt.Errorf("the value of %s:= is not JSON; write text as %s=text", name, name)
		}
		arguments[name] = value
	}
	return arguments, nil
}
