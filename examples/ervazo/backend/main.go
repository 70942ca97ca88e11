// Command backend is a small dossier API with sample data. It holds the domain
// rules and answers with every private field: keeping those in is the gateway's job.
package main

import (
	_ "embed"
	"flag"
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
	flag.Parse()
	if err := run(*listen, *path); err != nil {
		log.Fatal(err)
	}
}

func run(listen, path string) error {
	gateway, err := standin.CredentialFromEnv()
	if err != nil {
		return err
	}
	db, err := standin.Open(path, schema, sample)
	if err != nil {
		return err
	}
	defer db.Close()
	return standin.Serve(listen, (&api{db: db, gateway: gateway}).routes())
}
