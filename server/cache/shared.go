package cache

import (
	"context"
	"crypto/rand"
	_ "embed"
	"log/slog"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/postern-mcp/postern/server/redisconn"
)

// statePrefix starts the keys that are not entries. It is apart from the
// entries' prefix, so that deleting by pattern cannot reach them.
const statePrefix = "postern:cache-state:v1:"

// shared is the store in Redis. A stamp is the gateway's epoch, which the
// lease keeps, and the account's generation: a random text that a write deletes.
type shared struct {
	client redis.UniversalClient
	logger *slog.Logger
	state  string
	lease  *lease
	reader *reader
	full   atomic.Bool

	mu      sync.Mutex
	writes  int
	closing bool
	stop    func()
}

func newShared(client redis.UniversalClient, tag string, logger *slog.Logger, release func()) *shared {
	s := &shared{client: client, logger: logger, state: statePrefix + tag, reader: &reader{client: client}}
	s.lease = newLease(client, s.state, logger)
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { s.lease.run(ctx) })
	s.stop = sync.OnceFunc(func() {
		cancel()
		running.Wait()
		release()
	})
	return s
}

func (s *shared) generationKey(account string) string { return s.state + ":" + account }

func (s *shared) find(account, name string) (string, []byte, bool) {
	epoch := s.lease.trustedEpoch()
	if epoch == "" {
		return "", nil, false
	}
	generation, entry, err := s.reader.read(s.generationKey(account), name)
	if err == nil && len(generation) == 0 {
		generation, err = s.startGeneration(account)
	}
	if err != nil {
		s.lease.fail(err)
		return "", nil, false
	}
	stamp := epoch + string(generation)
	if len(entry) < len(stamp) || string(entry[:len(stamp)]) != stamp {
		return stamp, nil, false
	}
	return stamp, entry[len(stamp):], true
}

//go:embed generation.lua
var generationLua string

var generationScript = redis.NewScript(generationLua)

func (s *shared) startGeneration(account string) ([]byte, error) {
	ctx, cancel := redisconn.Deadline()
	defer cancel()
	generation, err := generationScript.Run(ctx, s.client, []string{s.generationKey(account)}, rand.Text()).Text()
	return []byte(generation), err
}

//go:embed keep.lua
var keepLua string

var keepScript = redis.NewScript(keepLua)

func (s *shared) keep(account, name, stamp string, value []byte, ttl time.Duration) {
	if epoch := s.lease.trustedEpoch(); epoch == "" || !strings.HasPrefix(stamp, epoch) {
		return
	}
	ctx, cancel := redisconn.Deadline()
	defer cancel()
	room, err := keepScript.Run(ctx, s.client, []string{s.generationKey(account), name}, stamp, value, max(1, ttl.Milliseconds())).Bool()
	if err != nil {
		s.lease.fail(err)
	} else if !room && !s.full.Swap(true) {
		s.logger.Warn("the cache keeps no new entries while Redis is more than half full")
	}
}

func (s *shared) beginWrite(account string) func() {
	s.mu.Lock()
	s.writes++
	s.mu.Unlock()
	s.endGeneration(account)
	return func() {
		if !s.endGeneration(account) {
			s.lease.forfeit()
		}
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.writes--; s.writes == 0 && s.closing {
			go s.stop()
		}
	}
}

// endGeneration reports whether it could.
func (s *shared) endGeneration(account string) bool {
	if !s.lease.connected() {
		return false
	}
	ctx, cancel := redisconn.Deadline()
	defer cancel()
	err := s.client.Del(ctx, s.generationKey(account)).Err()
	if err != nil {
		s.lease.fail(err)
	}
	return err == nil
}

func (s *shared) setReadyReplicas(n int) { s.lease.ready.Store(int64(n)) }

// close leaves the lease to the last write, if any is under way.
func (s *shared) close() {
	s.mu.Lock()
	s.closing = true
	idle := s.writes == 0
	s.mu.Unlock()
	if idle {
		s.stop()
	}
}
