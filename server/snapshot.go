package server

import (
	"cmp"
	"net/http"

	"github.com/postern-mcp/postern/api/v1alpha1"
	"github.com/postern-mcp/postern/internal/catalog"
	"github.com/postern-mcp/postern/server/execute"
	"github.com/postern-mcp/postern/server/federation"
	"github.com/postern-mcp/postern/server/mcp"
)

// snapshot is a config merged with what its upstreams list. It never changes.
type snapshot struct {
	*Server
	config *config
	engine *execute.Engine
	mcp    *mcp.Handler
	router http.Handler
	// upstreams say what each upstream adds. Their health is filled in when asked for.
	upstreams []v1alpha1.UpstreamStatus
	warnings  []string
}

const mostSkippedShown = 50

func (s *Server) newSnapshot(c *config) *snapshot {
	n := &snapshot{Server: s, config: c}
	merged, relay := c.catalog, &federation.Relay{Catalog: c.catalog, Peers: s.peers}
	for i, backend := range c.backends {
		var skipped []v1alpha1.SkippedOperation
		merged, skipped = backend.addTo(merged, c.catalog.Upstreams[i])
		relay.Servers = append(relay.Servers, backend.federated)
		n.upstreams = append(n.upstreams, v1alpha1.UpstreamStatus{
			Name: backend.client.Name, SkippedCount: int32(len(skipped)), Skipped: skipped[:min(len(skipped), mostSkippedShown)],
		})
	}
	for _, tool := range merged.Tools {
		for i, upstream := range merged.Upstreams {
			if tool.Calls(upstream) {
				n.upstreams[i].Tools++
			}
		}
	}
	n.warnings = merged.Warnings()
	n.engine = &execute.Engine{
		Catalog: merged, Version: c.bundle.Revision, Upstreams: c.clients, Cache: c.cache, Keys: s.Keys, Relay: relay,
		Audit: s.audit, Metrics: s.metrics, Logger: s.Logger,
	}
	n.mcp = mcp.New(n.engine, s.peers.Cancel)
	n.router = n.newRouter()
	return n
}

// addTo adds what was found, and names what is left out.
func (b *backend) addTo(base *catalog.Catalog, upstream *catalog.Upstream) (*catalog.Catalog, []v1alpha1.SkippedOperation) {
	switch {
	case b.found == nil:
		return base, nil
	case b.federated != nil:
		return base.WithFederated(upstream, b.found.lists)
	}
	merged, skipped := base.WithDiscovered(b.found.tools)
	return merged, append(skipped, b.found.skipped...)
}

// logSkipped names what is newly left out, for servers that have no status to show it in.
func (n *snapshot) logSkipped(previous *snapshot) {
	known := map[v1alpha1.SkippedOperation]bool{}
	for _, upstream := range cmp.Or(previous, &snapshot{}).upstreams {
		for _, skipped := range upstream.Skipped {
			known[skipped] = true
		}
	}
	for _, upstream := range n.upstreams {
		for _, skipped := range upstream.Skipped {
			if !known[skipped] {
				n.Logger.Warn("an upstream's operation is not served", "upstream", upstream.Name, "name", skipped.Name, "reason", skipped.Reason)
			}
		}
	}
}
