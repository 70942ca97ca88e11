package oidc

import (
	"errors"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/postern-mcp/postern/api/v1alpha1"
	"github.com/postern-mcp/postern/test/issuer"
)

// inProcess reaches the issuer without a socket, so that the tests can move time.
type inProcess struct{ http.Handler }

func (p inProcess) RoundTrip(request *http.Request) (*http.Response, error) {
	recorder := httptest.NewRecorder()
	p.ServeHTTP(recorder, request)
	return recorder.Result(), nil
}

func newPair() (*issuer.Issuer, *Verifier) {
	from := &issuer.Issuer{URL: "https://id.example.com"}
	verifier := New(v1alpha1.OIDCAuth{Issuer: from.URL, Audience: issuer.Audience}, nil, slog.New(slog.DiscardHandler))
	verifier.keys.client.Transport = inProcess{from}
	return from, verifier
}

func want(t *testing.T, verifier *Verifier, token string, outcome error) *Token {
	t.Helper()
	checked, err := verifier.Verify(t.Context(), token)
	if !errors.Is(err, outcome) {
		t.Errorf("got %v, want %v", err, outcome)
	}
	return checked
}

func TestAWithdrawnKeyIsForgotten(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		from, verifier := newPair()
		key := issuer.NewKey(t)
		from.Publish(key)
		token := from.Sign(t, key, nil)
		until := want(t, verifier, token, nil).Until
		if lifetime := time.Until(until); lifetime != keyLifetime {
			t.Errorf("the verdict holds for %s", lifetime)
		}

		from.Publish(issuer.NewKey(t))
		time.Sleep(time.Until(until))
		want(t, verifier, token, ErrInvalid)
	})
}

func TestKnownKeysOutlastAnOutage(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		from, verifier := newPair()
		key := issuer.NewKey(t)
		from.Publish(key)
		want(t, verifier, from.Sign(t, key, nil), nil)

		from.SetDown(true)
		time.Sleep(24 * time.Hour)
		want(t, verifier, from.Sign(t, key, nil), nil)
		want(t, verifier, from.Sign(t, issuer.NewKey(t), nil), ErrUnavailable)
	})
}

func TestMadeUpTokensCannotFloodTheIssuer(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		from, verifier := newPair()
		from.Publish(issuer.NewKey(t))
		const flood = 10 * time.Second
		var callers sync.WaitGroup
		for end := time.Now().Add(flood); time.Now().Before(end); time.Sleep(20 * time.Millisecond) {
			token := from.Sign(t, issuer.NewKey(t), nil)
			callers.Go(func() { want(t, verifier, token, ErrInvalid) })
		}
		callers.Wait()
		if fetches := from.Fetches(); fetches > int(flood/fetchPause)+1 {
			t.Errorf("%d fetches in %s", fetches, flood)
		}
	})
}
