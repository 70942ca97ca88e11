package manifest

import "sigs.k8s.io/yaml"

// Render writes object as a YAML document that can be appended to a file. It
// refuses an object that it would not read back.
func Render(object Object) ([]byte, error) {
	text, err := yaml.Marshal(object)
	if err != nil {
		return nil, err
	}
	_, problems, err := parse("", text)
	if err != nil {
		return nil, err
	}
	for i := range problems {
		problems[i].Line = 0
	}
	return append([]byte("---\n"), text...), problems.Err()
}
