// Package seeded makes rapid draw the same cases on every run of a test that imports it.
// -rapid.seed=0 draws fresh ones.
package seeded

import (
	"flag"

	_ "pgregory.net/rapid" // defines the flag
)

func init() {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
}
