// Package oidc checks JWT access tokens, and tells clients where to get them.
package oidc

import (
	"context"
	"crypto/tls"
	"encoding/base64"
	"encoding/json"
	"errors"
	"log/slog"
	"net/url"
	"slices"
	"strings"
	"time"

	gooidc "github.com/coreos/go-oidc/v3/oidc"
	"github.com/go-jose/go-jose/v4"

	"github.com/postern-mcp/postern/api/v1alpha1"
)

// Why a token is not accepted. None quotes the token.
var (
	ErrInvalid     = errors.New("the token is malformed, not yet valid, or not signed by its issuer")
	ErrExpired     = errors.New("the token has expired, or names no expiry")
	ErrAudience    = errors.New("the token is for another audience")
	ErrScope       = errors.New("the token lacks a scope")
	ErrUnavailable = errors.New("the issuer's signing keys cannot be fetched")
)

// With a shared secret, whoever can check a token can make one.
var asymmetric = []jose.SignatureAlgorithm{
	jose.RS256, jose.RS384, jose.RS512, jose.PS256, jose.PS384, jose.PS512, jose.ES256, jose.ES384, jose.ES512, jose.EdDSA,
}

// Verifier checks the tokens of one issuer. It may be used concurrently.
type Verifier struct {
	spec v1alpha1.OIDCAuth
	keys *keyRing
}

// New does no I/O, so an issuer that is down keeps no server from starting.
func New(spec v1alpha1.OIDCAuth, tlsConfig *tls.Config, logger *slog.Logger) *Verifier {
	return &Verifier{spec: spec, keys: newKeyRing(spec, tlsConfig, logger)}
}

// Token is a token that has been checked.
type Token struct {
	// Claims is its payload, a JSON object.
	Claims []byte
	// Until is when to check it again: at its expiry, or when its key may have been withdrawn.
	Until time.Time
	// below holds what each of its audiences adds to the gateway's.
	below []string
}

// Opens reports whether the token is meant for an endpoint, given as its path
// below the main one. A token for the main endpoint opens them all.
func (t *Token) Opens(endpoint string) bool {
	return slices.Contains(t.below, "") || slices.Contains(t.below, endpoint)
}

// IssuerOf returns the issuer that a token claims, unchecked, or "" if it is no JWT.
func IssuerOf(token string) string {
	_, rest, _ := strings.Cut(token, ".")
	encoded, _, _ := strings.Cut(rest, ".")
	payload, _ := base64.RawURLEncoding.DecodeString(encoded)
	var claims struct{ Iss string }
	_ = json.Unmarshal(payload, &claims) // leaves it empty
	return claims.Iss
}

// signed is a key set for a payload whose signature is known to be good. go-oidc
// flattens a key set's errors, which would hide an issuer's being down.
type signed []byte

func (payload signed) VerifySignature(context.Context, string) ([]byte, error) { return payload, nil }

// Verify checks signature, issuer, times, audience and scopes.
func (v *Verifier) Verify(ctx context.Context, raw string) (*Token, error) {
	signature, err := jose.ParseSignedCompact(raw, asymmetric)
	if err != nil {
		return nil, ErrInvalid
	}
	payload, keysLastUntil, err := v.keys.open(ctx, signature)
	if err != nil {
		return nil, err
	}
	config := &gooidc.Config{SkipClientIDCheck: true, SupportedSigningAlgs: []string{signature.Signatures[0].Header.Algorithm}}
	checked, err := gooidc.NewVerifier(v.spec.Issuer, signed(payload), config).Verify(ctx, raw)
	if expired := new(gooidc.TokenExpiredError); errors.As(err, &expired) {
		return nil, ErrExpired
	} else if err != nil {
		return nil, ErrInvalid
	}

	token := &Token{Claims: payload, Until: slices.MinFunc([]time.Time{checked.Expiry, keysLastUntil}, time.Time.Compare)}
	for _, audience := range checked.Audience {
		if below, ours := strings.CutPrefix(canonical(audience), canonical(v.spec.Audience)); ours {
			token.below = append(token.below, below)
		}
	}
	if token.below == nil {
		return nil, ErrAudience
	}
	granted := scopesOf(payload)
	if slices.ContainsFunc(v.spec.Scopes, func(scope string) bool { return !slices.Contains(granted, scope) }) {
		return nil, ErrScope
	}
	return token, nil
}

// Scopes are those that a token needs.
func (v *Verifier) Scopes() []string { return v.spec.Scopes }

// canonical gives a URL a lower-case scheme and host, and no trailing slash.
func canonical(audience string) string {
	location, err := url.Parse(audience)
	if err != nil || location.Host == "" {
		return audience
	}
	location.Host = strings.ToLower(location.Host)
	return strings.TrimSuffix(location.String(), "/")
}

// scopesOf reads scope, as RFC 9068 has it, and scp, as Entra ID and Okta do.
func scopesOf(payload []byte) []string {
	var claims struct{ Scope, Scp json.RawMessage }
	_ = json.Unmarshal(payload, &claims) // go-oidc has parsed it
	var scopes []string
	for _, claim := range []json.RawMessage{claims.Scope, claims.Scp} {
		var list []string
		if text := ""; json.Unmarshal(claim, &text) == nil {
			scopes = append(scopes, strings.Fields(text)...)
		} else if json.Unmarshal(claim, &list) == nil {
			scopes = append(scopes, list...)
		}
	}
	return scopes
}
