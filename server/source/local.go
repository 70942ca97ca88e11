package source

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/postern-mcp/postern/api/v1alpha1"
	"github.com/postern-mcp/postern/internal/keys"
	"github.com/postern-mcp/postern/internal/manifest"
)

// local does the operator's part where there is no cluster.
type local struct {
	options  Files
	sink     Sink
	accounts *accounts

	// namespace and gateway are settled by the first delivery.
	namespace, gateway string
	revision           string
	nextExpiry         time.Time
}

func newLocal(options Files, sink Sink) *local {
	return &local{options: options, sink: sink, accounts: newAccounts()}
}

// deliver hands the sink what has changed, and adds to problems.
func (l *local) deliver(set *manifest.Set, problems manifest.Problems, now time.Time) manifest.Problems {
	gateway, err := set.Gateway(l.options.Gateway)
	if err == nil {
		l.namespace, l.gateway = gateway.Namespace, gateway.Name
		var found manifest.Problems
		found, err = l.deliverConfig(set, gateway)
		problems = append(problems, found...)
	}
	if err != nil {
		problems = append(problems, manifest.Problem{Message: err.Error()})
	}
	return append(problems, l.deliverAccounts(set, now)...)
}

func (l *local) deliverConfig(set *manifest.Set, gateway *v1alpha1.MCPGateway) (manifest.Problems, error) {
	for _, name := range slices.Sorted(maps.Keys(l.options.Upstreams)) {
		i := slices.IndexFunc(gateway.Spec.Upstreams, func(u v1alpha1.Upstream) bool { return u.Name == name })
		if i < 0 {
			return nil, fmt.Errorf("--upstream: MCPGateway %q has no upstream %q", gateway.Name, name)
		}
		gateway.Spec.Upstreams[i].URL = l.options.Upstreams[name]
	}
	var problems manifest.Problems
	switch redis := gateway.Spec.Redis; {
	case !l.options.RedisURL.IsEmpty():
		gateway.Spec.Redis = nil
	case redis != nil && set.Lookup(gateway.Namespace)(redis.URLFrom.SecretKeyRef.Name) == nil:
		gateway.Spec.Redis = nil
		problems = append(problems, manifest.Problem{Warning: true, Field: "spec.redis", Message: fmt.Sprintf(
			"Secret %q is not in these files, so limits are counted in this process; pass --redis to share them", redis.URLFrom.SecretKeyRef.Name)})
	}

	b, found := set.Bundle(gateway)
	if problems = append(problems, found...); len(found.Faults()) > 0 {
		return problems, nil
	}
	if !l.options.RedisURL.IsEmpty() {
		b.RedisURL = l.options.RedisURL
		b.Stamp(nil)
	}
	if b.Revision != l.revision {
		if err := l.sink.SetBundle(b); err != nil {
			return problems, err
		}
		l.revision = b.Revision
	}
	return problems, nil
}

func (l *local) deliverAccounts(set *manifest.Set, now time.Time) manifest.Problems {
	accounts := manifest.In(l.namespace, set.Accounts)
	for _, account := range accounts {
		// Holders keep their slots.
		if earlier := l.accounts.named[account.Name]; earlier != nil {
			account.Status.Keys = earlier.Status.Keys
		}
	}
	problems := set.Admit(l.namespace, l.options.MaxKeys, now)

	all := manifest.In(l.namespace, set.Keys)
	l.nextExpiry = keys.NextExpiry(now, all...)
	own := slices.DeleteFunc(all, func(key *v1alpha1.ApiKey) bool { return key.Spec.GatewayRef.Name != l.gateway })
	replace(accounts, l.accounts.named, l.accounts.setAccount)
	replace(own, l.accounts.keys, l.accounts.setKey)
	l.accounts.flush(l.sink)
	return problems
}

// slotFreed reports whether a key has expired since the last delivery.
func (l *local) slotFreed(now time.Time) bool {
	return !l.nextExpiry.IsZero() && !now.Before(l.nextExpiry)
}
