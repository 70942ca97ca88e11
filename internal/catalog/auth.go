package catalog

import (
	"cmp"
	"net/url"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/postern-mcp/postern/api/v1alpha1"
	"github.com/postern-mcp/postern/internal/expr"
)

// Delegated is how the upstream's own tokens are checked.
type Delegated struct {
	Spec     *v1alpha1.DelegatedAuth
	Upstream *Upstream
	Identity *expr.Program
}

var defaultOIDCIdentity = v1alpha1.Expression{JQ: `{account: (.iss | split("/")[2]), subject: .sub, roles}`}

func (c *compiler) compileAuth(path *field.Path) {
	c.OIDCIdentities = map[string]*expr.Program{}
	for i, oidc := range c.Spec.Auth.OIDC {
		c.OIDCIdentities[oidc.Issuer] = c.expression(cmp.Or(oidc.Identity, &defaultOIDCIdentity), path.Child("oidc").Index(i).Child("identity"))
	}
	spec := c.Spec.Auth.Delegated
	if spec == nil {
		return
	}
	path = path.Child("delegated")
	c.Delegated = &Delegated{Spec: spec, Upstream: c.restUpstream(spec.Upstream, path), Identity: c.expression(&spec.Identity, path.Child("identity"))}
	if _, err := url.ParseRequestURI(spec.Request.Path); err != nil || HasDotSegment(spec.Request.Path) || strings.Contains(spec.Request.Path, " ") {
		c.fail(path.Child("request", "path"), "not a plain path, such as /me")
	}
	for i, name := range spec.ForwardHeaders {
		path := path.Child("forwardHeaders").Index(i)
		c.checkHeaderName(name, path)
		if strings.EqualFold(name, "Authorization") {
			c.fail(path, "the token is forwarded without being listed")
		}
	}
}
