// Package bundle is what passes between operator and server: the config that
// a server runs, and the report that it gives back.
package bundle

import (
	"github.com/postern-mcp/postern/api/v1alpha1"
	"github.com/postern-mcp/postern/internal/secret"
)

// Bundle is one gateway's spec with everything that it refers to, whether it
// came from the cluster or from files.
type Bundle struct {
	// Revision changes whenever anything else here does.
	Revision  string
	Namespace string
	Name      string
	// URL is the public MCP endpoint, if known.
	URL      string
	Spec     v1alpha1.MCPGatewaySpec
	ToolSets []ToolSet
	// Secrets holds the value of every reference in Spec.
	Secrets map[v1alpha1.SecretKeyRef]secret.Value
	// AccountCredentials holds those that Spec's upstreams ask for.
	AccountCredentials map[AccountCredential]secret.Value
	// RedisURL is Spec.Redis's URL, or the operator's Valkey. Empty: in process.
	RedisURL secret.Value
}

// ToolSet is the tools of one MCPToolSet. Earlier sets win a clash of names.
type ToolSet struct {
	Name  string          `json:"name"`
	Tools []v1alpha1.Tool `json:"tools"`
}

// AccountCredential names one credential of one Account.
type AccountCredential struct{ Account, Name string }

// ReportPath is where a server's admin port serves its Report.
const ReportPath = "/status"

// Report is what a server says of itself.
type Report struct {
	// Revision is that of the Bundle being served.
	Revision string `json:"revision"`
	// Error says why a newer Bundle could not be loaded.
	Error     string                    `json:"error,omitempty"`
	Tools     int32                     `json:"tools"`
	Upstreams []v1alpha1.UpstreamStatus `json:"upstreams,omitempty"`
	Warnings  []string                  `json:"warnings,omitempty"`
	// StaleSeconds is how long the server has been out of touch with its source; 0 while in touch.
	StaleSeconds int64 `json:"staleSeconds,omitempty"`
	// RedisDown is true while the server enforces its share of each limit alone.
	RedisDown bool `json:"redisDown,omitempty"`
}
