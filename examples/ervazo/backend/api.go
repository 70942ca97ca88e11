package main

import (
	"database/sql"
	"encoding/json"
	"errors"
	"log"
	"net/http"

	"github.com/postern-mcp/postern/examples/internal/standin"
)

type api struct {
	db      *sql.DB
	gateway standin.Credential
}

// refusal is an error that the caller is told about.
type refusal struct {
	status  int
	message string
}

func (r refusal) Error() string { return r.message }

// endpoint answers a request with JSON text.
type endpoint func(r *http.Request) (string, error)

func (a *api) routes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /healthz", func(http.ResponseWriter, *http.Request) {})
	mux.Handle("GET /dossiers", a.serve(http.StatusOK, a.listDossiers))
	mux.Handle("GET /dossiers/{id}", a.read(`SELECT json FROM dossiers WHERE id = ?`))
	mux.Handle("GET /dossiers/{id}/parties", a.read(`SELECT json_group_array(json(json)) FROM parties WHERE dossier = ?`))
	mux.Handle("GET /dossiers/{id}/tasks", a.read(`SELECT json_group_array(json(json)) FROM tasks WHERE dossier = ?`))
	mux.Handle("GET /dossiers/{id}/notes", a.read(`SELECT json_group_array(json(json)) FROM notes WHERE dossier = ?`))
	mux.Handle("GET /dossiers/{id}/portal", a.read(
		`SELECT json_group_array(json(json)) FROM notes WHERE dossier = ? AND visibility = 'portal'`))
	mux.Handle("POST /dossiers/{id}/tasks", a.serve(http.StatusCreated, a.addTask))
	mux.Handle("POST /dossiers/{id}/notes", a.serve(http.StatusCreated, a.addNote))
	return mux
}

func (a *api) serve(success int, answer endpoint) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		if !a.gateway.In(r) {
			writeError(w, refusal{http.StatusUnauthorized, "Geen toegang."})
			return
		}
		body, err := answer(r)
		if err != nil {
			writeError(w, err)
			return
		}
		w.WriteHeader(success)
		_, _ = w.Write([]byte(body))
	}
}

func writeError(w http.ResponseWriter, err error) {
	told := refusal{http.StatusInternalServerError, "Interne fout."}
	if !errors.As(err, &told) {
		log.Print(err)
	}
	w.WriteHeader(told.status)
	_ = json.NewEncoder(w).Encode(map[string]string{"error": told.message})
}

// read answers with a query about one of the caller's dossiers.
func (a *api) read(query string) http.Handler {
	return a.serve(http.StatusOK, func(r *http.Request) (string, error) {
		if _, err := a.dossierStatus(r); err != nil {
			return "", err
		}
		return a.text(r, query, r.PathValue("id"))
	})
}

func (a *api) listDossiers(r *http.Request) (string, error) {
	return a.text(r, `SELECT json_group_array(json(json) ORDER BY reference) FROM dossiers WHERE account = ?`, account(r))
}

// dossierStatus treats another account's dossier as one that does not exist.
func (a *api) dossierStatus(r *http.Request) (string, error) {
	status, err := a.text(r, `SELECT status FROM dossiers WHERE id = ? AND account = ?`, r.PathValue("id"), account(r))
	if errors.Is(err, sql.ErrNoRows) {
		return "", refusal{http.StatusNotFound, "Geen dossier met dit id."}
	}
	return status, err
}

func (a *api) text(r *http.Request, query string, args ...any) (string, error) {
	var text string
	err := a.db.QueryRowContext(r.Context(), query, args...).Scan(&text)
	return text, err
}

func account(r *http.Request) string { return r.Header.Get("X-Postern-Account") }
