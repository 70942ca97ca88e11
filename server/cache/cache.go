// Package cache keeps the results of reads until their account next writes.
// It never answers with less than a fresh read would: when in doubt it computes.
package cache

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"log/slog"
	"net/url"
	"os"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/postern-mcp/postern/api/v1alpha1"
	"github.com/postern-mcp/postern/internal/cachesettings"
	"github.com/postern-mcp/postern/internal/redisurl"
	"github.com/postern-mcp/postern/server/redisconn"
)

const (
	// maxEntryBytes keeps one result from holding up Redis, which also counts the limits.
	maxEntryBytes = 4 << 20
	// maxURIBytes is how much of a URI stands in an entry's name.
	maxURIBytes = 1024
)

// Options configure a Cache.
type Options struct {
	Spec               v1alpha1.Cache
	Namespace, Gateway string
	// Redis is the gateway's, and remains the caller's to close. Nil: in process.
	Redis redis.UniversalClient
	// Getenv reads the variables of Spec.EnvPrefix. Default: os.Getenv.
	Getenv func(string) string
	// Logger hears when the cache stops and starts being used. Default: slog's.
	Logger *slog.Logger
}

// Key is everything that a result depends on, besides the upstream's data.
type Key struct {
	// Account is whose writes end the entry.
	Account string
	// Scope is the principal and the forwarded headers. It is stored only as a digest.
	Scope string
	// URI is normalised. It stands in the entry's name, for those who delete by pattern.
	URI string
	// Variant is the catalogue, the roles and the date.
	Variant string
}

// store holds entries, each stamped with the generation of its account in
// which its computation began. Only those of the current generation count.
type store interface {
	// find returns the current stamp, or "" if the store cannot be trusted now,
	// and the entry if it has that stamp.
	find(account, name string) (stamp string, value []byte, hit bool)
	keep(account, name, stamp string, value []byte, ttl time.Duration)
	beginWrite(account string) (end func())
	setReadyReplicas(int)
	close()
}

// Cache is safe for concurrent use.
type Cache struct {
	prefix  string
	ttl     time.Duration
	store   store // nil if the cache is turned off
	flights flights
}

// New returns a running Cache. Close it when done. Its errors name a variable that is wrong.
func New(o Options) (*Cache, error) {
	if o.Getenv == nil {
		o.Getenv = os.Getenv
	}
	s, err := cachesettings.Read(o.Spec, o.Getenv)
	if err != nil {
		return nil, err
	}
	// The hash tag lets one command reach all of a gateway's keys in a cluster.
	tag := "{" + o.Namespace + "/" + o.Gateway + "}"
	c := &Cache{prefix: s.Prefix + tag + ":", ttl: s.TTL}
	logger := cmp.Or(o.Logger, slog.Default())
	switch {
	case !s.Enabled:
	case !s.RedisURL.IsEmpty():
		client, err := redisconn.Open(s.RedisURL, redisurl.Standalone, nil)
		if err != nil {
			return nil, err
		}
		c.store = newShared(client, tag, logger, func() { _ = client.Close() })
	case o.Redis != nil:
		c.store = newShared(o.Redis, tag, logger, func() {})
	default:
		c.store = newMemory()
	}
	return c, nil
}

// Get returns the entry for key, or computes and keeps it for ttl; 0 is the
// default lifetime. Errors are not kept. Callers that miss together share one
// computation and its bytes, so compute must return bytes that nobody will
// change. It runs on its caller's goroutine, and never outlives Get.
func (c *Cache) Get(ctx context.Context, key Key, ttl time.Duration, compute func(context.Context) ([]byte, error)) ([]byte, error) {
	if c.store == nil {
		return compute(ctx)
	}
	name := c.name(key)
	stamp, value, hit := c.store.find(key.Account, name)
	if hit {
		return value, nil
	}
	// Without a stamp, a computation under way may be from before a write, so it is not shared either.
	if stamp == "" {
		return compute(ctx)
	}
	return c.flights.do(ctx, stamp+name, func() ([]byte, error) {
		// Another flight may have landed since the miss.
		stamp, value, hit := c.store.find(key.Account, name)
		if hit {
			return value, nil
		}
		value, err := compute(ctx)
		if err == nil && stamp != "" && len(value) <= maxEntryBytes {
			c.store.keep(key.Account, name, stamp, value, cmp.Or(ttl, c.ttl))
		}
		return value, err
	})
}

// BeginWrite must come before each write of account, and end after it, whatever
// its outcome, and before the reply. Once end returns, no replica answers with
// what was computed earlier. As Redis goes away, that takes up to two seconds.
func (c *Cache) BeginWrite(account string) (end func()) {
	if c.store == nil {
		return func() {}
	}
	return c.store.beginWrite(account)
}

// SetReadyReplicas says how many replicas take traffic, where a cluster knows.
// The cache is not used while fewer than that can reach its Redis.
func (c *Cache) SetReadyReplicas(n int) {
	if c.store != nil {
		c.store.setReadyReplicas(n)
	}
}

// Close stops the cache, without waiting for writes that are under way.
func (c *Cache) Close() {
	if c.store != nil {
		c.store.close()
	}
}

// name is <prefix>{<namespace>/<gateway>}:<account>:<URI>:<digest of all of key>.
func (c *Cache) name(key Key) string {
	var room [512]byte
	text := room[:0]
	for _, part := range [...]string{key.Account, key.Scope, key.URI, key.Variant} {
		text = append(binary.AppendUvarint(text, uint64(len(part))), part...)
	}
	digest := sha256.Sum256(text)

	text = append(text[:0], c.prefix...)
	text = append(append(text, url.QueryEscape(key.Account)...), ':')
	text = append(append(text, key.URI[:min(len(key.URI), maxURIBytes)]...), ':')
	return string(hex.AppendEncode(text, digest[:16]))
}
