// Package source feeds a server its config, accounts and keys: from a cluster,
// from files, or from objects in memory.
package source

import (
	"context"
	"time"

	"github.com/postern-mcp/postern/api/v1alpha1"
	"github.com/postern-mcp/postern/internal/bundle"
)

// Source delivers state to a Sink until ctx ends, and then returns nil. It
// returns an error only if it cannot deliver the first state.
type Source interface {
	Run(ctx context.Context, sink Sink) error
}

// Sink is a server as a Source sees it. Its methods are called one at a time.
// It must not change what it is given.
type Sink interface {
	// SetBundle compiles a config and swaps it in. On error the old one stays.
	SetBundle(*bundle.Bundle) error
	// SetAccount replaces one account's whole state. The keys are this gateway's
	// only, and keys.Working says which of them work. A nil account is gone.
	SetAccount(name string, account *v1alpha1.Account, keys []*v1alpha1.ApiKey)
	// SetReadyReplicas says how many servers take traffic. Only a cluster knows.
	SetReadyReplicas(int)
	// SetSynced says that all of the first state has been delivered.
	SetSynced()
	// SetStaleSince says when the source was last in touch, or zero while it is.
	SetStaleSince(time.Time)
}
