package limit

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/postern-mcp/postern/test/testenv"
)

func isDown(l *Limiter) bool { return l.down }

// caughtUp waits until Redis is back, and has been told of every grant.
func caughtUp(t *testing.T, all []*Limiter) {
	t.Helper()
	await(t, all, func(l *Limiter) bool { return !l.down })
	for _, l := range all {
		// A round comes after any restore that is under way.
		l.Charge(&Quota{Key: "unrelated", Limit: 1e9}, 1)
	}
}

func TestThreeReplicasGrantTenOfSixtyThenTheirShares(t *testing.T) {
	t.Parallel()
	server := testenv.Redis(t)
	all := replicas(t, time.Hour, server.URL, server.URL, server.URL)
	testenv.Want(t, "with Redis", rush(all, Quota{Key: "a", Limit: 10}, 20), 10)
	testenv.Want(t, "before the outage", rush(all[:1], Quota{Key: "b", Limit: 10}, 2), 2)

	server.Kill()
	testenv.Want(t, "a fresh key", rush(all, Quota{Key: "c", Limit: 10}, 20), 3*3)
	testenv.Want(t, "a replica counts what it had granted", rush(all[:1], Quota{Key: "b", Limit: 10}, 20), 1)
	testenv.Want(t, "a limit below the replicas", rush(all, Quota{Key: "d", Limit: 2}, 20), 3)
	testenv.Want(t, "a burst", rush(all, Quota{Key: "e", Limit: 60, Burst: 6}, 20), 3*2)
	testenv.Want(t, "an account", rush(all, Quota{Key: "f", Limit: 60, Account: "acme", AccountLimit: 12}, 20), 3*4)
	testenv.Want(t, "Redis down", all[0].RedisDown(), true)

	all[0].SetReadyReplicas(2)
	testenv.Want(t, "the cluster's count wins", rush(all[:1], Quota{Key: "g", Limit: 10}, 20), 5)
}

func TestAnEmptyRedisIsToldOfAllGrants(t *testing.T) {
	t.Parallel()
	server := testenv.Redis(t)
	all := replicas(t, time.Hour, server.URL, server.URL, server.URL)
	q := Quota{Key: "k", Limit: 120, Account: "acme", AccountLimit: 200}
	testenv.Want(t, "before", rush(all[:1], q, 70), 70)
	server.Kill()
	await(t, all, isDown)
	testenv.Want(t, "during", rush(all[1:2], q, 100), 40)
	server.Restart(t)
	caughtUp(t, all)
	testenv.Want(t, "after", rush(all[2:], q, 100), 10)
	q.Key = "other"
	testenv.Want(t, "what the account has left", rush(all, q, 100), 80)
}

func TestARedisThatKeptItsDataIsToldOnlyWhatItMissed(t *testing.T) {
	t.Parallel()
	server := testenv.Redis(t)
	link := testenv.NewLink(t, server.Address)
	all := replicas(t, time.Hour, "redis://"+link.Address, server.URL)
	q := Quota{Key: "k", Limit: 120}
	testenv.Want(t, "before", rush(all[:1], q, 20), 20)
	link.Cut()
	// The first of these wait for the timeout. If each did, the test would not end in time.
	for range 2000 {
		all[0].Charge(&q, 1)
	}
	link.Heal()
	caughtUp(t, all)
	testenv.Want(t, "after", rush(all[1:], q, 200), 60)
}

func TestAFlushBetweenBeatsLosesNothing(t *testing.T) {
	t.Parallel()
	server := testenv.Redis(t)
	l, client := replicas(t, time.Hour, server.URL)[0], testenv.RedisClient(t, server.URL)
	q := &Quota{Key: "k", Limit: 10}
	for left := 9; left >= 0; left-- {
		testenv.Want(t, "remaining", l.Charge(q, 1).Remaining, left)
		testenv.Want(t, "error", errors.Join(client.FlushAll(t.Context()).Err(), client.ScriptFlush(t.Context()).Err()), nil)
	}
	testenv.Want(t, "allowed", l.Charge(q, 1).Allowed, false)
}

func TestGrantsFollowTheLimiterToAnotherRedis(t *testing.T) {
	t.Parallel()
	first, second := testenv.Redis(t), testenv.Redis(t)
	l, q := newLimiter(t, time.Hour), &Quota{Key: "k", Limit: 10}
	testenv.Want(t, "in process", l.Charge(q, 2).Remaining, 8)
	l.SetRedis(testenv.RedisClient(t, first.URL))
	testenv.Want(t, "first", l.Charge(q, 2).Remaining, 6)
	l.SetRedis(testenv.RedisClient(t, first.URL))
	testenv.Want(t, "first, by a new client", l.Charge(q, 2).Remaining, 4)
	l.SetRedis(testenv.RedisClient(t, second.URL))
	testenv.Want(t, "second", l.Charge(q, 2).Remaining, 2)
	l.Close()
	testenv.Want(t, "closed", l.Charge(q, 2).Remaining, 0)
}

func TestAReplicaThatLeavesIsNoLongerCounted(t *testing.T) {
	t.Parallel()
	url := testenv.Redis(t).URL
	all := replicas(t, 0, url, url)
	all[1].Close()
	testenv.Want(t, "replicas", testenv.RedisClient(t, url).ZCard(t.Context(), "postern:limit:v1:{ns/gw}:replicas").Val(), 1)
	await(t, all[:1], func(l *Limiter) bool { return l.peers == 1 })
}

func TestARefusedKeyCostsRedisNothing(t *testing.T) {
	t.Parallel()
	url := testenv.Redis(t).URL
	all, client := replicas(t, time.Hour, url), testenv.RedisClient(t, url)
	q := Quota{Key: "k", Limit: 5}
	testenv.Want(t, "granted", rush(all, q, 6), 5)
	client.ConfigResetStat(t.Context())
	testenv.Want(t, "granted later", rush(all, q, 1000), 0)
	testenv.Want(t, "reads of the log", strings.Contains(client.Info(t.Context(), "commandstats").Val(), "lindex"), false)
}

func TestGatewaysDoNotShareQuotas(t *testing.T) {
	t.Parallel()
	client := testenv.RedisClient(t, testenv.Redis(t).URL)
	for _, o := range []Options{{Namespace: "a", Gateway: "b-c"}, {Namespace: "a-b", Gateway: "c"}, {Namespace: "a", Gateway: "c"}} {
		l := New(o)
		l.SetRedis(client)
		testenv.Want(t, "granted", rush([]*Limiter{l}, Quota{Key: "k", Limit: 3}, 5), 3)
		l.Close()
	}
}
