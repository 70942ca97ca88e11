package limit

import (
	"errors"
	"fmt"
	"log/slog"
	"net/netip"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/postern-mcp/postern/test/testenv"
)

func newLimiter(t testing.TB, window time.Duration) *Limiter {
	l := New(Options{Namespace: "ns", Gateway: "gw", Window: window, Logger: slog.New(slog.DiscardHandler)})
	t.Cleanup(l.Close)
	return l
}

// replicas returns a limiter for each URL, once they know of each other.
func replicas(t testing.TB, window time.Duration, urls ...string) []*Limiter {
	t.Helper()
	var all []*Limiter
	for _, url := range urls {
		client := testenv.RedisClient(t, url)
		l := newLimiter(t, window)
		l.SetRedis(client)
		all = append(all, l)
	}
	await(t, all, func(l *Limiter) bool { return l.peers == len(urls) })
	return all
}

func await(t testing.TB, all []*Limiter, holds func(*Limiter) bool) {
	t.Helper()
	for _, l := range all {
		testenv.Eventually(t, func() error {
			l.mu.Lock()
			defer l.mu.Unlock()
			if !holds(l) {
				return errors.New("a replica is not in the state that the test waits for")
			}
			return nil
		})
	}
}

// rush makes each limiter charge q that many times at once, and counts the grants.
func rush(all []*Limiter, q Quota, each int) int {
	var granted atomic.Int64
	var calls sync.WaitGroup
	for i := range each * len(all) {
		calls.Go(func() {
			if all[i%len(all)].Charge(&q, 1).Allowed {
				granted.Add(1)
			}
		})
	}
	calls.Wait()
	return int(granted.Load())
}

// inBothModes runs a test in process, and on two replicas that share a Redis.
// The window is an hour, so the machine's speed does not matter.
func inBothModes(t *testing.T, test func(t *testing.T, a, b *Limiter)) {
	t.Parallel()
	t.Run("in process", func(t *testing.T) {
		l := newLimiter(t, time.Hour)
		test(t, l, l)
	})
	t.Run("in Redis", func(t *testing.T) {
		url := testenv.Redis(t).URL
		all := replicas(t, time.Hour, url, url)
		test(t, all[0], all[1])
		testenv.Want(t, "Redis down", all[0].RedisDown() || all[1].RedisDown(), false)
	})
}

func TestRemainingCountsDownOverReplicas(t *testing.T) {
	inBothModes(t, func(t *testing.T, a, b *Limiter) {
		q := &Quota{Key: ForKey("k"), Limit: 100}
		for i := range 100 {
			d := []*Limiter{a, b}[i%2].Charge(q, 1)
			testenv.Want(t, "decision", d, Decision{Allowed: true, Limit: 100, Remaining: 99 - i, Reset: d.Reset})
			testenv.Want(t, "reset", d.Reset.Round(10*time.Minute), time.Hour)
		}
		d := a.Charge(q, 1)
		testenv.Want(t, "refusal", d, Decision{Limit: 100, Reset: d.RetryAfter, RetryAfter: d.RetryAfter})
		testenv.Want(t, "wait", d.RetryAfter.Round(10*time.Minute), time.Hour)
		testenv.Want(t, "another key", a.Charge(&Quota{Key: ForKey("other"), Limit: 100}, 1).Remaining, 99)
		testenv.Want(t, "after the limit is raised", a.Charge(&Quota{Key: q.Key, Limit: 101}, 1).Allowed, true)
	})
}

func TestChargesThatShareARoundEachGetTheirOwnRemaining(t *testing.T) {
	inBothModes(t, func(t *testing.T, a, b *Limiter) {
		var seen [200]atomic.Int64
		var calls sync.WaitGroup
		for i := range 300 {
			calls.Go(func() {
				if d := []*Limiter{a, b}[i%2].Charge(&Quota{Key: "k", Limit: len(seen)}, 1); d.Allowed {
					seen[d.Remaining].Add(1)
				}
			})
		}
		calls.Wait()
		for remaining := range seen {
			testenv.Want(t, fmt.Sprint("grants with ", remaining, " left"), seen[remaining].Load(), 1)
		}
	})
}

func TestABatchIsGrantedWholeOrCostsNothing(t *testing.T) {
	inBothModes(t, func(t *testing.T, a, b *Limiter) {
		q := &Quota{Key: "k", Limit: 10}
		testenv.Want(t, "wait for more than the limit", a.Charge(q, 11).RetryAfter, time.Hour)
		testenv.Want(t, "left after 7", a.Charge(q, 7).Remaining, 3)
		refusal := b.Charge(q, 4)
		testenv.Want(t, "4 more", refusal.Allowed, false)
		testenv.Want(t, "left after that", refusal.Remaining, 3)
		testenv.Want(t, "singles after that", rush([]*Limiter{a, b}, *q, 5), 3)
	})
}

