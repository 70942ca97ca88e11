package catalog

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/postern-mcp/postern/api/v1alpha1"
)

const (
	wellKnown = "/.well-known"
	// ResourceMetadataPath is where OAuth clients look for a server's issuers.
	ResourceMetadataPath = wellKnown + "/oauth-protected-resource"
	// AgentsPath and OpenAPIPath lie below the MCP endpoint.
	AgentsPath  = "/agents/"
	OpenAPIPath = "/openapi.json"
)

func (c *compiler) compileRoute(route v1alpha1.RESTRoute, tool *Tool, path *field.Path) *v1alpha1.RESTRoute {
	route.Method = cmp.Or(route.Method, http.MethodGet)
	if route.Method == http.MethodOptions {
		c.fail(path.Child("method"), "OPTIONS is kept for CORS")
	} else if IsSafe(string(route.Method)) && tool.Write {
		c.fail(path.Child("method"), "the tool writes, and clients and proxies repeat a %s freely; use POST", route.Method)
	}
	for _, name := range RouteArguments(route.Path) {
		c.argument(tool.Input, name, path.Child("path"))
	}
	return &route
}

// RouteArguments lists the names in a route's {name} segments.
func RouteArguments(path string) []string {
	return namesOf(pathVariable.FindAllStringSubmatch(path, -1), func(match []string) string { return match[1] })
}

func (c *compiler) claimRoute(path *field.Path, method, route, holder string) {
	switch {
	case HasDotSegment(route):
		c.fail(path, "the path may have no . or .. segment")
	case route == c.Path || route == c.Path+OpenAPIPath || strings.HasPrefix(route, c.Path+AgentsPath) || strings.HasPrefix(route, wellKnown):
		c.fail(path, "the path %s belongs to the MCP endpoint", route)
	default:
		c.claim(path, "the route "+method+" "+pathVariable.ReplaceAllString(route, "{}"), holder)
	}
}

// PublicPaths lists the fewest path prefixes that cover everything the gateway serves.
func (c *Catalog) PublicPaths() []string {
	paths := []string{c.Path}
	if health := c.Spec.Server.HealthPath; health != "" {
		paths = append(paths, health)
	}
	if len(c.Spec.Auth.OIDC) > 0 {
		paths = append(paths, ResourceMetadataPath+c.Path)
	}
	for _, tool := range c.Tools {
		if tool.REST != nil {
			fixed, _, _ := strings.Cut(tool.REST.Path, "/{")
			paths = append(paths, cmp.Or(fixed, "/"))
		}
	}
	slices.Sort(paths)
	var prefixes []string
	for _, path := range paths {
		if !slices.ContainsFunc(prefixes, func(prefix string) bool { return prefix == "/" || strings.HasPrefix(path+"/", prefix+"/") }) {
			prefixes = append(prefixes, path)
		}
	}
	return prefixes
}
