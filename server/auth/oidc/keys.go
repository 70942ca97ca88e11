package oidc

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"slices"
	"sync/atomic"
	"time"

	gooidc "github.com/coreos/go-oidc/v3/oidc"
	"github.com/go-jose/go-jose/v4"
	"golang.org/x/sync/singleflight"

	"github.com/postern-mcp/postern/api/v1alpha1"
)

const (
	// keyLifetime bounds how long a withdrawn key is believed, while the issuer can be reached.
	keyLifetime = 5 * time.Minute
	// fetchPause keeps made-up tokens from flooding the issuer.
	fetchPause     = time.Second
	fetchTimeout   = 5 * time.Second
	maxKeySetBytes = 1 << 20
)

// keyRing follows an issuer's signing keys. go-oidc's own key set would fetch
// for every bad token, and never forget a key.
type keyRing struct {
	spec    v1alpha1.OIDCAuth
	client  *http.Client
	logger  *slog.Logger
	current atomic.Pointer[keySet]
	flight  singleflight.Group
}

// keySet is the outcome of the last fetch. After a failure it holds the keys from before.
type keySet struct {
	keys    []jose.JSONWebKey
	fetched time.Time
	failed  bool
}

func newKeyRing(spec v1alpha1.OIDCAuth, tlsConfig *tls.Config, logger *slog.Logger) *keyRing {
	transport := &http.Transport{Proxy: http.ProxyFromEnvironment, DisableKeepAlives: true, TLSClientConfig: tlsConfig}
	ring := &keyRing{spec: spec, client: &http.Client{Transport: transport}, logger: logger}
	ring.current.Store(&keySet{})
	return ring
}

// open returns the payload of a good signature, and until when its key may be believed.
func (r *keyRing) open(ctx context.Context, signature *jose.JSONWebSignature) ([]byte, time.Time, error) {
	set := r.current.Load()
	if time.Since(set.fetched) < keyLifetime {
		payload, good := set.open(signature)
		if good {
			return payload, set.fetched.Add(keyLifetime), nil
		}
		if set.has(signature.Signatures[0].Header.KeyID) {
			return nil, time.Time{}, ErrInvalid
		}
	}
	set = r.after(ctx, set)
	switch payload, good := set.open(signature); {
	case good:
		return payload, set.fetched.Add(keyLifetime), nil
	case set.failed:
		return nil, time.Time{}, ErrUnavailable
	}
	return nil, time.Time{}, ErrInvalid
}

func (s *keySet) has(id string) bool {
	return id != "" && slices.ContainsFunc(s.keys, func(key jose.JSONWebKey) bool { return key.KeyID == id })
}

func (s *keySet) open(signature *jose.JSONWebSignature) (payload []byte, good bool) {
	id := signature.Signatures[0].Header.KeyID
	for _, key := range s.keys {
		if id != "" && key.KeyID != "" && id != key.KeyID {
			continue
		}
		if payload, err := signature.Verify(key); err == nil {
			return payload, true
		}
	}
	return nil, false
}

// after returns a set that is newer than seen. It waits out the pause rather
// than refuse, since a client throws away a token that gets a 401.
func (r *keyRing) after(ctx context.Context, seen *keySet) *keySet {
	fresh := r.flight.DoChan("", func() (any, error) {
		if current := r.current.Load(); current != seen {
			return current, nil
		}
		time.Sleep(time.Until(seen.fetched.Add(fetchPause)))
		keys, err := r.fetch()
		if err != nil {
			if keys = seen.keys; !seen.failed {
				r.logger.Warn("an issuer's signing keys cannot be fetched", "issuer", r.spec.Issuer, "error", err)
			}
		}
		set := &keySet{keys: keys, fetched: time.Now(), failed: err != nil}
		r.current.Store(set)
		return set, nil
	})
	select {
	case result := <-fresh:
		return result.Val.(*keySet)
	case <-ctx.Done():
		return &keySet{failed: true}
	}
}

func (r *keyRing) fetch() ([]jose.JSONWebKey, error) {
	ctx, cancel := context.WithTimeout(context.Background(), fetchTimeout)
	defer cancel()
	location, err := r.locate(ctx)
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, location, nil)
	if err != nil {
		return nil, err
	}
	response, err := r.client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("the key set's server answered %s", response.Status)
	}
	return signingKeys(io.LimitReader(response.Body, maxKeySetBytes))
}

func (r *keyRing) locate(ctx context.Context) (string, error) {
	if r.spec.JWKSURL != "" {
		return r.spec.JWKSURL, nil
	}
	provider, err := gooidc.NewProvider(gooidc.ClientContext(ctx, r.client), r.spec.Issuer)
	if err != nil {
		return "", err
	}
	var metadata struct {
		Keys string `json:"jwks_uri"`
	}
	err = provider.Claims(&metadata)
	return metadata.Keys, err
}

// signingKeys passes over keys of other kinds and uses, as RFC 7517 asks.
func signingKeys(document io.Reader) ([]jose.JSONWebKey, error) {
	var set struct{ Keys []json.RawMessage }
	if err := json.NewDecoder(document).Decode(&set); err != nil {
		return nil, fmt.Errorf("the key set is not JSON: %w", err)
	}
	if set.Keys == nil {
		return nil, errors.New(`the key set has no "keys"`)
	}
	var keys []jose.JSONWebKey
	for _, text := range set.Keys {
		var key jose.JSONWebKey
		if key.UnmarshalJSON(text) == nil && key.IsPublic() && key.Use != "enc" {
			keys = append(keys, key)
		}
	}
	return keys, nil
}
