//go:build e2e

package e2e

import (
	"net/http"
	"testing"
	"time"

	"github.com/postern-mcp/postern/test/contract"
	"github.com/postern-mcp/postern/test/testenv/live"
)

// victims are two keys, made while the operator still runs, and the replicas that they are tried on.
type victims struct {
	*live.Gateway
	name             string
	revoked, deleted []contract.Caller
}

func newVictims(t *testing.T, g *live.Gateway, name string) *victims {
	v := &victims{Gateway: g, name: name, revoked: g.Replicas(t, g.NewKey(t, name+"-revoked", plenty))}
	deleted := g.NewKey(t, name+"-deleted", plenty)
	for _, replica := range v.revoked {
		v.deleted = append(v.deleted, replica.WithToken(deleted))
	}
	return v
}

// bite logs how long each change took from the start of its command, and itself waits generously.
func (v *victims) bite(t *testing.T) {
	live.AwaitStatus(t, http.StatusOK, append(v.deleted, v.revoked...)...)
	for _, step := range []struct {
		name    string
		change  func()
		callers []contract.Caller
		status  int
	}{
		{"pause", func() { v.Postern(t, "account", "pause", "acme") }, v.revoked, http.StatusForbidden},
		{"resume", func() { v.Postern(t, "account", "resume", "acme") }, v.revoked, http.StatusOK},
		{"revoke", func() { v.Postern(t, "key", "revoke", v.name+"-revoked") }, v.revoked, http.StatusUnauthorized},
		{"delete", func() { v.Kubectl(t, "delete", "apikey", v.name+"-deleted") }, v.deleted, http.StatusUnauthorized},
	} {
		start := time.Now()
		step.change()
		live.AwaitStatus(t, step.status, step.callers...)
		t.Logf("%s reached %d replicas in %s", step.name, len(step.callers), time.Since(start).Round(time.Millisecond))
	}
}
