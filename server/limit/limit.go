// Package limit grants each caller at most its limit in any window, over all
// replicas. The count lives in Redis. Each replica also keeps a ledger of its
// own grants, by which it enforces its share while Redis is away, and from
// which it tells a returning Redis what it has missed.
package limit

import (
	"cmp"
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"
)

// Options configure a Limiter.
type Options struct {
	// Namespace and Gateway keep gateways apart in a shared Redis.
	Namespace, Gateway string
	// Window is the length of the limit's "minute". Default: a minute.
	Window time.Duration
	// Open, if set, counts the replica's open requests, so that a busy one can send fuller rounds.
	Open func() int
	// Logger hears when Redis goes and returns. Default: slog's.
	Logger *slog.Logger
}

// Quota is what one caller may use.
type Quota struct {
	// Key names the caller; see ForKey, ForSubject and ForAddress.
	Key string
	// Limit is the most in any window, and Burst the most at once. 0 Burst: the limit.
	Limit, Burst int
	// Account names the callers that share AccountLimit. 0 AccountLimit: no such limit.
	Account      string
	AccountLimit int
}

// Metered reports whether the burst can refuse what the limit would grant.
func (q *Quota) Metered() bool { return q.Burst > 0 && q.Burst < q.Limit }

// AtOnce is the largest charge that could ever be granted.
func (q *Quota) AtOnce() int {
	return min(q.Limit, cmp.Or(q.Burst, q.Limit), cmp.Or(q.AccountLimit, q.Limit))
}

// Decision is the answer to a Charge.
type Decision struct {
	Allowed bool
	// Limit is the caller's, or the account's if that refused.
	Limit int
	// Remaining is how many more requests would be granted now.
	Remaining int
	// Reset is the time until more is available.
	Reset time.Duration
	// RetryAfter is the time until a refused charge would be granted.
	RetryAfter time.Duration
	// ByAccount says that the account's limit refused, not the caller's.
	ByAccount bool
}

func refused(q *Quota, remaining int, wait time.Duration, byAccount bool) Decision {
	limit := q.Limit
	if byAccount {
		limit = q.AccountLimit
	}
	return Decision{Limit: limit, Remaining: max(0, remaining), Reset: wait, RetryAfter: wait, ByAccount: byAccount}
}

// Limiter decides in process until it is given a Redis.
type Limiter struct {
	logger  *slog.Logger
	started time.Time
	store   *store        // used by the goroutine in run alone
	wake    chan struct{} // tells run that there is a round to send or a new client
	lapse   *time.Timer   // tells run that there may be advances to refund
	stop    func()
	open    func() int

	// mu is held for a few map and slice operations, never across I/O.
	mu     sync.Mutex
	ledger *ledger
	client redis.UniversalClient
	down   bool
	next   *round // gathers charges while the round before it is in flight
	// lastClaims is the size of the last round, and a good guess at the next.
	lastClaims int
	// ready is the number of replicas by the cluster's word, and peers by Redis'.
	ready, peers int
}

// New returns a running Limiter. Close it when done.
func New(o Options) *Limiter {
	window := cmp.Or(o.Window, time.Minute)
	store := newStore(o.Namespace, o.Gateway, window)
	l := &Limiter{
		logger:  cmp.Or(o.Logger, slog.Default()),
		started: time.Now(),
		open:    o.Open,
		store:   store,
		wake:    make(chan struct{}, 1),
		lapse:   time.NewTimer(0),
		ledger:  newLedger(store.prefix, window),
	}
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { l.run(ctx) })
	l.stop = func() { cancel(); running.Wait() }
	return l
}

// SetRedis moves the count to client, or back into the process if it is nil.
// The client remains the caller's to close.
func (l *Limiter) SetRedis(client redis.UniversalClient) {
	l.mu.Lock()
	l.client, l.down = client, false
	l.mu.Unlock()
	l.signal()
}

// SetReadyReplicas sets among how many replicas a limit is split while Redis
// is away. Until it is called, the replicas last seen in Redis are counted.
func (l *Limiter) SetReadyReplicas(n int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.ready = n
}

// RedisDown reports whether this replica is enforcing its share alone.
func (l *Limiter) RedisDown() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.down
}

// Close stops using Redis. Later charges are decided in process.
func (l *Limiter) Close() { l.stop() }

// Charge takes n requests, at least one, from q: all of them or none. It waits
// for Redis for no longer than redisconn.Timeout, and only as an outage begins.
func (l *Limiter) Charge(q *Quota, n int) Decision {
	l.mu.Lock()
	now := l.now()
	caller := l.ledger.caller(q, now)
	if decision, ok := caller.refusal.recall(q, now); ok {
		l.mu.Unlock()
		return decision
	}
	if l.client == nil || l.down {
		defer l.mu.Unlock()
		return l.ledger.charge(caller, q, n, l.replicas(), now)
	}
	if caller.advance.covers(q, n, now) {
		defer l.mu.Unlock()
		return caller.advance.spend(l.ledger, n, now)
	}
	first := l.next == nil
	if first {
		// Half of the open requests fill a round, so a lone caller never waits for company.
		if l.next = newRound(l.lastClaims); l.open != nil {
			l.next.lacking = l.open() / 2
		}
	}
	r := l.next
	index, place := r.join(l.ledger, caller, q, n, now)
	r.lacking--
	justFilled := r.lacking == 0
	l.mu.Unlock()
	if first || justFilled {
		l.signal()
	}

	<-r.done
	if r.answered {
		return r.claims[index].decision(place)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.ledger.charge(caller, q, n, l.replicas(), l.now())
}

func (l *Limiter) now() time.Duration { return time.Since(l.started) }

// replicas needs mu.
func (l *Limiter) replicas() int { return cmp.Or(l.ready, l.peers, 1) }

func (l *Limiter) signal() {
	select {
	case l.wake <- struct{}{}:
	default:
	}
}
