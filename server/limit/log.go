package limit

import "time"

// slotsPerWindow bounds the length of a log, here and in Redis, whatever the
// limit. Grants that expire in the same slot (10 ms of a minute) share an
// entry, and all stay until the last of them expires.
const slotsPerWindow = 6000

// grant is a log's entry. Times are those of Limiter.now.
type grant struct {
	expires time.Duration
	count   int32
	// unrecorded is how many of count Redis does not know of.
	unrecorded int32
}

// log is what this replica has granted to one caller or account in the last window.
type log struct {
	// redisKey is a string, boxed once rather than for each command.
	redisKey any
	grants   []grant // oldest first
	used     int
	lastSeen time.Duration
}

func (g *log) trim(now time.Duration) {
	for len(g.grants) > 0 && g.grants[0].expires <= now {
		g.used -= int(g.grants[0].count)
		g.grants = g.grants[1:]
	}
}

func (g *log) add(n int, recorded bool, now, window time.Duration) {
	g.trim(now)
	expires, slot := now+window, window/slotsPerWindow
	if len(g.grants) == 0 || expires/slot > g.grants[len(g.grants)-1].expires/slot {
		g.grants = append(g.grants, grant{})
	}
	last := &g.grants[len(g.grants)-1]
	last.expires = max(last.expires, expires)
	last.count += int32(n)
	if !recorded {
		last.unrecorded += int32(n)
	}
	g.used += n
}

// expiringAfter counts the latest grants.
func (g *log) expiringAfter(then time.Duration) (count int) {
	for i := len(g.grants) - 1; i >= 0 && g.grants[i].expires > then; i-- {
		count += int(g.grants[i].count)
	}
	return count
}

// wait returns the time until n more fit under limit: a window if they never will.
func (g *log) wait(n, limit int, now, window time.Duration) time.Duration {
	g.trim(now)
	excess := g.used + n - limit
	if excess <= 0 {
		return 0
	}
	for _, entry := range g.grants {
		if excess -= int(entry.count); excess <= 0 {
			return entry.expires - now
		}
	}
	return window
}

// bucket meters bursts in process as redis_rate does in Redis: each request
// adds one to its level, which drains at the limit's rate.
type bucket struct {
	level float64
	at    time.Duration
}

func (b *bucket) drain(interval float64, now time.Duration) {
	if now > b.at {
		b.level, b.at = max(0, b.level-float64(now-b.at)/interval), now
	}
}

// refusal is a remembered answer of Redis, which spares it a refused caller's retries.
type refusal struct {
	until     time.Duration
	byAccount bool
	// A changed quota is asked about anew.
	limit, burst, accountLimit int
}

func (r *refusal) recall(q *Quota, now time.Duration) (Decision, bool) {
	if now >= r.until || r.limit != q.Limit || r.burst != q.Burst || r.accountLimit != q.AccountLimit {
		return Decision{}, false
	}
	return refused(q, 0, r.until-now, r.byAccount), true
}
