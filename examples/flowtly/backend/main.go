// Command backend stands in for a work-time, HR, finance and recruiting API: JSON-LD
// collections in API Platform's style, over SQLite. It keeps organisations apart
// and checks no roles, so every refusal by role in the example is the gateway's.
package main

import (
	_ "embed"
	"flag"
	"fmt"
	"log"

	"github.com/postern-mcp/postern/examples/internal/standin"
)

var (
	//go:embed schema.sql
	schema string
	//go:embed sample.sql
	sample string
)

func main() {
	listen := flag.String("listen", "127.0.0.1:8081", "address to serve on")
	path := flag.String("db", ":memory:", "SQLite file, filled with sample data if new")
	rows := flag.Uint("rows", 600, "work times of the organisation acme in the sample data")
	flag.Parse()
	if err := run(*listen, *path, *rows); err != nil {
		log.Fatal(err)
	}
}

func run(listen, path string, rows uint) error {
	gateway, err := standin.CredentialFromEnv()
	if err != nil {
		return err
	}
	settings := fmt.Sprintf(`CREATE TEMP TABLE settings AS SELECT %d AS workTimes`, rows)
	db, err := standin.Open(path, schema, settings, sample)
	if err != nil {
		return err
	}
	defer db.Close()
	collections, err := loadCollections(db)
	if err != nil {
		return err
	}
	return standin.Serve(listen, (&api{db: db, gateway: gateway, collections: collections}).routes())
}
