package testenv

import "testing"

// Want ends the test unless got is want.
func Want[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("%s: got %+v, want %+v", what, got, want)
	}
}

// Must returns the value of a step that sets a test up, and panics on its error.
func Must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
