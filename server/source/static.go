package source

import (
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/postern-mcp/postern/api/v1alpha1"
	"github.com/postern-mcp/postern/internal/manifest"
	"github.com/postern-mcp/postern/internal/secret"
)

// Static serves objects held in memory, all of one namespace. They are
// compiled, but not checked against the CRDs.
type Static struct {
	Gateway  *v1alpha1.MCPGateway
	ToolSets []*v1alpha1.MCPToolSet
	Accounts []*v1alpha1.Account
	Keys     []*v1alpha1.ApiKey
	Secrets  []*corev1.Secret
	// RedisURL replaces the gateway's redis.
	RedisURL secret.Value
}

// Run implements Source.
func (s Static) Run(ctx context.Context, sink Sink) error {
	set := &manifest.Set{
		Gateways: []*v1alpha1.MCPGateway{s.Gateway.DeepCopy()},
		ToolSets: s.ToolSets, Accounts: s.Accounts, Keys: s.Keys, Secrets: s.Secrets,
	}
	local := newLocal(Files{RedisURL: s.RedisURL}, sink)
	if err := local.deliver(set, nil, time.Now()).Err(); err != nil {
		return err
	}
	sink.SetSynced()
	<-ctx.Done()
	return nil
}
