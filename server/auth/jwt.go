package auth

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/postern-mcp/postern/internal/expr"
	"github.com/postern-mcp/postern/internal/rawjson"
	"github.com/postern-mcp/postern/server/auth/oidc"
)

// issuers accepts JWTs. Their callers carry no token, so none can reach an upstream.
type issuers struct {
	verifiers  map[string]*oidc.Verifier
	identities map[string]*expr.Program
	// accepted makes a known token cost a lookup in place of a signature check.
	accepted *lru.Cache[digest, *signIn]
}

type signIn struct {
	caller *Caller
	token  *oidc.Token
}

func newIssuers(verifiers map[string]*oidc.Verifier, identities map[string]*expr.Program) *issuers {
	accepted, _ := lru.New[digest, *signIn](maxVerdicts) // fails only for a size below one
	return &issuers{verifiers: verifiers, identities: identities, accepted: accepted}
}

// verify returns neither caller nor refusal if the token names none of the issuers.
func (i *issuers) verify(ctx context.Context, token string, id digest, endpoint string) (*Caller, *Refusal) {
	known, found := i.accepted.Peek(id)
	if !found || !time.Now().Before(known.token.Until) {
		issuer := oidc.IssuerOf(token)
		if i.verifiers[issuer] == nil {
			return nil, nil
		}
		var refusal *Refusal
		if known, refusal = i.check(ctx, issuer, token); refusal != nil {
			return nil, refusal
		}
		i.accepted.Add(id, known)
	}
	if !known.token.Opens(endpoint) {
		return nil, invalidToken(oidc.ErrAudience)
	}
	return known.caller, nil
}

func (i *issuers) check(ctx context.Context, issuer, raw string) (*signIn, *Refusal) {
	token, err := i.verifiers[issuer].Verify(ctx, raw)
	switch {
	case errors.Is(err, oidc.ErrUnavailable):
		return nil, unverified(err.Error())
	case errors.Is(err, oidc.ErrScope):
		scopes := strings.Join(i.verifiers[issuer].Scopes(), " ")
		return nil, &Refusal{
			Status: http.StatusForbidden, Reason: "missing scope", Message: "The token needs these scopes: " + scopes,
			Challenge: `Bearer error="insufficient_scope", scope="` + scopes + `"`,
		}
	case err != nil:
		return nil, invalidToken(err)
	}
	claims, err := rawjson.Value(rawjson.Trim(token.Claims)).Decode()
	if err != nil {
		return nil, invalidToken(oidc.ErrInvalid)
	}
	token.Claims = nil
	caller, err := identify(ctx, issuer, i.identities[issuer], claims)
	if err != nil {
		return nil, noIdentity(err)
	}
	return &signIn{caller: caller, token: token}, nil
}

func invalidToken(cause error) *Refusal {
	return &Refusal{
		Status: http.StatusUnauthorized, Reason: unauthorized.Reason,
		Challenge: `Bearer error="invalid_token"`, Message: "Not accepted: " + cause.Error() + ".",
	}
}
