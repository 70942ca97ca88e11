package oidc

import (
	"encoding/json"
	"net/url"
	"slices"
	"strings"

	"github.com/postern-mcp/postern/api/v1alpha1"
	"github.com/postern-mcp/postern/internal/catalog"
)

// Resource describes the gateway to OAuth clients, as RFC 9728 has it.
type Resource struct {
	path string
	// origin is set if an audience is the endpoint's public URL.
	origin          string
	issuers, scopes []string
}

// Endpoint is where a client calls.
type Endpoint struct {
	// Origin is the scheme and host that the request shows.
	Origin string
	// Below is the path below the main endpoint: an agent's, or none.
	Below string
}

// NewResource describes a gateway whose main endpoint is at path.
func NewResource(path string, specs []v1alpha1.OIDCAuth) *Resource {
	r := &Resource{path: path}
	for _, spec := range specs {
		r.issuers = append(r.issuers, spec.Issuer)
		r.scopes = append(r.scopes, spec.Scopes...)
		public, err := url.Parse(canonical(spec.Audience))
		if err == nil && strings.HasPrefix(public.Scheme, "http") && public.Path == path && r.origin == "" {
			r.origin = public.Scheme + "://" + public.Host
		}
	}
	slices.Sort(r.scopes)
	r.scopes = slices.Compact(r.scopes)
	return r
}

func (r *Resource) url(prefix string, at Endpoint) string {
	if r.origin != "" {
		at.Origin = r.origin
	}
	return at.Origin + prefix + r.path + at.Below
}

// Metadata returns an endpoint's protected resource metadata, as JSON.
func (r *Resource) Metadata(at Endpoint) []byte {
	document, _ := json.Marshal(struct { // plain data
		Resource string   `json:"resource"`
		Issuers  []string `json:"authorization_servers"`
		Scopes   []string `json:"scopes_supported,omitempty"`
		Methods  []string `json:"bearer_methods_supported"`
	}{r.url("", at), r.issuers, r.scopes, []string{"header"}})
	return document
}

// Challenge completes a WWW-Authenticate header with the way to the metadata,
// and with the scopes to ask for unless it names them.
func (r *Resource) Challenge(start string, at Endpoint) string {
	if strings.Contains(start, "=") {
		start += ","
	}
	challenge := start + ` resource_metadata="` + r.url(catalog.ResourceMetadataPath, at) + `"`
	if len(r.scopes) > 0 && !strings.Contains(start, ` scope="`) {
		challenge += `, scope="` + strings.Join(r.scopes, " ") + `"`
	}
	return challenge
}
