// Package standin holds what the examples' backends have in common: a SQLite
// database, the gateway's credential and a listener.
package standin

import (
	"context"
	"crypto/subtle"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"os/signal"
	"syscall"
	"time"

	_ "modernc.org/sqlite" // registers the driver
)

// Open opens the database at path, and runs the scripts if it is new.
func Open(path string, scripts ...string) (*sql.DB, error) {
	db, err := sql.Open("sqlite", path)
	if err != nil {
		return nil, err
	}
	// Every connection to ":memory:" would be a database of its own.
	db.SetMaxOpenConns(1)
	if err := fillIfEmpty(db, scripts); err != nil {
		return nil, errors.Join(fmt.Errorf("database %s: %w", path, err), db.Close())
	}
	return db, nil
}

func fillIfEmpty(db *sql.DB, scripts []string) error {
	if _, err := db.Exec(`PRAGMA busy_timeout = 10000; PRAGMA temp_store = MEMORY`); err != nil {
		return err
	}
	tx, err := db.Begin()
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	var tables int
	if err := tx.QueryRow(`SELECT count(*) FROM sqlite_schema`).Scan(&tables); err != nil || tables > 0 {
		return err
	}
	for _, script := range scripts {
		if _, err := tx.Exec(script); err != nil {
			return err
		}
	}
	return tx.Commit()
}

// Credential is the token by which the gateway proves itself. Only a request
// that carries it may be believed about X-Postern-Account.
type Credential string

// CredentialFromEnv reads GATEWAY_TOKEN.
func CredentialFromEnv() (Credential, error) {
	token := os.Getenv("GATEWAY_TOKEN")
	if token == "" {
		return "", errors.New("set GATEWAY_TOKEN to the token in the example's Secret")
	}
	return Credential(token), nil
}

// In reports whether the request carries the credential.
func (c Credential) In(r *http.Request) bool {
	return subtle.ConstantTimeCompare([]byte(r.Header.Get("Authorization")), []byte("Bearer "+c)) == 1
}

// Serve answers on address until SIGINT or SIGTERM.
func Serve(address string, handler http.Handler) error {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return err
	}
	slog.New(slog.NewJSONHandler(os.Stderr, nil)).Info("serving", "address", listener.Addr().String())

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	server := &http.Server{Handler: handler, ReadHeaderTimeout: 10 * time.Second}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
		return server.Shutdown(context.Background())
	}
}
