// Package issuer signs whatever tokens a test wants, also those that no real provider would.
package issuer

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"sync"
	"testing"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"
)

// Audience is what tokens are for, unless their claims say otherwise.
const Audience = "https://mcp.example.com/mcp"

// Claims are a token's.
type Claims = map[string]any

// Issuer is a handler for the discovery document and the keys.
type Issuer struct {
	// URL is where the test serves it.
	URL string

	mu      sync.Mutex
	keys    []jose.JSONWebKey
	fetches int
	down    bool
}

// NewKey returns a key that no issuer has published.
func NewKey(t testing.TB) jose.JSONWebKey {
	t.Helper()
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		t.Fatal(err)
	}
	return jose.JSONWebKey{Key: key, KeyID: rand.Text(), Algorithm: string(jose.ES256)}
}

// Publish replaces the issuer's keys.
func (i *Issuer) Publish(keys ...jose.JSONWebKey) {
	i.mu.Lock()
	defer i.mu.Unlock()
	i.keys = keys
}

// SetDown makes the issuer answer 503, or ends that.
func (i *Issuer) SetDown(down bool) {
	i.mu.Lock()
	defer i.mu.Unlock()
	i.down = down
}

// Fetches counts the requests for the keys.
func (i *Issuer) Fetches() int {
	i.mu.Lock()
	defer i.mu.Unlock()
	return i.fetches
}

func (i *Issuer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	i.mu.Lock()
	defer i.mu.Unlock()
	w.Header().Set("Content-Type", "application/json")
	switch {
	case i.down:
		w.WriteHeader(http.StatusServiceUnavailable)
	case r.URL.Path == "/keys":
		i.fetches++
		published := []any{map[string]string{"kty": "of a later standard"}}
		for _, key := range i.keys {
			published = append(published, key.Public())
		}
		_ = json.NewEncoder(w).Encode(map[string]any{"keys": published})
	default:
		fmt.Fprintf(w, `{"issuer":%q,"jwks_uri":%q}`, i.URL, i.URL+"/keys")
	}
}

// Sign makes a good token for the subject "ada", but for the changes. A nil one drops its claim.
func (i *Issuer) Sign(t testing.TB, key jose.JSONWebKey, changes Claims) string {
	t.Helper()
	claims := Claims{"iss": i.URL, "aud": Audience, "sub": "ada", "exp": time.Now().Add(time.Hour).Unix()}
	maps.Copy(claims, changes)
	maps.DeleteFunc(claims, func(_ string, value any) bool { return value == nil })
	signer, err := jose.NewSigner(jose.SigningKey{Algorithm: jose.SignatureAlgorithm(key.Algorithm), Key: key}, nil)
	if err != nil {
		t.Fatal(err)
	}
	token, err := jwt.Signed(signer).Claims(claims).Serialize()
	if err != nil {
		t.Fatal(err)
	}
	return token
}
