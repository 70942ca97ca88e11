package cache

import (
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/postern-mcp/postern/server/redisconn"
)

const (
	leaseTime     = 2 * time.Second
	renewInterval = 250 * time.Millisecond

	// A replica whose lease has run out may be dead, or cut off and writing. It
	// is taken for dead after this long: sooner where a cluster counts the
	// living, though not before a pod that has turned unready has drained.
	absenceAlone   = 10 * time.Minute
	absenceCounted = time.Minute
)

var errPeerAway = errors.New("another replica is out of touch with Redis")

// lease makes it safe for a replica to write while it cannot reach Redis.
//
// Each replica promises, two seconds ahead, to report its writes to Redis, and
// uses the cache only while everyone's promise holds. One that cannot report a
// write holds the reply back until its promise has run out, and on its return
// starts a new epoch, which ends all entries.
type lease struct {
	client  redis.UniversalClient
	key     string
	replica string
	logger  *slog.Logger
	ready   atomic.Int64
	// tried is closed after the first attempt to reach Redis.
	tried chan struct{}

	// Used by run alone.
	clock     int64     // Redis' time in milliseconds at its last reply; 0 after a failure
	clockSeen time.Time // when that reply came
	server    string    // which Redis gave it, with which data
	peers     []string
	idle      bool

	mu sync.Mutex
	// promised is when this replica's promise runs out, at the latest.
	promised time.Time
	// trusted is when the first of everyone's does, at the earliest.
	trusted time.Time
	epoch   string
	// broken is why a write may have gone unreported since the last renewal began.
	broken error
	away   bool
}

func newLease(client redis.UniversalClient, key string, logger *slog.Logger) *lease {
	return &lease{client: client, key: key, replica: replicaName(os.Getpid()), logger: logger, tried: make(chan struct{})}
}

// trustedEpoch returns "" while the cache must not be used.
func (l *lease) trustedEpoch() string {
	<-l.tried
	l.mu.Lock()
	defer l.mu.Unlock()
	if time.Until(l.trusted) <= 0 {
		return ""
	}
	return l.epoch
}

// connected is false from a failure until Redis answers again, so that an
// outage costs no timeout per request.
func (l *lease) connected() bool {
	<-l.tried
	l.mu.Lock()
	defer l.mu.Unlock()
	return !l.away
}

// fail notes that Redis did not answer.
func (l *lease) fail(err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.broken, l.away, l.trusted = err, true, time.Time{}
}

// forfeit returns once no replica can serve an entry from before now.
func (l *lease) forfeit() {
	l.mu.Lock()
	if l.broken == nil {
		l.broken = errors.New("a write could not be reported to Redis")
	}
	l.trusted = time.Time{}
	wait := time.Until(l.promised)
	l.mu.Unlock()
	time.Sleep(wait)
}

func (l *lease) run(ctx context.Context) {
	l.report(l.renew())
	close(l.tried)
	for ticks := time.Tick(renewInterval); ; {
		select {
		case <-ticks:
			l.report(l.renew())
		case <-ctx.Done():
			l.leave()
			return
		}
	}
}

func (l *lease) report(err error) {
	switch idle := err != nil; {
	case idle && !l.idle:
		l.logger.Warn("the cache is not in use; results are computed for each call", "cause", err)
	case !idle && l.idle:
		l.logger.Info("the cache is in use again")
	}
	l.idle = err != nil
}

// renew extends the promise, and says why the cache cannot be used, if so.
func (l *lease) renew() error {
	if l.clock == 0 {
		if _, err := l.call(0, false); err != nil {
			return err
		}
	}
	// The promise counts from a time that Redis has already told, so a command
	// that is held up on its way cannot make it longer than this replica knows.
	l.mu.Lock()
	broken := l.broken != nil
	l.broken, l.promised = nil, l.clockSeen.Add(leaseTime)
	l.mu.Unlock()

	asked := time.Now()
	state, err := l.call(l.clock+leaseTime.Milliseconds(), broken)
	if err != nil {
		return err
	}
	if state.Holds <= 0 {
		l.dismissDead()
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.away = false
	if l.broken != nil {
		return l.broken
	}
	l.epoch, l.trusted = state.Epoch, asked.Add(time.Duration(state.Holds)*time.Millisecond)
	if state.Holds <= 0 || int64(len(l.peers)+1) < l.ready.Load() {
		l.trusted = time.Time{}
		return errPeerAway
	}
	return nil
}

// dismissDead spares a server that was killed and restarted the wait for its earlier self.
func (l *lease) dismissDead() {
	ctx, cancel := redisconn.Deadline()
	defer cancel()
	for _, peer := range l.peers {
		if knownDead(peer) {
			const longAgo = 1
			l.client.HSet(ctx, l.key, peer, longAgo) // if this fails, the next renewal tries again
		}
	}
}

// leave spares the others the wait for an absent replica, if Redis can be reached.
func (l *lease) leave() {
	l.mu.Lock()
	broken := l.broken != nil
	l.trusted = time.Time{}
	l.mu.Unlock()
	_, _ = l.call(leaving, broken)
}

func (l *lease) call(promise int64, broken bool) (leaseState, error) {
	absence := absenceAlone
	if l.ready.Load() > 0 {
		absence = absenceCounted
	}
	args := []any{l.replica, promise, broken, rand.Text(), l.server, absence.Milliseconds()}
	for _, peer := range l.peers {
		args = append(args, peer)
	}
	ctx, cancel := redisconn.Deadline()
	defer cancel()
	state, err := parseLeaseState(leaseScript.Run(ctx, l.client, []string{l.key}, args...))
	if err != nil {
		l.clock = 0
		l.fail(err)
		return state, err
	}
	l.clock, l.clockSeen = state.Clock, time.Now()
	if promise > 0 {
		l.server, l.peers = state.Server, state.Peers
	}
	return state, nil
}
