package main

import (
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"net/http"

	"github.com/postern-mcp/postern/examples/internal/standin"
)

type api struct {
	db          *sql.DB
	gateway     standin.Credential
	collections map[string]*collection
}

// document is a JSON-LD object.
type document map[string]any

// refusal is an error that the caller is told about.
type refusal struct {
	status  int
	message string
}

func (r refusal) Error() string { return r.message }

var errNotFound = refusal{http.StatusNotFound, "Not Found"}

func invalid(format string, args ...any) error {
	return refusal{http.StatusUnprocessableEntity, fmt.Sprintf(format, args...)}
}

// call is a request from a known user about one collection.
type call struct {
	*http.Request
	*collection
	user
	db *sql.DB
}

func (a *api) routes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /healthz", func(http.ResponseWriter, *http.Request) {})
	mux.Handle("POST /admin/tokens/{login}", respond(http.StatusCreated, a.issueToken))
	mux.Handle("GET /api/me", respond(http.StatusOK, a.me))
	mux.Handle("GET /api/{collection}", a.serve(http.StatusOK, call.list))
	mux.Handle("GET /api/{collection}/{id}", a.serve(http.StatusOK, call.get))
	mux.Handle("POST /api/{collection}", a.serve(http.StatusCreated, call.create))
	mux.Handle("POST /api/{collection}/create", a.serve(http.StatusCreated, call.create))
	mux.Handle("POST /api/{collection}/{id}/create", a.serve(http.StatusCreated, call.duplicate))
	mux.Handle("PATCH /api/{collection}/{id}", a.serve(http.StatusOK, call.patch))
	return mux
}

func (a *api) serve(success int, answer func(call) (document, error)) http.Handler {
	return respond(success, func(r *http.Request) (document, error) {
		caller, err := a.authenticate(r)
		if err != nil {
			return nil, err
		}
		c, ok := a.collections[r.PathValue("collection")]
		if !ok {
			return nil, errNotFound
		}
		if c.readOnly && r.Method != http.MethodGet {
			return nil, refusal{http.StatusMethodNotAllowed, "This collection is read-only."}
		}
		return answer(call{Request: r, collection: c, user: caller, db: a.db})
	})
}

func respond(success int, answer func(*http.Request) (document, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		status := success
		body, err := answer(r)
		if err != nil {
			told := refusal{http.StatusInternalServerError, "Internal Server Error"}
			if !errors.As(err, &told) {
				log.Print(err)
			}
			status, body = told.status, document{"@type": "hydra:Error", "hydra:description": told.message}
		}
		w.Header().Set("Content-Type", "application/ld+json; charset=utf-8")
		w.WriteHeader(status)
		encoder := json.NewEncoder(w)
		encoder.SetEscapeHTML(false)
		_ = encoder.Encode(body)
	}
}
