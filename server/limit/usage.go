package limit

import (
	"encoding/json"
	"net/http"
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

// UsageHandler serves Usage. It belongs at bundle.UsagePath on the admin port.
func (l *Limiter) UsageHandler() http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(l.Usage()) // fails only if the reader has gone
	})
}
