package limit

import "time"

const (
	// advanceLifetime is how long an advance can be spent. Redis counts it for
	// that much longer than a window, so the limit holds whenever it is.
	advanceLifetime = 20 * time.Millisecond
	// advanceFloor is the room that no advance may touch. A caller would have to use
	// it all before a refund arrives, to be refused for what another replica holds.
	advanceFloor = 10_000
	// busyCharges within a lifetime make an advance and its refund cheaper than asking.
	busyCharges = 4
)

// advance is grants that Redis has counted ahead of a busy caller's requests,
// which then need no round. What is not spent in time is refunded.
type advance struct {
	caller  *caller
	account *log
	quota   Quota
	left    int
	// lapses is counted from the time of asking, so it is no later than Redis takes it to be.
	lapses time.Duration
	// logged is when its entry expires by Redis' clock, in microseconds.
	logged int
	// remaining and reset are those of its verdict.
	remaining int
	reset     time.Duration
}

func (a *advance) covers(q *Quota, n int, now time.Duration) bool {
	return a != nil && n <= a.left && now < a.lapses && a.quota == *q
}

func (a *advance) spend(d *ledger, n int, now time.Duration) Decision {
	a.left -= n
	d.record(a.caller, a.account, &a.quota, n, true, now)
	return Decision{Allowed: true, Limit: a.quota.Limit, Remaining: a.remaining + a.left, Reset: a.reset}
}

// wish is the advance that a caller's pace calls for.
func (c *caller) wish(q *Quota, now, window time.Duration) int {
	if q.Limit <= advanceFloor || q.Metered() || c.advance.covers(q, 1, now) {
		return 0
	}
	if lately := c.expiringAfter(now + window - advanceLifetime); lately >= busyCharges {
		return 2 * lately
	}
	return 0
}

// takeLapsed ends the advances that have lapsed by then, and returns those with something to refund.
func (d *ledger) takeLapsed(by time.Duration) (unspent []advance) {
	for len(d.advances) > 0 && d.advances[0].lapses <= by {
		a := d.advances[0]
		if a.left > 0 {
			unspent = append(unspent, *a)
		}
		a.left, d.advances = 0, d.advances[1:]
	}
	return unspent
}
