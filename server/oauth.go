package server

import (
	"fmt"
	"net/http"

	"github.com/gin-gonic/gin"

	"github.com/postern-mcp/postern/internal/catalog"
	"github.com/postern-mcp/postern/server/auth"
	"github.com/postern-mcp/postern/server/auth/oidc"
	"github.com/postern-mcp/postern/server/reply"
)

// connectIssuers keeps an unchanged issuer's signing keys, so that an edit locks
// nobody out while that issuer is down.
func (c *config) connectIssuers(s *Server, previous *config) (map[string]*oidc.Verifier, error) {
	byIssuer := map[string]*oidc.Verifier{}
	c.verifiers = map[fingerprint]*oidc.Verifier{}
	specs := c.catalog.Spec.Auth.OIDC
	for _, spec := range specs {
		id := fingerprintOf(c.bundle, spec, "")
		if c.verifiers[id] = previous.verifiers[id]; c.verifiers[id] == nil {
			tlsConfig, err := c.bundle.TLSConfig(spec.TLS)
			if err != nil {
				return nil, fmt.Errorf("issuer %s: %w", spec.Issuer, err)
			}
			c.verifiers[id] = oidc.New(spec, tlsConfig, s.Logger)
		}
		byIssuer[spec.Issuer] = c.verifiers[id]
	}
	if len(specs) > 0 {
		c.resource = oidc.NewResource(c.catalog.Path, specs)
	}
	return byIssuer, nil
}

// addResourceMetadata adds nothing to a gateway without OAuth, whose clients
// would take any metadata as a call to sign in.
func (n *snapshot) addResourceMetadata(router *gin.Engine) {
	c, resource := n.engine.Catalog, n.config.resource
	if resource == nil {
		return
	}
	add := func(path string, view *catalog.View) {
		router.GET(catalog.ResourceMetadataPath+path, func(g *gin.Context) {
			reply.JSON(g.Writer, http.StatusOK, resource.Metadata(endpointOf(g.Request, view)))
		})
	}
	add("", c.View(""))
	add(c.Path, c.View(""))
	for _, agent := range c.Agents {
		view := c.View(agent.Name)
		add(c.Path+pathBelow(view), view)
	}
}

// challenge is a refusal's WWW-Authenticate header.
func (r *request) challenge(refusal *auth.Refusal) string {
	if r.config.resource == nil {
		return refusal.Challenge
	}
	return r.config.resource.Challenge(refusal.Challenge, endpointOf(r.Request, r.call.View))
}

// endpointOf may believe the request, since the answer goes only to its sender.
func endpointOf(r *http.Request, view *catalog.View) oidc.Endpoint {
	scheme := r.Header.Get("X-Forwarded-Proto")
	if scheme != "https" {
		scheme = "http"
	}
	return oidc.Endpoint{Origin: scheme + "://" + r.Host, Below: pathBelow(view)}
}

// pathBelow is what a view's endpoint adds to the main one's path.
func pathBelow(view *catalog.View) string {
	if view.Agent == nil {
		return ""
	}
	return catalog.AgentsPath + view.Agent.Name
}
