package auth

import (
	"context"
	"crypto/sha256"
	"net/http"
	"net/netip"
	"strings"
	"time"

	"github.com/postern-mcp/postern/internal/catalog"
	"github.com/postern-mcp/postern/server/auth/oidc"
	"github.com/postern-mcp/postern/server/limit"
	"github.com/postern-mcp/postern/server/upstream"
)

// Authenticator sends each token to exactly one check. A refusal never falls through to the next.
type Authenticator struct {
	catalog   *catalog.Catalog
	directory *Directory
	// delegated is nil unless the upstream's own tokens are accepted.
	delegated *delegated
	// issuers is nil unless JWTs are accepted.
	issuers *issuers
	// local is set if only this machine can reach the server.
	local bool
}

// Options are what an Authenticator is made from.
type Options struct {
	Catalog   *catalog.Catalog
	Directory *Directory
	// Upstreams line up with the catalogue's.
	Upstreams []*upstream.Client
	// Verifiers are the catalogue's OIDC issuers, by their URL.
	Verifiers map[string]*oidc.Verifier
	// Local is set if the server listens on loopback.
	Local  bool
	Getenv func(string) string
}

// New makes the authenticator of one config.
func New(options Options) *Authenticator {
	a := &Authenticator{catalog: options.Catalog, directory: options.Directory, local: options.Local}
	if spec := options.Catalog.Delegated; spec != nil {
		a.delegated = newDelegated(spec, options.Upstreams[spec.Upstream.Index], options.Getenv)
	}
	if len(options.Verifiers) > 0 {
		a.issuers = newIssuers(options.Verifiers, options.Catalog.OIDCIdentities)
	}
	return a
}

// Attempt is what a request shows of its sender.
type Attempt struct {
	Header http.Header
	// Address is the client's.
	Address string
	// Endpoint is the path below the main endpoint: an agent's, or none.
	Endpoint string
	// LocalHost is set if the Host is a loopback name, which a rebound domain is not.
	LocalHost bool
	// ForeignOrigin is set for a browser page that only CORS's "*" lets in.
	ForeignOrigin bool
}

// client names the sender for what is limited by address.
func (a *Attempt) client() string {
	address, _ := netip.ParseAddr(a.Address)
	return limit.ForAddress(address)
}

// Refusal is why a caller was not let in.
type Refusal struct {
	Status int
	// Reason is for the audit trail, and Message for the caller.
	Reason, Message string
	// Challenge is the WWW-Authenticate header, if any.
	Challenge  string
	RetryAfter time.Duration
}

// Missing, unknown, revoked and expired look alike, so that nothing is learnt by guessing.
var unauthorized = &Refusal{
	Status: http.StatusUnauthorized, Reason: "unauthenticated", Challenge: "Bearer",
	Message: "Missing, unknown, revoked or expired credentials. Send Authorization: Bearer <key>.",
}

const maxTokenLength = 16 << 10

// Authenticate returns a caller and their account's state, or a refusal.
func (a *Authenticator) Authenticate(ctx context.Context, attempt *Attempt) (*Caller, *Account, *Refusal) {
	given := attempt.Header["Authorization"]
	if len(given) == 0 {
		return a.withoutToken(ctx, attempt)
	}
	scheme, token, _ := strings.Cut(given[0], " ")
	token = strings.TrimLeft(token, " ")
	if len(given) > 1 || !strings.EqualFold(scheme, "Bearer") || token == "" || len(token) > maxTokenLength {
		return nil, nil, unauthorized
	}
	return a.withToken(ctx, token, attempt)
}

func (a *Authenticator) withToken(ctx context.Context, token string, attempt *Attempt) (*Caller, *Account, *Refusal) {
	// Keys made under an earlier prefix go on working, so the directory is asked first.
	id := sha256.Sum256([]byte(token))
	if grant := a.directory.grantOf(id); grant != nil {
		if !grant.notAfter.IsZero() && !time.Now().Before(grant.notAfter) {
			return nil, nil, unauthorized
		}
		return grant.caller, grant.account, nil
	}
	if a.issuers != nil {
		if caller, refusal := a.issuers.verify(ctx, token, id, attempt.Endpoint); caller != nil || refusal != nil {
			return a.withAccount(caller, refusal)
		}
	}
	// A key that does not work is still Postern's, whatever its prefix, and no upstream may see it.
	if a.delegated == nil || strings.HasPrefix(token, a.catalog.KeyPrefix) || a.directory.knows(id) {
		return nil, nil, unauthorized
	}
	return a.withAccount(a.delegated.verify(ctx, token, attempt))
}

func (a *Authenticator) withAccount(caller *Caller, refusal *Refusal) (*Caller, *Account, *Refusal) {
	if refusal != nil {
		return nil, nil, refusal
	}
	return caller, a.directory.accountOf(caller), nil
}

func (a *Authenticator) withoutToken(ctx context.Context, attempt *Attempt) (*Caller, *Account, *Refusal) {
	if d := a.delegated; d != nil && !d.fallback.IsEmpty() &&
		(d.Spec.Fallback.AnyCaller || a.local && attempt.LocalHost && !attempt.ForeignOrigin) {
		return a.withToken(ctx, d.fallback.Reveal(), attempt)
	}
	// A server on loopback that is called by another name is the target of DNS rebinding.
	if anonymous := a.catalog.Spec.Auth.Anonymous; anonymous != nil && (!a.local || attempt.LocalHost) {
		caller := newCaller(SourceAnonymous, SourceAnonymous, attempt.Address, anonymous.Roles)
		caller.Quota = attempt.client()
		return caller, noAccount, nil
	}
	return nil, nil, unauthorized
}
