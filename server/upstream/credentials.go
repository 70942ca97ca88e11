package upstream

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/postern-mcp/postern/api/v1alpha1"
	"github.com/postern-mcp/postern/internal/bundle"
	"github.com/postern-mcp/postern/internal/catalog"
	"github.com/postern-mcp/postern/internal/secret"
)

// credentials are the headers and query parameters that an upstream's spec adds.
type credentials struct {
	upstream       string
	headers, query []setting
	// oauth is nil without the client credentials grant.
	oauth    *tokenSource
	accounts atomic.Pointer[map[bundle.AccountCredential]secret.Value]
}

type setting struct {
	name, prefix string
	value        secret.Value
	// perAccount names the Account credential that takes the place of value.
	perAccount   string
	confidential bool
}

func newCredentials(spec *v1alpha1.Upstream, config *bundle.Bundle, side *http.Client) *credentials {
	c := &credentials{upstream: spec.Name, headers: settings(spec.Headers, config), query: settings(spec.Query, config)}
	c.accounts.Store(&config.AccountCredentials)
	if basic := spec.BasicAuth; basic != nil {
		encoded := basicAuthorization(basic.Username, config.Secrets[basic.PasswordFrom.SecretKeyRef].Reveal())
		c.headers = append(c.headers, setting{name: "Authorization", prefix: "Basic ", value: secret.New(strings.TrimPrefix(encoded, "Basic ")), confidential: true})
	}
	if spec.OAuth2 != nil {
		c.oauth = newTokenSource(spec.OAuth2, config.Secrets[spec.OAuth2.ClientSecretFrom.SecretKeyRef], side)
	}
	return c
}

func settings(specs []v1alpha1.NamedValue, config *bundle.Bundle) []setting {
	var all []setting
	for _, spec := range specs {
		s := setting{name: spec.Name, prefix: spec.Prefix, value: secret.New(spec.Value), perAccount: spec.AccountCredential}
		if spec.SecretKeyRef != nil {
			s.value = config.Secrets[*spec.SecretKeyRef]
		}
		s.confidential = spec.Value == "" || strings.EqualFold(spec.Name, "Authorization")
		all = append(all, s)
	}
	return all
}

// SetAccountCredentials replaces the accounts' own credentials, which change
// more often than the rest of an upstream.
func (c *Client) SetAccountCredentials(config *bundle.Bundle) {
	c.credentials.accounts.Store(&config.AccountCredentials)
}

func (c *credentials) valueOf(s setting, account string) secret.Value {
	if s.perAccount == "" {
		return s.value
	}
	return (*c.accounts.Load())[bundle.AccountCredential{Account: account, Name: s.perAccount}]
}

// sign adds credentials to a request. A caller's own token stands alone: beside
// one of the gateway's, an upstream might take any token for good.
func (c *credentials) sign(ctx context.Context, out *outgoing, request *Request) (*token, error) {
	caller := request.Caller
	delegated := caller != nil && caller.TokenFor == c.upstream
	resolve := func(s setting) (string, bool, error) {
		if delegated && s.confidential || s.perAccount != "" && caller == nil {
			return "", false, nil
		}
		value := c.valueOf(s, request.Account)
		if s.perAccount != "" && value.IsEmpty() {
			return "", false, &Error{Kind: NoCredential, Message: fmt.Sprintf("needs the credential %q, which this account lacks", s.perAccount)}
		}
		return value.Reveal(), true, nil
	}
	for _, s := range c.headers {
		named := func(h Header) bool { return strings.EqualFold(h.Name, s.name) }
		if value, send, err := resolve(s); err != nil {
			return nil, err
		} else if send && !slices.ContainsFunc(request.Headers, named) && (!delegated || !slices.ContainsFunc(caller.Forwarded, named)) {
			out.header.Add(s.name, s.prefix+value)
		}
	}
	for _, s := range c.query {
		if value, send, err := resolve(s); err != nil {
			return nil, err
		} else if send {
			out.target = append(catalog.AppendEscaped(AppendSeparator(out.target), []byte(s.name)), '=')
			out.target = catalog.AppendEscaped(out.target, []byte(s.prefix+value))
		}
	}
	if delegated {
		out.header.Add("Authorization", "Bearer "+caller.Token.Reveal())
		for _, h := range caller.Forwarded {
			out.header.Add(h.Name, h.Value)
		}
		return nil, nil
	}
	if c.oauth == nil {
		return nil, nil
	}
	bearer, err := c.oauth.get(ctx)
	if err == nil {
		out.header.Add("Authorization", "Bearer "+bearer.value.Reveal())
	}
	return bearer, err
}
