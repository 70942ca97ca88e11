// Package seeded, when imported, makes rapid draw the same cases on every run.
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
