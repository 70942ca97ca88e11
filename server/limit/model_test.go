package limit

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"pgregory.net/rapid"

	"github.com/postern-mcp/postern/test/testenv"
)

// model is the promise, written down naively: the time of every granted request.
type model []time.Duration

// wait returns the time until n more fit under limit.
func (m model) wait(n, limit int, now time.Duration) time.Duration {
	live := slices.DeleteFunc(slices.Clone(m), func(at time.Duration) bool { return at+time.Minute <= now })
	switch excess := len(live) + n - limit; {
	case excess <= 0:
		return 0
	case n > limit:
		return time.Minute
	default:
		return live[excess-1] + time.Minute - now
	}
}

// checkAgainstModel has two keys of one account charge at random times.
func checkAgainstModel(t *rapid.T, charge func(q *Quota, n int, now time.Duration) Decision) {
	limit, accountLimit := rapid.IntRange(1, 40).Draw(t, "limit"), rapid.IntRange(1, 60).Draw(t, "account limit")
	pause := rapid.SampledFrom([]time.Duration{0, 0, 10 * time.Millisecond, time.Second, 2 * time.Second, 20 * time.Second, 59 * time.Second})
	granted := map[string]model{}
	var now time.Duration
	for range 60 {
		now += pause.Draw(t, "pause")
		key, n := rapid.SampledFrom([]string{"a", "b"}).Draw(t, "key"), rapid.SampledFrom([]int{1, 1, 1, 2, 7}).Draw(t, "n")
		keyWait, accountWait := granted[key].wait(n, limit, now), granted["account"].wait(n, accountLimit, now)
		got := charge(&Quota{Key: key, Limit: limit, Account: "account", AccountLimit: accountLimit}, n, now)
		if wait := max(keyWait, accountWait); got.Allowed != (wait == 0) || got.RetryAfter != wait || got.ByAccount != (accountWait > keyWait) {
			t.Fatalf("got %+v, but the key must wait %s and the account %s", got, keyWait, accountWait)
		}
		if !got.Allowed {
			continue
		}
		for _, name := range []string{key, "account"} {
			granted[name] = append(granted[name], slices.Repeat(model{now}, n)...)
		}
		fits := func(n int) bool {
			return granted[key].wait(n, limit, now)+granted["account"].wait(n, accountLimit, now) == 0
		}
		if !fits(got.Remaining) || fits(got.Remaining+1) || got.Reset != granted[key].wait(1, len(granted[key])-expired(granted[key], now), now) {
			t.Fatalf("got %+v after %v", got, granted)
		}
	}
}

func expired(m model, now time.Duration) int {
	return slices.IndexFunc(m, func(at time.Duration) bool { return at+time.Minute > now })
}

func TestTheLedgerKeepsThePromise(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		d := newLedger("", time.Minute)
		checkAgainstModel(t, func(q *Quota, n int, now time.Duration) Decision { return d.charge(d.caller(q, now), q, n, 1, now) })
	})
}

// clockwork is a real Redis that runs the real script, but by a clock that the test sets.
type clockwork struct {
	client redis.UniversalClient
	store  *store
	ledger *ledger
}

func newClockwork(t *testing.T) *clockwork {
	c := &clockwork{client: testenv.RedisClient(t, testenv.Redis(t).URL), store: newStore("ns", "gw", time.Minute)}
	byClock := strings.NewReplacer(
		"call('TIME')", "redis.call('HMGET', 'clock', 's', 'us')",
		`redis.call("TIME")`, "redis.call('HMGET', 'clock', 's', 'us')",
	)
	c.store.refunder = redis.NewScript(byClock.Replace(refundSource))
	hash, err := c.client.ScriptLoad(t.Context(), byClock.Replace(chargeSource())).Result()
	testenv.Want(t, "error", err, nil)
	c.store.hash, c.ledger = hash, newLedger("", time.Minute)
	return c
}

func (c *clockwork) reset(t rapid.TB) {
	err := c.client.FlushAll(context.Background()).Err()
	if err == nil {
		_, _, err = c.store.greet(c.client)
	}
	if err != nil {
		t.Fatal(err)
	}
}

