package server

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/postern-mcp/postern/api/v1alpha1"
	"github.com/postern-mcp/postern/internal/bundle"
	"github.com/postern-mcp/postern/internal/catalog"
	"github.com/postern-mcp/postern/internal/toolset"
	"github.com/postern-mcp/postern/server/auth"
	"github.com/postern-mcp/postern/server/auth/oidc"
	"github.com/postern-mcp/postern/server/cache"
	"github.com/postern-mcp/postern/server/redisconn"
	"github.com/postern-mcp/postern/server/upstream"
)

// config is a compiled bundle and the connections that it needs. What an edit
// leaves as it was is handed on to the next config, pools and all.
type config struct {
	bundle *bundle.Bundle
	// catalog has no discovered tools yet.
	catalog       *catalog.Catalog
	backends      []*backend
	clients       []*upstream.Client
	authenticator *auth.Authenticator
	verifiers     map[fingerprint]*oidc.Verifier
	// resource is nil without OAuth.
	resource *oidc.Resource

	redis            redis.UniversalClient
	cache            *cache.Cache
	redisID, cacheID fingerprint
}

// fingerprint tells whether some settings, or a Secret that they name, have changed.
type fingerprint [sha256.Size]byte

func fingerprintOf[Spec any](b *bundle.Bundle, spec Spec, more string) fingerprint {
	text, _ := json.Marshal(spec) // plain data
	var values []string
	for ref, value := range b.Secrets {
		if name, _ := json.Marshal(ref); bytes.Contains(text, name) {
			values = append(values, string(name)+value.Reveal())
		}
	}
	slices.Sort(values)
	return sha256.Sum256(fmt.Appendf(text, "%q%q", values, more))
}

func compile(b *bundle.Bundle) (*catalog.Catalog, error) {
	compiled, errs := catalog.Compile(b.Name, &b.Spec)
	if len(errs) > 0 {
		return nil, errs.ToAggregate()
	}
	folded := toolset.Fold(compiled, b.ToolSets, toolset.Options{})
	for _, set := range b.ToolSets {
		if faults := folded.Faults[set.Name]; len(faults) > 0 {
			return nil, fmt.Errorf("MCPToolSet %q: %w", set.Name, faults.ToAggregate())
		}
	}
	return folded.Catalog, nil
}

func (s *Server) newConfig(b *bundle.Bundle, previous *config) (*config, error) {
	compiled, err := compile(b)
	if err != nil {
		return nil, err
	}
	c := &config{bundle: b, catalog: compiled}
	if err := c.connect(s, previous); err != nil {
		c.retire(s.pending, s.active)
		return nil, err
	}
	for _, backend := range c.backends {
		backend.client.SetAccountCredentials(b)
		backend.startWatching(s)
	}
	return c, nil
}

func (c *config) connect(s *Server, previous *config) error {
	for _, spec := range c.catalog.Upstreams {
		backend, err := s.newBackend(spec, c.bundle, previous.backends)
		if err != nil {
			return err
		}
		c.backends, c.clients = append(c.backends, backend), append(c.clients, backend.client)
	}
	verifiers, err := c.connectIssuers(s, previous)
	if err != nil {
		return err
	}
	c.authenticator = auth.New(auth.Options{Catalog: c.catalog, Directory: s.directory, Upstreams: c.clients, Verifiers: verifiers, Local: s.local, Getenv: s.Getenv})
	if err := c.connectRedis(previous); err != nil {
		return err
	}
	if !slices.ContainsFunc(c.catalog.Tools, func(t *catalog.Tool) bool { return t.Cached }) {
		return nil
	}
	b := c.bundle
	if c.cacheID = fingerprintOf(b, b.Spec.Cache, string(c.redisID[:])); c.cacheID == previous.cacheID {
		c.cache = previous.cache
		return nil
	}
	c.cache, err = cache.New(cache.Options{Spec: b.Spec.Cache, Namespace: b.Namespace, Gateway: b.Name, Redis: c.redis, Getenv: s.Getenv, Logger: s.Logger})
	return err
}

func (c *config) connectRedis(previous *config) error {
	b := c.bundle
	if c.redisID = fingerprintOf(b, b.Spec.Redis, b.RedisURL.Reveal()); c.redisID == previous.redisID {
		c.redis = previous.redis
		return nil
	}
	if b.RedisURL.IsEmpty() {
		return nil
	}
	spec := cmp.Or(b.Spec.Redis, &v1alpha1.Redis{})
	tlsConfig, err := b.TLSConfig(spec.TLS)
	if err == nil {
		c.redis, err = redisconn.Open(b.RedisURL, spec.Topology, tlsConfig)
	}
	if err != nil {
		return fmt.Errorf("redis: %w", err)
	}
	return nil
}

// redisForPeers spares a gateway that federates nothing its subscription.
func (c *config) redisForPeers() redis.UniversalClient {
	if slices.ContainsFunc(c.backends, func(b *backend) bool { return b.federated != nil }) {
		return c.redis
	}
	return nil
}

// patience is how long to wait for upstreams that have not been asked for their lists yet.
func (c *config) patience() (longest time.Duration) {
	for _, backend := range c.backends {
		longest = max(longest, backend.patience())
	}
	return longest
}

// retireAfter outlasts the requests that began under the old config.
const retireAfter = 2 * time.Minute

// retire closes what no surviving config uses. Any of them may be nil.
func (c *config) retire(survivors ...*config) {
	if c == nil {
		return
	}
	unused := func(uses func(*config) bool) bool {
		return !slices.ContainsFunc(survivors, func(other *config) bool { return other != nil && uses(other) })
	}
	for _, backend := range c.backends {
		if unused(func(other *config) bool { return slices.Contains(other.backends, backend) }) {
			backend.close()
		}
	}
	ownsCache := c.cache != nil && unused(func(other *config) bool { return other.cache == c.cache })
	ownsRedis := c.redis != nil && unused(func(other *config) bool { return other.redis == c.redis })
	// Only these two are kept meanwhile, not the whole catalogue.
	if results, client := c.cache, c.redis; ownsCache || ownsRedis {
		time.AfterFunc(retireAfter, func() {
			if ownsCache {
				results.Close()
			}
			if ownsRedis {
				_ = client.Close()
			}
		})
	}
}
