// Package job describes the work that Postern and its peers are all set up to do.
package job

import "fmt"

// Work is what a server offers, and how it is called. Its zero value is the
// plain case: one key, one tool, one GET.
type Work struct {
	// Bytes is about the size of the upstream's JSON.
	Bytes int
	Face  Face
	// Keys are used in turn, and Tools are offered, of which the first is called. 0 is 1.
	Keys, Tools int
	// Roles puts every second tool behind a role that the caller lacks.
	Roles bool
	// Fields keeps three members of each item.
	Fields bool
	// Post sends the arguments to the upstream as a JSON body.
	Post bool
	// TLS reaches the upstream over HTTPS.
	TLS bool
	// JWT calls with a signed token in place of a key.
	JWT bool
	// Federated relays the call to an MCP server.
	Federated bool
	// EitherFace has one server with ready-made replies be the upstream, federated or not.
	EitherFace bool
	// Modern speaks the revision 2026-07-28.
	Modern bool
	// Refusal is the HTTP status, 401 or 429, that every request is to get.
	Refusal int
	// Connections are kept busy. 0 is 32. Idle ones stay open beside them, after one call each.
	Connections, Idle int
}

// Face is the way by which the work is asked for.
type Face int

// The faces.
const (
	Call Face = iota
	List
	REST
	Resource
)

// Setup is what a server needs to know to do its work.
type Setup struct {
	Work
	Listen, Upstream, Redis string
	// Issuer signs the JWTs, and CAFile is the TLS upstream's certificate.
	Issuer, CAFile string
	// KeyHashes are hex SHA-256.
	KeyHashes []string
	Limit     int
}

// What all servers agree on.
const (
	Audience    = "https://bench.example.com/mcp"
	CallerRole  = "reader"
	Description = "Returns one item of the catalogue with its lines, prices and contact details."
	InputSchema = `{"type":"object","properties":{` +
		`"id":{"type":"string","description":"The item's id."},` +
		`"note":{"type":"string","description":"Why it is wanted."}},"required":["id"],"additionalProperties":false}`
)

// Tool is one of the tools on offer.
type Tool struct {
	Name string
	// Role is empty if every caller may use it.
	Role string
}

// Offered returns the work's tools.
func (w Work) Offered() []Tool {
	tools := make([]Tool, max(w.Tools, 1))
	for i := range tools {
		tools[i].Name = fmt.Sprintf("get_item_%d", i)
		if w.Roles {
			tools[i].Role = [...]string{CallerRole, "admin"}[i%2]
		}
	}
	return tools
}

// Kept is what Fields leaves of the upstream's JSON.
type Kept struct {
	Items []struct {
		ID     int     `json:"id"`
		Name   string  `json:"name"`
		Amount float64 `json:"amount"`
	} `json:"items"`
}