func (c *clockwork) set(now time.Duration) {
	c.client.HSet(context.Background(), "clock", "s", 1_800_000_000+int64(now/time.Second), "us", (now % time.Second).Microseconds())
}

func (c *clockwork) ask(t rapid.TB, q *Quota, n, wish int, now time.Duration) *claim {
	c.set(now)
	r := newRound(1)
	r.join(c.ledger, c.ledger.caller(q, now), q, n, now)
	r.claims[0].wish = wish
	if err := c.store.charge(r.claims); err != nil {
		t.Fatal(err)
	}
	return &r.claims[0]
}

func (c *clockwork) charge(t rapid.TB, q *Quota, n int, now time.Duration) Decision {
	return c.ask(t, q, n, 0, now).decision(0)
}

func TestTheScriptKeepsThePromise(t *testing.T) {
	t.Parallel()
	c := newClockwork(t)
	rapid.Check(t, func(t *rapid.T) {
		c.reset(t)
		checkAgainstModel(t, func(q *Quota, n int, now time.Duration) Decision { return c.charge(t, q, n, now) })
	})
}

func TestOverThreeMinutes(t *testing.T) {
	t.Parallel()
	c := newClockwork(t)
	for _, test := range []struct {
		name         string
		limit, burst int
		every        time.Duration
		want         int
	}{
		{"a key at its very limit is never refused", 120, 0, 500 * time.Millisecond, 360},
		{"nor with a burst of one", 120, 1, 500 * time.Millisecond, 360},
		{"nor where the interval is no round number", 70, 1, time.Minute/70 + time.Microsecond, 210},
		{"a key that hammers gets its limit in each", 120, 0, 50 * time.Millisecond, 360},
		{"and no more for having a burst", 120, 20, 50 * time.Millisecond, 360},
	} {
		c.reset(t)
		d := newLedger("", time.Minute)
		q := &Quota{Key: "k", Limit: test.limit, Burst: test.burst}
		for place, charge := range map[string]func(now time.Duration) Decision{
			"in Redis":   func(now time.Duration) Decision { return c.charge(t, q, 1, now) },
			"in process": func(now time.Duration) Decision { return d.charge(d.caller(q, now), q, 1, 1, now) },
		} {
			var granted model
			for now := time.Duration(0); now < 3*time.Minute; now += test.every {
				if charge(now).Allowed {
					testenv.Want(t, test.name+": wait by the promise", granted.wait(1, test.limit, now), 0)
					granted = append(granted, now)
				}
			}
			testenv.Want(t, test.name+", "+place, len(granted), test.want)
		}
	}
}

func TestALogStaysShortWhateverTheLimit(t *testing.T) {
	t.Parallel()
	c := newClockwork(t)
	c.reset(t)
	q := &Quota{Key: "k", Limit: 1e9}
	d := newLedger("", time.Minute)
	var now time.Duration
	for ; now < 70*time.Second; now += 5 * time.Millisecond {
		c.charge(t, q, 10_000, now)
		d.charge(d.caller(q, now), q, 10_000, 1, now)
	}
	testenv.Want(t, "entries in Redis", c.client.LLen(t.Context(), "log:k").Val(), slotsPerWindow)
	testenv.Want(t, "entries in process", len(d.callers["k"].grants), slotsPerWindow)
	testenv.Want(t, "the log expires", c.client.PTTL(t.Context(), "log:k").Val() > 0, true)

	// Half of the log has expired, which a binary search finds in a few reads.
	c.client.ConfigResetStat(t.Context())
	testenv.Want(t, "remaining", c.charge(t, q, 1, now+30*time.Second).Remaining, 1e9-6000*10_000-1)
	testenv.Want(t, "few reads", commandCalls(t, c.client, "lindex") < 30, true)
}

func commandCalls(t *testing.T, client redis.UniversalClient, command string) (calls int) {
	t.Helper()
	_, err := fmt.Sscanf(client.InfoMap(t.Context(), "commandstats").Item("Commandstats", "cmdstat_"+command), "calls=%d", &calls)
	testenv.Want(t, "error", err, nil)
	return calls
}
