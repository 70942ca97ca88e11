package limit

import (
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/postern-mcp/postern/test/testenv"
)

// Replicas take advances at random times, spend part of each and refund the rest, however late.
func TestARefundLeavesWhatWasSpentCountedForAWholeWindow(t *testing.T) {
	t.Parallel()
	c := newClockwork(t)
	type counted struct {
		expires time.Duration
		count   int
		advance advance
	}
	rapid.Check(t, func(t *rapid.T) {
		c.reset(t)
		q := &Quota{Key: "k", Limit: advanceFloor + 400, Account: "acme", AccountLimit: advanceFloor + 400}
		if rapid.Bool().Draw(t, "the account is tighter") {
			q.Limit *= 2
		}
		pause := rapid.SampledFrom([]time.Duration{0, 0, 10 * time.Millisecond, 30 * time.Millisecond, 20 * time.Second, 59990 * time.Millisecond})
		var now time.Duration
		var entries []*counted
		for range 40 {
			now += pause.Draw(t, "pause")
			c.set(now)
			if len(entries) > 0 {
				entry := rapid.SampledFrom(entries).Draw(t, "refunded")
				entry.advance.left = rapid.IntRange(0, entry.advance.left).Draw(t, "unspent")
				if entry.advance.left > 0 {
					if err := c.store.refund([]advance{entry.advance}); err != nil {
						t.Fatal(err)
					}
				}
				entry.count, entry.advance.left = entry.count-entry.advance.left, 0
			}

			room, last := q.AccountLimit-1, now+time.Minute
			for _, entry := range entries {
				if last = max(last, entry.expires); entry.expires > now {
					room -= entry.count
				}
			}
			wish := rapid.SampledFrom([]int{0, 8, 150}).Draw(t, "wish")
			got := c.ask(t, q, 1, wish, now)
			wish = max(0, min(wish, room-advanceFloor))
			if v := got.verdict; v.advance != wish || v.remaining != room-wish || got.decision(0).Remaining != room {
				t.Fatalf("got %+v, want an advance of %d out of %d", v, wish, room)
			}
			if wish > 0 {
				last = now + advanceLifetime + time.Minute
			}
			entries = append(entries, &counted{last, 1 + wish, advance{caller: got.caller, account: got.account, left: wish, logged: got.verdict.logged}})
		}
	})
}

func TestAnAdvanceCoversOnlyItsQuotaAndLifetime(t *testing.T) {
	q := Quota{Key: "k", Limit: 1e6}
	lowered := Quota{Key: "k", Limit: 5}
	a := &advance{quota: q, left: 3, lapses: time.Second}
	testenv.Want(t, "all of it, just in time", a.covers(&q, 3, time.Second-1), true)
	testenv.Want(t, "more", a.covers(&q, 4, 0), false)
	testenv.Want(t, "too late", a.covers(&q, 1, time.Second), false)
	testenv.Want(t, "another limit", a.covers(&lowered, 1, 0), false)
}

// takeAdvance charges until l holds an advance, and returns how many it took.
func takeAdvance(t *testing.T, l *Limiter, q *Quota) (charged int) {
	t.Helper()
	for held := false; !held; charged++ {
		testenv.Want(t, "allowed", l.Charge(q, 1).Allowed, true)
		l.mu.Lock()
		held = l.ledger.callers[q.Key].advance != nil
		l.mu.Unlock()
	}
	return charged
}

func TestWhatABusyKeyLeavesIsRefunded(t *testing.T) {
	t.Parallel()
	url := testenv.Redis(t).URL
	all := replicas(t, time.Hour, url, url, url)
	for name, replica := range map[string]*Limiter{"idle": all[0], "closed": all[1]} {
		q := &Quota{Key: name, Limit: 2 * advanceFloor}
		used := takeAdvance(t, replica, q)
		if name == "closed" {
			replica.Close()
		}
		testenv.Eventually(t, func() error {
			// Under this limit it takes no advance of its own.
			probe := Quota{Key: name, Limit: advanceFloor}
			if used++; all[2].Charge(&probe, 1).Remaining != probe.Limit-used {
				return fmt.Errorf("more than %d are counted for the %s replica", used, name)
			}
			return nil
		})
	}
}

func TestAnEmptyRedisIsToldWhatWasSpentAndRefundsNothing(t *testing.T) {
	t.Parallel()
	url := testenv.Redis(t).URL
	l := replicas(t, time.Hour, url)[0]
	q := &Quota{Key: "k", Limit: 2 * advanceFloor}
	used := takeAdvance(t, l, q)
	testenv.Want(t, "allowed", l.Charge(q, 2).Allowed, true)
	testenv.RedisClient(t, url).FlushAll(t.Context())
	caughtUp(t, []*Limiter{l})
	time.Sleep(3 * advanceLifetime)
	testenv.Want(t, "remaining", l.Charge(&Quota{Key: "k", Limit: advanceFloor}, 1).Remaining, advanceFloor-used-3)
}

func TestThreeBusyReplicasGrantTheLimitExactlyInFewerRounds(t *testing.T) {
	t.Parallel()
	url := testenv.Redis(t).URL
	all := replicas(t, time.Hour, url, url, url)
	q := &Quota{Key: "k", Limit: 10 * advanceFloor}
	var granted atomic.Int64
	var calls sync.WaitGroup
	for _, l := range all {
		calls.Go(func() {
			for l.Charge(q, 1).Allowed {
				granted.Add(1)
			}
		})
	}
	calls.Wait()
	testenv.Want(t, "granted", int(granted.Load()), q.Limit)
	testenv.Want(t, "fewer rounds than grants", commandCalls(t, testenv.RedisClient(t, url), "evalsha") < q.Limit/2, true)
}
