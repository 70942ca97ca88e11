package server

import (
	"net"
	"net/http"
	"net/netip"
	"strings"

	"github.com/gin-gonic/gin"

	"github.com/postern-mcp/postern/server/auth"
)

const (
	usualRequestHeaders = "Authorization, Content-Type, Accept, MCP-Protocol-Version, Mcp-Method, Mcp-Name, Mcp-Session-Id"
	exposedHeaders      = "WWW-Authenticate, Retry-After, RateLimit-Limit, RateLimit-Remaining, RateLimit-Reset, X-Request-Id, Mcp-Session-Id"
)

var foreignOrigin = &auth.Refusal{
	Status: http.StatusForbidden, Reason: "origin not allowed",
	Message: "This Origin is not allowed. An administrator can add it to server.cors.allowedOrigins.",
}

// checkOrigin comes before authentication, as preflights carry no key and a 401 must be readable.
func (n *snapshot) checkOrigin(g *gin.Context) {
	origins := g.Request.Header["Origin"]
	if len(origins) == 0 {
		return
	}
	header := g.Writer.Header()
	header.Set("Vary", "Origin")
	switch {
	case n.trustsOrigin(g.Request):
		header.Set("Access-Control-Allow-Origin", origins[0])
		header.Set("Access-Control-Allow-Credentials", "true")
	case n.engine.Catalog.AnyOrigin:
		header.Set("Access-Control-Allow-Origin", "*")
	default:
		n.newRequest(g).refuse(foreignOrigin)
		g.Abort()
		return
	}
	header.Set("Access-Control-Expose-Headers", exposedHeaders)
	if g.Request.Method == http.MethodOptions && g.GetHeader("Access-Control-Request-Method") != "" {
		// Forwarded and Mcp-Param headers have no fixed names, and none reaches an upstream unless the spec says so.
		header.Set("Access-Control-Allow-Headers", strings.TrimSuffix(usualRequestHeaders+", "+g.GetHeader("Access-Control-Request-Headers"), ", "))
		header.Set("Access-Control-Allow-Methods", "GET, POST, PUT, PATCH, DELETE")
		header.Set("Access-Control-Max-Age", "600")
		g.AbortWithStatus(http.StatusNoContent)
	}
}

// trustsOrigin takes the server's own origin only on loopback. Elsewhere an
// Origin that equals the Host is just what DNS rebinding produces.
func (n *snapshot) trustsOrigin(r *http.Request) bool {
	origins := r.Header["Origin"]
	return len(origins) == 0 || n.engine.Catalog.Origins[origins[0]] || origins[0] == "http://"+r.Host && isLoopback(r.Host)
}

// isLoopback takes a host with or without a port.
func isLoopback(host string) bool {
	if name, _, err := net.SplitHostPort(host); err == nil {
		host = name
	}
	address, err := netip.ParseAddr(strings.Trim(host, "[]"))
	return err == nil && address.IsLoopback() || strings.EqualFold(host, "localhost")
}
