// Package secret holds confidential text in a type that cannot be printed,
// logged or marshalled by accident.
package secret

const placeholder = "[redacted]"

// Value is confidential text. The zero Value is empty.
type Value struct {
	// A pointer, since fmt prints unexported fields without asking their String method.
	text *string
}

// New wraps text.
func New(text string) Value { return Value{&text} }

// Reveal returns the text, for the one place that must send it.
func (v Value) Reveal() string {
	if v.text == nil {
		return ""
	}
	return *v.text
}

// IsEmpty reports whether there is no text.
func (v Value) IsEmpty() bool { return v.Reveal() == "" }

func (Value) String() string { return placeholder }

// MarshalText covers JSON, YAML and slog.
func (Value) MarshalText() ([]byte, error) { return []byte(placeholder), nil }
