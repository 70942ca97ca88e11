package limit

import (
	"math"
	"strings"
	"time"
)

const (
	// maxAddresses bounds what a flood of anonymous callers costs, here and in
	// Redis. Further addresses share one quota until others have gone idle.
	maxAddresses    = 20_000
	overflowAddress = addressPrefix + "others"

	// idleGrace keeps a log well beyond any round that refers to it.
	idleGrace = 10 * time.Second
	// keyMemory is how long an idle ApiKey's last use is remembered.
	keyMemory = 90 * 24 * time.Hour
)

// caller is what this replica knows of one Quota.Key.
type caller struct {
	log
	bucket  bucket
	refusal refusal
	// advance is its latest, if it has had one.
	advance *advance
	limit   int // as of its last charge
	// claim is its index in the claims of the next round, if it has one there.
	claim int
}

// ledger is this replica's own record. Limiter.mu guards it.
type ledger struct {
	prefix    string
	window    time.Duration
	callers   map[string]*caller
	accounts  map[string]*log
	addresses int
	// advances are those not yet refunded, oldest first.
	advances []*advance
}

func newLedger(prefix string, window time.Duration) *ledger {
	return &ledger{prefix: prefix, window: window, callers: map[string]*caller{}, accounts: map[string]*log{}}
}

func (d *ledger) caller(q *Quota, now time.Duration) *caller {
	c := d.callers[q.Key]
	if c == nil {
		c = d.addCaller(q.Key)
	}
	c.lastSeen, c.limit = now, q.Limit
	return c
}

func (d *ledger) addCaller(key string) *caller {
	if strings.HasPrefix(key, addressPrefix) {
		if d.addresses >= maxAddresses {
			key = overflowAddress
			if c := d.callers[key]; c != nil {
				return c
			}
		}
		d.addresses++
	}
	c := &caller{log: log{redisKey: d.prefix + "log:" + key}}
	d.callers[key] = c
	return c
}

// account returns the log of q's account, or nil if it has no limit.
func (d *ledger) account(q *Quota, now time.Duration) *log {
	if q.AccountLimit <= 0 {
		return nil
	}
	g := d.accounts[q.Account]
	if g == nil {
		g = &log{redisKey: d.prefix + "account:" + q.Account}
		d.accounts[q.Account] = g
	}
	g.lastSeen = now
	return g
}

// charge decides without Redis, by this replica's share of each limit.
func (d *ledger) charge(c *caller, q *Quota, n, replicas int, now time.Duration) Decision {
	share := func(limit int) int { return max(1, limit/replicas) }
	limit := share(q.Limit)
	wait := c.wait(n, limit, now, d.window)
	room := limit - c.used

	if q.Metered() {
		interval := float64(d.window) / float64(limit)
		c.bucket.drain(interval, now)
		tokens := float64(share(q.Burst)) - c.bucket.level
		wait = max(wait, time.Duration(math.Ceil((float64(n)-tokens)*interval)))
		room = min(room, int(tokens))
	}

	account := d.account(q, now)
	if account != nil {
		accountWait := account.wait(n, share(q.AccountLimit), now, d.window)
		if room = min(room, share(q.AccountLimit)-account.used); accountWait > wait {
			return refused(q, room, accountWait, true)
		}
	}
	if wait > 0 {
		return refused(q, room, wait, false)
	}
	d.record(c, account, q, n, false, now)
	return Decision{Allowed: true, Limit: q.Limit, Remaining: room - n, Reset: c.grants[0].expires - now}
}

// record notes a grant, whether Redis made it or the ledger did.
func (d *ledger) record(c *caller, account *log, q *Quota, n int, inRedis bool, now time.Duration) {
	c.add(n, inRedis, now, d.window)
	if account != nil {
		account.add(n, inRedis, now, d.window)
	}
	if q.Metered() {
		c.bucket.drain(float64(d.window)/float64(q.Limit), now)
		c.bucket.level += float64(n)
	}
}

// logs returns every log that holds grants.
func (d *ledger) logs() []*log {
	var logs []*log
	for _, c := range d.callers {
		if c.used > 0 {
			logs = append(logs, &c.log)
		}
	}
	for _, g := range d.accounts {
		if g.used > 0 {
			logs = append(logs, g)
		}
	}
	return logs
}

// sweep forgets idle callers, but for the last use of ApiKeys.
func (d *ledger) sweep(now time.Duration) {
	for key, c := range d.callers {
		switch idle := now - c.lastSeen; {
		case idle < d.window+idleGrace:
		case idle < keyMemory && strings.HasPrefix(key, keyPrefix):
			c.grants, c.used = nil, 0
		default:
			delete(d.callers, key)
			if strings.HasPrefix(key, addressPrefix) {
				d.addresses--
			}
		}
	}
	for name, g := range d.accounts {
		if now-g.lastSeen >= d.window+idleGrace {
			delete(d.accounts, name)
		}
	}
}
