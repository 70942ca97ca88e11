package clients

import (
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Fetch is a POST with credentials that a page makes.
type Fetch struct {
	// Origin is any https origin: its name is mapped to a server of the test.
	Origin  string            `json:"origin"`
	URL     string            `json:"url"`
	Headers map[string]string `json:"headers"`
	Body    string            `json:"body"`
}

// Fetched is what the page's script got to see. Header names are in lower case.
type Fetched struct {
	Blocked bool
	Status  int
	Headers map[string]string
	Body    string
}

// Browse makes the fetches in headless Chromium.
func Browse(t testing.TB, fetches ...Fetch) []Fetched {
	t.Helper()
	find := exec.Command(filepath.Join(Dir(), "chromium"))
	find.Stderr = os.Stderr
	executable, err := find.Output()
	if err != nil {
		t.Fatalf("finding Chromium: %v", err)
	}
	pages := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = w.Write([]byte("<!doctype html><title>Page</title>"))
	}))
	defer pages.Close()

	var outcomes []Fetched
	RunJob(t, "browser.ts", struct {
		Executable string  `json:"executable"`
		Pages      string  `json:"pages"`
		Fetches    []Fetch `json:"fetches"`
	}{strings.TrimSpace(string(executable)), pages.Listener.Addr().String(), fetches}, &outcomes)
	return outcomes
}