func TestBurstIsTheMostAtOnce(t *testing.T) {
	inBothModes(t, func(t *testing.T, a, b *Limiter) {
		for burst := 1; burst <= 7; burst++ {
			q := Quota{Key: fmt.Sprint(burst), Limit: 12, Burst: burst}
			testenv.Want(t, "granted", rush([]*Limiter{a, b}, q, 10), burst)
			testenv.Want(t, "wait", a.Charge(&q, 1).RetryAfter.Round(5*time.Minute), 5*time.Minute)
		}
	})
}

func TestARefusalByKeyOrAccountCostsNeither(t *testing.T) {
	inBothModes(t, func(t *testing.T, a, b *Limiter) {
		both := []*Limiter{a, b}
		first := Quota{Key: "first", Limit: 6, Account: "acme", AccountLimit: 10}
		second := Quota{Key: "second", Limit: 6, Burst: 5, Account: "acme", AccountLimit: 10}
		testenv.Want(t, "first key", rush(both, first, 20), 6)
		testenv.Want(t, "first key's refusal is the account's", a.Charge(&first, 1).ByAccount, false)
		testenv.Want(t, "second key", rush(both, second, 20), 4)
		d := a.Charge(&second, 1)
		testenv.Want(t, "second key's refusal", d, Decision{Limit: 10, ByAccount: true, Reset: d.Reset, RetryAfter: d.Reset})
		testenv.Want(t, "another account", rush(both, Quota{Key: "third", Limit: 6, Account: "globex", AccountLimit: 10}, 20), 6)
		second.AccountLimit = 0
		testenv.Want(t, "what the second key's burst had left", rush(both, second, 20), 1)
	})
}

func TestAFloodOfAddressesIsBounded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := newLimiter(t, 0)
		charge := func(key string) bool { return l.Charge(&Quota{Key: key, Limit: 5}, 1).Allowed }
		address := func(i int) string {
			return ForAddress(netip.AddrFrom4([4]byte{10, byte(i >> 16), byte(i >> 8), byte(i)}))
		}
		granted := 0
		for i := range 3 * maxAddresses {
			if charge(address(i)) {
				granted++
			}
		}
		testenv.Want(t, "granted", granted, maxAddresses+5)
		testenv.Want(t, "callers held", len(l.ledger.callers), maxAddresses+1)
		testenv.Want(t, "a known address, a key and a subject", charge(address(0)) && charge(ForKey("k")) && charge(ForSubject("a", "b", "c")), true)

		time.Sleep(2 * time.Minute)
		synctest.Wait()
		testenv.Want(t, "callers held when idle", len(l.ledger.callers), 1)
		usage := l.Usage().Keys["k"]
		testenv.Want(t, "the key's last use", time.Since(usage.LastUsed), 2*time.Minute)
		testenv.Want(t, "the key's use", usage.Used, 0)
		testenv.Want(t, "a new address", rush([]*Limiter{l}, Quota{Key: address(1 << 20), Limit: 5}, 9), 5)
		testenv.Want(t, "addresses held", l.ledger.addresses, 1)
	})
}

func TestOneHostIsOneCaller(t *testing.T) {
	of := func(text string) string { return ForAddress(netip.MustParseAddr(text)) }
	testenv.Want(t, "same /64", of("2001:db8::1"), of("2001:db8::ffff:2%eth0"))
	testenv.Want(t, "mapped", of("::ffff:192.0.2.1"), of("192.0.2.1"))
	testenv.Want(t, "other hosts alike", of("2001:db8::1") == of("2001:db8:0:1::1") || of("192.0.2.1") == of("192.0.2.2"), false)
	testenv.Want(t, "subjects alike", ForSubject("a", "bc", "d") == ForSubject("ab", "c", "d"), false)
}

func BenchmarkCharge(b *testing.B) {
	for _, c := range []struct {
		name        string
		keys, burst int
		account     int
	}{{"1 key", 1, 0, 0}, {"1000 keys", 1000, 0, 0}, {"1 key with burst and account", 1, 1e8, 1e9}} {
		quotas := make([]Quota, c.keys)
		for i := range quotas {
			quotas[i] = Quota{Key: ForKey(fmt.Sprint(i)), Limit: 1e9, Burst: c.burst, Account: "acme", AccountLimit: c.account}
		}
		hammer := func(b *testing.B, l *Limiter) {
			var next atomic.Int64
			b.ReportAllocs()
			b.SetParallelism(32)
			b.ResetTimer()
			b.RunParallel(func(pb *testing.PB) {
				for pb.Next() {
					if !l.Charge(&quotas[next.Add(1)%int64(len(quotas))], 1).Allowed {
						b.Error("refused")
					}
				}
			})
		}
		b.Run("in process/"+c.name, func(b *testing.B) { hammer(b, newLimiter(b, 0)) })
		b.Run("in Redis/"+c.name, func(b *testing.B) {
			server := testenv.Redis(b)
			l := replicas(b, 0, server.URL)[0]
			defer server.ReportCPU(b)()
			hammer(b, l)
			testenv.Want(b, "Redis down", l.RedisDown(), false)
		})
	}
}
