package cache

import (
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/postern-mcp/postern/server/limit"
	"github.com/postern-mcp/postern/test/testenv"
)

func TestAWriteIsSeenThoughRedisWasAwayForTheWriter(t *testing.T) {
	t.Parallel()
	for _, cut := range []string{"before the write", "during the write"} {
		t.Run(cut, func(t *testing.T) {
			t.Parallel()
			server := testenv.Redis(t)
			link := testenv.NewLink(t, server.Address)
			writer, reader := replica(t, "redis://"+link.Address), replica(t, server.URL)
			fill(t, summary, "before", writer, reader)
			if cut == "before the write" {
				link.Cut()
			}
			end := writer.BeginWrite("acme")
			read(t, reader, summary, "before")
			link.Cut()
			end()
			testenv.Want(t, "the next read", read(t, reader, summary, "after"), "after")

			// If each of these waited for Redis, the test would not end in time.
			for i := range 2000 {
				writer.BeginWrite("acme")()
				value := fmt.Sprint("write ", i)
				testenv.Want(t, "on the reader", read(t, reader, summary, value), value)
				testenv.Want(t, "on the writer", read(t, writer, summary, value), value)
			}
			link.Heal()
			fill(t, summary, "healed", reader, writer)
		})
	}
}

func TestAWriteIsSeenThoughRedisWasAwayForAll(t *testing.T) {
	t.Parallel()
	server := testenv.Redis(t)
	writer, reader := replica(t, server.URL), replica(t, server.URL)
	fill(t, summary, "before", writer, reader)
	server.Freeze()
	writer.BeginWrite("acme")()
	server.Thaw()
	fill(t, summary, "after", reader, writer)
}

func TestARedisThatReturnsWithOldDataServesNone(t *testing.T) {
	t.Parallel()
	server := testenv.Redis(t)
	first := replica(t, server.URL)
	fill(t, summary, "before", first)
	first.Close()
	testenv.Want(t, "error", testenv.RedisClient(t, server.URL).Save(t.Context()).Err(), nil)
	writer := replica(t, server.URL)
	writer.BeginWrite("acme")()
	writer.Close()

	server.Restart(t)
	testenv.Want(t, "entries restored", len(testenv.RedisClient(t, server.URL).Keys(t.Context(), "postern:cache:v1:*").Val()), 1)
	fill(t, summary, "after", replica(t, server.URL))
}

func TestAnEmptyRedisDoesNotHideAWriterThatIsCutOff(t *testing.T) {
	t.Parallel()
	server := testenv.Redis(t)
	link := testenv.NewLink(t, server.Address)
	writer := replica(t, "redis://"+link.Address)
	fill(t, Key{}, "warm", writer)
	reader := replica(t, server.URL)
	fill(t, summary, "before", writer, reader)
	link.Cut()
	server.Restart(t)
	client := testenv.RedisClient(t, server.URL)
	testenv.Eventually(t, func() error { return client.HGet(t.Context(), statePrefix+"{ns/gw}", "epoch").Err() })

	read(t, reader, summary, "before")
	writer.BeginWrite("acme")()
	testenv.Want(t, "the next read", read(t, reader, summary, "after"), "after")
}

func TestTheCacheWaitsForReplicasThatOnlyTheClusterKnows(t *testing.T) {
	t.Parallel()
	url := testenv.Redis(t).URL
	c := replica(t, url)
	fill(t, summary, "alone", c)
	c.SetReadyReplicas(2)
	testenv.Eventually(t, func() error {
		if read(t, c, summary, "computed") != "computed" {
			return errors.New("the cache is in use")
		}
		return nil
	})
	fill(t, Key{}, "together", c, replica(t, url))
}

func TestAReplicaThatLeavesOrDiesHoldsNobodyUp(t *testing.T) {
	t.Parallel()
	url := testenv.Redis(t).URL
	client, leaver, c := testenv.RedisClient(t, url), replica(t, url), replica(t, url)
	fill(t, summary, "before", leaver, c)
	end := leaver.BeginWrite("globex")
	leaver.Close()
	end()
	const state = statePrefix + "{ns/gw}"
	replicas := func(count int) error {
		if fields := client.HKeys(t.Context(), state).Val(); strings.Count(strings.Join(fields, " "), "replica:") != count {
			return fmt.Errorf("the state holds %v", fields)
		}
		return nil
	}
	testenv.Eventually(t, func() error { return replicas(1) })
	testenv.Want(t, "after a clean departure", read(t, c, summary, "computed"), "before")

	killed := testenv.Redis(t)
	killed.Kill()
	for dead, lastSeen := range map[string]time.Time{
		"replica:elsewhere":     time.Now().Add(-absenceAlone - time.Minute),
		replicaName(killed.PID): time.Now(),
	} {
		client.HSet(t.Context(), state, dead, lastSeen.UnixMilli())
		testenv.Eventually(t, func() error {
			if read(t, c, summary, dead) != dead {
				return errors.New("what the dead replica may have written is not seen")
			}
			return replicas(1)
		})
		fill(t, summary, dead, c)
	}
}

func TestTheCacheLeavesRoomForLimits(t *testing.T) {
	t.Parallel()
	for _, policy := range []string{"noeviction", "volatile-ttl", "allkeys-lru"} {
		server := testenv.Redis(t, "--maxmemory", "16mb", "--maxmemory-policy", policy)
		client := testenv.RedisClient(t, server.URL)
		limiter := limit.New(limit.Options{Window: time.Hour, Logger: slog.New(slog.DiscardHandler)})
		limiter.SetRedis(client)
		quota := &limit.Quota{Key: "k", Limit: 10}
		limiter.Charge(quota, 4)

		c := replica(t, server.URL)
		fill(t, summary, "early", c)
		for i := range 200 {
			read(t, c, Key{URI: fmt.Sprint(i)}, strings.Repeat("x", 200<<10))
		}
		testenv.Want(t, policy+": evicted", client.InfoMap(t.Context(), "stats").Item("Stats", "evicted_keys"), "0")
		testenv.Want(t, policy+": some entries were kept", client.DBSize(t.Context()).Val() > 20, true)
		testenv.Want(t, policy+": the limit's count", limiter.Charge(quota, 1).Remaining, 5)
		testenv.Want(t, policy+": Redis down", limiter.RedisDown(), false)
		limiter.Close()
		c.BeginWrite("acme")()
		fill(t, summary, "later", c)
	}
}
