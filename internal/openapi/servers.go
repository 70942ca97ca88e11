package openapi

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/postern-mcp/postern/internal/origin"
)

// servers returns the URLs in a list of servers, with each variable at its default.
// One that is relative to a local file stays relative.
func (d *document) servers(list *node) []*url.URL {
	var urls []*url.URL
	for _, server := range list.array() {
		address := pathVariable.ReplaceAllStringFunc(server.get("url").text(), func(variable string) string {
			return cmp.Or(server.get("variables").get(strings.Trim(variable, "{}")).get("default").text(), variable)
		})
		if u, err := url.Parse(strings.TrimSpace(address)); err == nil && !strings.Contains(address, "{") {
			urls = append(urls, d.absolute(u))
		}
	}
	return urls
}

func (d *document) absolute(u *url.URL) *url.URL {
	base := &url.URL{Path: "/"}
	if d.root.Scheme != "file" {
		base = d.root
	} else if u.Host != "" {
		base.Scheme = "https"
	}
	u = base.ResolveReference(u)
	return &url.URL{Scheme: u.Scheme, Host: u.Host, Path: strings.TrimRight(u.Path, "/")}
}

// baseURLs returns where the document says its API is, the preferred one first.
func (d *document) baseURLs(operations []*operation) []*url.URL {
	if d.swagger {
		return []*url.URL{d.swaggerBaseURL()}
	}
	if urls := d.servers(d.content.get("servers")); len(urls) > 0 {
		return urls
	}
	// Some documents name a server on every operation, and none at the top.
	if len(operations) > 0 && !slices.ContainsFunc(operations, func(op *operation) bool { return len(d.ownServers(op)) == 0 }) {
		return d.ownServers(operations[0])
	}
	return []*url.URL{d.absolute(&url.URL{Path: "/"})}
}

func (d *document) swaggerBaseURL() *url.URL {
	u := &url.URL{Host: d.content.get("host").text(), Path: "/" + strings.TrimLeft(d.content.get("basePath").text(), "/")}
	switch schemes := d.content.get("schemes").texts(); {
	case u.Host == "", u.Host == d.root.Host && slices.Contains(schemes, d.root.Scheme):
		// The way that the document came is known to work.
	case slices.Contains(schemes, "https"):
		u.Scheme = "https"
	case slices.Contains(schemes, "http"):
		u.Scheme = "http"
	}
	return d.absolute(u)
}

func (d *document) ownServers(op *operation) []*url.URL {
	if urls := d.servers(op.own.get("servers")); len(urls) > 0 {
		return urls
	}
	return d.servers(op.item.get("servers"))
}

// pathPrefix returns what an operation's own server adds to the API's base URL.
func (d *document) pathPrefix(op *operation, bases []*url.URL) (string, error) {
	own := d.ownServers(op)
	if len(own) == 0 {
		return "", nil
	}
	for _, server := range own {
		for _, base := range bases {
			below, ok := strings.CutPrefix(server.Path+"/", base.Path+"/")
			if ok && (server.Host == "" || origin.Same(server, base)) {
				return strings.TrimSuffix("/"+below, "/"), nil
			}
		}
	}
	return "", fmt.Errorf("it has a server of its own, %s, and no request leaves the upstream's URL", own[0])
}
