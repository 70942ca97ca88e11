package upstream

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"sync/atomic"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"
	"golang.org/x/sync/singleflight"

	"github.com/postern-mcp/postern/api/v1alpha1"
	"github.com/postern-mcp/postern/internal/secret"
)

// tokenSource keeps a token of the client credentials grant. Unlike the
// library's own it can drop one that the upstream refuses, and paces failures.
type tokenSource struct {
	config  *clientcredentials.Config
	http    *http.Client
	current atomic.Pointer[token]
	failure atomic.Pointer[failure]
	flight  singleflight.Group
}

type token struct {
	value secret.Value
	// renewAt and expiresAt are zero for a token that does not expire.
	renewAt, expiresAt time.Time
}

type failure struct {
	err error
	at  time.Time
}

func newTokenSource(spec *v1alpha1.OAuth2, clientSecret secret.Value, client *http.Client) *tokenSource {
	parameters := url.Values{}
	for name, value := range spec.Parameters {
		parameters.Set(name, value)
	}
	return &tokenSource{http: client, config: &clientcredentials.Config{
		ClientID: spec.ClientID, ClientSecret: clientSecret.Reveal(), TokenURL: spec.TokenURL, Scopes: spec.Scopes, EndpointParams: parameters,
	}}
}

func (s *tokenSource) get(ctx context.Context) (*token, error) {
	current, now := s.current.Load(), time.Now()
	if current != nil && (current.expiresAt.IsZero() || now.Before(current.renewAt)) {
		return current, nil
	}
	renewal := s.flight.DoChan("", func() (any, error) { return s.renew() })
	if current != nil && now.Before(current.expiresAt) {
		return current, nil
	}
	select {
	case result := <-renewal:
		return result.Val.(*token), result.Err
	case <-ctx.Done():
		return nil, &Error{Kind: Abandoned, Message: "was not waited for"}
	}
}

func (s *tokenSource) renew() (*token, error) {
	if last := s.failure.Load(); last != nil && time.Since(last.at) < time.Second {
		return nil, last.err
	}
	issued, err := s.config.Token(context.WithValue(context.Background(), oauth2.HTTPClient, s.http))
	if err != nil {
		// The library's error quotes the provider's reply.
		fault := &Error{Message: "has an OAuth token endpoint that could not be reached or gave no token"}
		if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
			fault.Message = fmt.Sprintf("has an OAuth token endpoint that answered %d %.40s", refusal.Response.StatusCode, refusal.ErrorCode)
		}
		s.failure.Store(&failure{fault, time.Now()})
		return nil, fault
	}
	fresh := &token{value: secret.New(issued.AccessToken)}
	if !issued.Expiry.IsZero() {
		lifetime := time.Until(issued.Expiry)
		fresh.renewAt, fresh.expiresAt = issued.Expiry.Add(-lifetime/3), issued.Expiry.Add(-min(lifetime/5, 10*time.Second))
	}
	s.current.Store(fresh)
	return fresh, nil
}

// discard forgets a token that the upstream refused, and reports whether there was one.
func (s *tokenSource) discard(refused *token) bool {
	if refused != nil {
		s.current.CompareAndSwap(refused, nil)
	}
	return refused != nil
}
