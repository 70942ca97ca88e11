package limit

import "time"

// round is one call of Redis. It carries every charge that arrived while the
// round before it was in flight, so under load many requests share its cost.
type round struct {
	claims []claim
	// lacking is how many more charges would make the round worth sending at once.
	lacking int
	done    chan struct{}
	// answered is false if Redis gave no verdicts, and the ledger must decide.
	answered bool
}

// claim is all the charges of one size that one caller has in a round.
type claim struct {
	caller  *caller
	account *log
	quota   Quota
	size    int
	charges int
	// wish is the advance that it asks for.
	wish    int
	verdict verdict
}

// verdict is Redis' answer to a claim.
type verdict struct {
	// granted is how many of the charges passed, first come first served.
	granted int
	// advance is how many more Redis has counted, in an entry that expires at logged.
	advance, logged int
	// remaining is what was left after both.
	remaining int
	reset     time.Duration
	// wait and byAccount apply to the charges that did not pass.
	wait      time.Duration
	byAccount bool
}

func newRound(room int) *round {
	return &round{claims: make([]claim, 0, room), done: make(chan struct{})}
}

// join adds a charge, and returns the index of its claim and its place in that claim.
func (r *round) join(d *ledger, c *caller, q *Quota, n int, now time.Duration) (index, place int) {
	if c.claim < len(r.claims) {
		if last := &r.claims[c.claim]; last.caller == c && last.size == n && last.quota == *q {
			last.charges++
			return c.claim, last.charges - 1
		}
	}
	c.claim = len(r.claims)
	r.claims = append(r.claims, claim{caller: c, account: d.account(q, now), quota: *q, size: n, charges: 1, wish: c.wish(q, now, d.window)})
	return c.claim, 0
}

// settle copies the verdicts into the ledger. A refusal is remembered from the
// time of asking, so never for longer than it holds.
func (r *round) settle(d *ledger, asked, now time.Duration) {
	r.answered = true
	for i := range r.claims {
		c := &r.claims[i]
		q, v := &c.quota, &c.verdict
		if v.granted > 0 {
			d.record(c.caller, c.account, q, v.granted*c.size, true, now)
		}
		if v.advance > 0 {
			c.caller.advance = &advance{
				caller: c.caller, account: c.account, quota: *q, left: v.advance,
				lapses: asked + advanceLifetime, logged: v.logged, remaining: v.remaining, reset: v.reset,
			}
			d.advances = append(d.advances, c.caller.advance)
		}
		// That a batch does not fit says nothing of a single request.
		if v.granted < c.charges && c.size == 1 {
			c.caller.refusal = refusal{
				until: asked + v.wait, byAccount: v.byAccount,
				limit: q.Limit, burst: q.Burst, accountLimit: q.AccountLimit,
			}
		}
	}
}

func (c *claim) decision(place int) Decision {
	v := &c.verdict
	if place >= v.granted {
		return refused(&c.quota, v.remaining, v.wait, v.byAccount)
	}
	later := (v.granted - 1 - place) * c.size
	return Decision{Allowed: true, Limit: c.quota.Limit, Remaining: v.remaining + v.advance + later, Reset: v.reset}
}
