package federation

import (
	"context"
	"crypto/sha256"
	_ "embed"
	"encoding/hex"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/postern-mcp/postern/server/redisconn"
)

// Peers is what a gateway's replicas share so that any of them can take any
// request: upstream sessions, cancellations and the key that seals request
// state. Without Redis, or while it is away, each replica keeps its own.
type Peers struct {
	prefix string
	redis  atomic.Pointer[redis.UniversalClient]
	// stopListening ends the subscription to cancellations.
	stopListening func()

	mu      sync.Mutex
	running map[requestKey]*running
	sealKey string
}

// NewPeers starts without Redis.
func NewPeers(namespace, gateway string) *Peers {
	return &Peers{prefix: "postern:{" + namespace + "/" + gateway + "}:mcp:", stopListening: func() {}, running: map[requestKey]*running{}}
}

// SetRedis moves the shared state to client, or with nil into the process. The client remains the caller's.
func (p *Peers) SetRedis(client redis.UniversalClient) {
	if current := p.redis.Load(); current != nil && *current == client {
		return
	}
	p.stopListening()
	if p.stopListening = func() {}; client == nil {
		p.redis.Store(nil)
		return
	}
	p.redis.Store(&client)
	p.stopListening = p.hearCancellations(client)
}

// with runs commands if there is a Redis. Their failure only ends the sharing.
func (p *Peers) with(ctx context.Context, commands func(context.Context, redis.UniversalClient)) {
	if client := p.redis.Load(); client != nil {
		ctx, cancel := context.WithTimeout(ctx, redisconn.Timeout)
		defer cancel()
		commands(ctx, *client)
	}
}

func (p *Peers) get(ctx context.Context, key string) (value string) {
	p.with(ctx, func(ctx context.Context, client redis.UniversalClient) { value = client.Get(ctx, p.prefix+key).Val() })
	return value
}

var (
	//go:embed agree.lua
	agreeScript string
	//go:embed drop.lua
	dropScript string
)

// agree proposes a value, and returns the one that was proposed first.
func (p *Peers) agree(ctx context.Context, key, value string, lifetime time.Duration) string {
	p.with(ctx, func(ctx context.Context, client redis.UniversalClient) {
		if first, err := client.Eval(ctx, agreeScript, []string{p.prefix + key}, value, lifetime.Milliseconds()).Text(); err == nil {
			value = first
		}
	})
	return value
}

// drop deletes a value, unless another has replaced it.
func (p *Peers) drop(ctx context.Context, key, value string) {
	p.with(ctx, func(ctx context.Context, client redis.UniversalClient) {
		client.Eval(ctx, dropScript, []string{p.prefix + key}, value)
	})
}

func digest(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:])
}
