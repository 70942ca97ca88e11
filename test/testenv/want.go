package testenv

import (
	"fmt"
	"testing"
)

// Want ends the test unless got is want.
func Want[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	Check(t, Equal(what, got, want))
}

// Must returns the value of a step that sets a test up, and panics on its error.
func Must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// Equal is Want for a check that Eventually repeats.
func Equal[T comparable](what string, got, want T) error {
	if got != want {
		return fmt.Errorf("%s: got %+v, want %+v", what, got, want)
	}
	return nil
}

// Check ends the test on an error.
func Check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
