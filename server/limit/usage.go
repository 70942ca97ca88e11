package limit

import (
	"strings"

	"github.com/postern-mcp/postern/internal/bundle"
)

// Usage returns what this replica has seen of ApiKeys.
func (l *Limiter) Usage() bundle.Usage {
	usage := bundle.Usage{Since: l.started, Keys: map[string]bundle.KeyUsage{}}
	l.mu.Lock()
	defer l.mu.Unlock()
	now := l.now()
	for key, c := range l.ledger.callers {
		if name, ok := strings.CutPrefix(key, keyPrefix); ok {
			c.trim(now)
			usage.Keys[name] = bundle.KeyUsage{LastUsed: l.started.Add(c.lastSeen), Used: c.used, Limit: c.limit}
		}
	}
	return usage
}
