package catalog

import (
	"cmp"
	"net/url"
	"slices"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/postern-mcp/postern/api/v1alpha1"
)

// Upstream is a checked upstream, with its defaults filled in.
type Upstream struct {
	Spec *v1alpha1.Upstream
	Name string
	// Index is its place in Catalog.Upstreams.
	Index            int
	URL              *url.URL
	Timeout          time.Duration
	MaxResponseBytes int
	MaxInFlight      int
	Errors           []ErrorMapping
}

func (c *compiler) compileUpstream(spec *v1alpha1.Upstream, path *field.Path) *Upstream {
	upstream := &Upstream{
		Spec:             spec,
		Name:             spec.Name,
		Index:            len(c.Upstreams),
		Timeout:          c.duration(spec.Timeout, 30*time.Second, path.Child("timeout")),
		MaxResponseBytes: int(cmp.Or(spec.MaxResponseBytes, 16<<20)),
		MaxInFlight:      int(cmp.Or(spec.MaxInFlight, 1024)),
		Errors:           c.compileErrors(spec.Errors, path.Child("errors")),
	}
	var err error
	switch upstream.URL, err = url.Parse(spec.URL); {
	case err != nil || upstream.URL.Hostname() == "" || (upstream.URL.Scheme != "http" && upstream.URL.Scheme != "https"):
		c.fail(path.Child("url"), "not an http or https URL with a host")
	case upstream.URL.User != nil:
		c.fail(path.Child("url"), "a password does not belong in a URL; use basicAuth")
	case upstream.URL.RawQuery != "" || upstream.URL.Fragment != "":
		c.fail(path.Child("url"), "the URL may have no query or fragment; use query for fixed parameters")
	case HasDotSegment(upstream.URL.Path):
		c.fail(path.Child("url"), "the path may have no . or .. segment")
	}
	seen := map[string]bool{"authorization": spec.BasicAuth != nil || spec.OAuth2 != nil}
	for i, header := range spec.Headers {
		path, name := path.Child("headers").Index(i), strings.ToLower(header.Name)
		c.checkHeaderName(header.Name, path.Child("name"))
		if seen[name] {
			c.fail(path.Child("name"), "header %s is set twice, counting basicAuth and oauth2", header.Name)
		}
		seen[name] = true
		if !httpguts.ValidHeaderFieldValue(header.Prefix + header.Value) {
			c.fail(path.Child("value"), "a header cannot hold line breaks or control characters")
		}
	}
	if spec.OpenAPI != nil {
		c.duration(spec.OpenAPI.Refresh, 0, path.Child("openapi", "refresh"))
		c.checkRoles(spec.OpenAPI.Roles, path.Child("openapi", "roles"))
		for i, override := range spec.OpenAPI.Overrides {
			c.checkRoles(override.Roles, path.Child("openapi", "overrides").Index(i).Child("roles"))
			c.filter(override.Fields, override.Omit, path.Child("openapi", "overrides").Index(i))
		}
	}
	if spec.MCP != nil {
		c.checkRoles(spec.MCP.Roles, path.Child("mcp", "roles"))
		c.duration(spec.MCP.Refresh, 0, path.Child("mcp", "refresh"))
	}
	return upstream
}

// Headers that frame a message, or that Postern vouches for.
var ownHeaders = []string{
	"host", "content-length", "content-type", "transfer-encoding", "connection", "keep-alive", "upgrade", "te", "trailer",
	"expect", "accept-encoding", "proxy-authorization", "x-request-id",
}

// IsOwnHeader reports whether a header is set by Postern alone.
func IsOwnHeader(name string) bool {
	// Some servers read _ as -.
	folded := strings.ReplaceAll(strings.ToLower(name), "_", "-")
	return slices.Contains(ownHeaders, folded) || strings.HasPrefix(folded, "x-postern-")
}

func (c *compiler) checkHeaderName(name string, path *field.Path) {
	switch {
	case !httpguts.ValidHeaderFieldName(name):
		c.fail(path, "%q is not a header name", name)
	case IsOwnHeader(name):
		c.fail(path, "header %s is set by Postern alone", name)
	}
}

// SetsHeader reports whether every request already has that header.
func (u *Upstream) SetsHeader(name string) bool {
	if strings.EqualFold(name, "Authorization") && (u.Spec.BasicAuth != nil || u.Spec.OAuth2 != nil) {
		return true
	}
	return hasName(u.Spec.Headers, name)
}

// SetsQuery reports whether every request already has that query parameter.
func (u *Upstream) SetsQuery(name string) bool { return hasName(u.Spec.Query, name) }

func hasName(values []v1alpha1.NamedValue, name string) bool {
	return slices.ContainsFunc(values, func(v v1alpha1.NamedValue) bool { return strings.EqualFold(v.Name, name) })
}

// restUpstream finds the API of that name, or the only one. After a failure it
// returns a blank, so that the rest of the spec can still be checked.
func (c *compiler) restUpstream(name string, path *field.Path) *Upstream {
	apis := slices.DeleteFunc(slices.Clone(c.Upstreams), func(u *Upstream) bool { return u.Spec.MCP != nil })
	for _, api := range apis {
		if api.Name == name || (name == "" && len(apis) == 1) {
			return api
		}
	}
	known := choices(namesOf(apis, func(u *Upstream) string { return u.Name }))
	if name == "" {
		c.fail(path.Child("upstream"), "name the REST upstream to call; %s", known)
	} else {
		c.fail(path.Child("upstream"), "no REST upstream is named %q; %s", name, known)
	}
	return &Upstream{Spec: &v1alpha1.Upstream{}}
}
