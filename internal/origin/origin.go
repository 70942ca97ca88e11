// Package origin says which server a URL names, and so where a credential may go.
package origin

import (
	"cmp"
	"net"
	"net/url"
	"strings"
)

// Address returns host:port, with the scheme's port if the URL has none.
func Address(u *url.URL) string {
	return net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), map[string]string{"http": "80", "https": "443"}[u.Scheme]))
}

// Same reports whether two URLs have the same scheme, host and port.
func Same(a, b *url.URL) bool {
	return a.Scheme == b.Scheme && strings.EqualFold(Address(a), Address(b))
}
