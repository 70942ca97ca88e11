// Command peer is the server that a competent team would write by hand for the
// benchmark's work: stateless, with a tuned transport, a key check and one
// redis_rate.Allow a request.
//
//	peer go-sdk|mcp-go|net/http|upstream|static SETUP.json
//
// The last two are unguarded, for the others to call: an MCP server, and one with ready-made replies.
package main

import (
	"encoding/json"
	"fmt"
	"log"
	"net/http"
	"os"
	"time"

	"github.com/postern-mcp/postern/test/bench/internal/job"
)

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: peer KIND SETUP.json")
	}
	log.Fatal(run(os.Args[1], os.Args[2]))
}

func run(kind, file string) error {
	text, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	var setup job.Setup
	if err := json.Unmarshal(text, &setup); err != nil {
		return err
	}
	handler, err := newHandler(kind, setup)
	if err != nil {
		return err
	}
	if kind != "upstream" && kind != "static" {
		if handler, err = guard(setup, handler); err != nil {
			return err
		}
	}
	server := &http.Server{Addr: setup.Listen, Handler: handler, ReadHeaderTimeout: 10 * time.Second}
	return server.ListenAndServe()
}

func newHandler(kind string, setup job.Setup) (http.Handler, error) {
	api, err := newAPI(setup)
	if err != nil {
		return nil, err
	}
	switch kind {
	case "go-sdk", "upstream":
		return onGoSDK(setup, api)
	case "static":
		server, err := onGoSDK(setup, api)
		if err != nil {
			return nil, err
		}
		return asStatic(api, server)
	case "mcp-go":
		return onMCPGo(setup, api), nil
	case "net/http":
		return asREST(api), nil
	}
	return nil, fmt.Errorf("unknown kind %q", kind)
}

func asREST(api *api) http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /items/{id}", func(w http.ResponseWriter, r *http.Request) {
		body, err := api.item(r.Context(), arguments{ID: r.PathValue("id")})
		if err != nil {
			http.Error(w, "the upstream failed", http.StatusBadGateway)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write(body)
	})
	return mux
}
