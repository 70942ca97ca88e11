package contract

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"sync"
	"testing"
)

// Tap stands between gateway and backend, and notes what passes.
type Tap struct {
	URL string

	mu        sync.Mutex
	seen      []Seen
	intercept Interceptor
}

// Seen is a request that reached the backend.
type Seen struct {
	Method string
	URL    *url.URL
	Header http.Header
	Body   string
}

// Interceptor answers in the backend's place, and may ask it.
type Interceptor func(w http.ResponseWriter, r *http.Request, backend http.Handler)

// NewTap forwards to target until the test ends.
func NewTap(t testing.TB, target string) *Tap {
	t.Helper()
	to, err := url.Parse(target)
	if err != nil {
		t.Fatal(err)
	}
	backend := httputil.NewSingleHostReverseProxy(to)
	tap := &Tap{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if intercept := tap.note(r); intercept != nil {
			intercept(w, r, backend)
			return
		}
		backend.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	tap.URL = server.URL
	return tap
}

func (t *Tap) note(r *http.Request) Interceptor {
	body, _ := io.ReadAll(r.Body) // a broken body shows as a short one
	r.Body = io.NopCloser(bytes.NewReader(body))
	t.mu.Lock()
	defer t.mu.Unlock()
	t.seen = append(t.seen, Seen{Method: r.Method, URL: r.URL, Header: r.Header.Clone(), Body: string(body)})
	return t.intercept
}

// Take returns the requests seen since the last Take.
func (t *Tap) Take() []Seen {
	t.mu.Lock()
	defer t.mu.Unlock()
	seen := t.seen
	t.seen = nil
	return seen
}

// Intercept hands all further requests to intercept; nil ends that.
func (t *Tap) Intercept(intercept Interceptor) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.intercept = intercept
}
