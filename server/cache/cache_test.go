package cache

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/postern-mcp/postern/api/v1alpha1"
	"github.com/postern-mcp/postern/test/testenv"
)

var summary = Key{Account: "acme", Scope: "ada", URI: "/summary?days=7", Variant: "monday"}

func open(t testing.TB, o Options) *Cache {
	t.Helper()
	o.Namespace, o.Gateway, o.Logger = "ns", "gw", slog.New(slog.DiscardHandler)
	c, err := New(o)
	testenv.Want(t, "error", err, nil)
	t.Cleanup(c.Close)
	return c
}

func replica(t testing.TB, url string) *Cache {
	return open(t, Options{Redis: testenv.RedisClient(t, url)})
}

// read returns what c answers when a computation would give fresh.
func read(t testing.TB, c *Cache, key Key, fresh string) string {
	t.Helper()
	value, err := c.Get(t.Context(), key, 0, func(context.Context) ([]byte, error) { return []byte(fresh), nil })
	if err != nil {
		t.Error(err)
	}
	return string(value)
}

// fill waits until all the caches answer key with value.
func fill(t testing.TB, key Key, value string, all ...*Cache) {
	t.Helper()
	testenv.Eventually(t, func() error {
		for _, c := range all {
			if got := read(t, c, key, value); got != value {
				t.Fatalf("got the stale %q, want %q", got, value)
			}
		}
		for _, c := range all {
			if _, got, hit := c.store.find(key.Account, c.name(key)); !hit || string(got) != value {
				return errors.New("the entry is not there")
			}
		}
		return nil
	})
}

func inBothModes(t *testing.T, test func(t *testing.T, a, b *Cache)) {
	t.Run("in process", func(t *testing.T) {
		c := open(t, Options{})
		test(t, c, c)
	})
	t.Run("in Redis", func(t *testing.T) {
		url := testenv.Redis(t).URL
		test(t, replica(t, url), replica(t, url))
	})
}

func TestOnlyTheSameKeySharesAnEntry(t *testing.T) {
	inBothModes(t, func(t *testing.T, a, b *Cache) {
		long := summary
		long.URI = strings.Repeat("x", 2*maxURIBytes)
		fill(t, summary, "first", a, b)
		fill(t, long, "long", a, b)
		testenv.Want(t, "the same key", read(t, b, summary, "second"), "first")
		for _, other := range []Key{
			{"globex", summary.Scope, summary.URI, summary.Variant},
			{summary.Account, "ben", summary.URI, summary.Variant},
			{summary.Account, summary.Scope, "/summary?days=8", summary.Variant},
			{summary.Account, summary.Scope, summary.URI, "tuesday"},
			{summary.Account, summary.Scope + "/", summary.URI[1:], summary.Variant},
			{long.Account, long.Scope, long.URI + "y", long.Variant},
		} {
			testenv.Want(t, fmt.Sprintf("%.60v", other), read(t, b, other, "its own"), "its own")
		}
	})
}

func TestAWriteEndsItsAccountsEntriesEverywhere(t *testing.T) {
	inBothModes(t, func(t *testing.T, a, b *Cache) {
		other := Key{Account: "globex"}
		fill(t, other, "untouched", a, b)
		fill(t, summary, "before", a, b)
		end := a.BeginWrite("acme")
		testenv.Want(t, "during", read(t, b, summary, "during"), "during")
		end()
		testenv.Want(t, "after", read(t, b, summary, "after"), "after")
		testenv.Want(t, "another account", read(t, b, other, "computed"), "untouched")
	})
}

func TestASlowReadFromBeforeAWriteIsNeitherJoinedNorKept(t *testing.T) {
	inBothModes(t, func(t *testing.T, a, b *Cache) {
		fill(t, Key{Account: "acme"}, "warm", a, b)
		started, release := make(chan struct{}), make(chan struct{})
		var slow sync.WaitGroup
		slow.Go(func() {
			_, _ = b.Get(t.Context(), summary, 0, func(context.Context) ([]byte, error) {
				close(started)
				<-release
				return []byte("before"), nil
			})
		})
		<-started
		a.BeginWrite("acme")()
		fill(t, summary, "after", b)
		close(release)
		slow.Wait()
		testenv.Want(t, "once the slow read has ended", read(t, a, summary, "computed"), "after")
	})
}

func TestConcurrentMissesComputeOnce(t *testing.T) {
	inBothModes(t, func(t *testing.T, a, _ *Cache) {
		fill(t, Key{}, "warm", a)
		var computed atomic.Int64
		var readers sync.WaitGroup
		for range 100 {
			readers.Go(func() {
				value, err := a.Get(t.Context(), summary, 0, func(context.Context) ([]byte, error) {
					computed.Add(1)
					time.Sleep(50 * time.Millisecond)
					return []byte("once"), nil
				})
				if string(value) != "once" || err != nil {
					t.Errorf("got %q, %v", value, err)
				}
			})
		}
		readers.Wait()
		testenv.Want(t, "computations", computed.Load(), 1)
	})
}

func TestOneCallersDepartureFailsNoOther(t *testing.T) {
	for name, leave := range map[string]func(context.Context) error{
		"cancelled": context.Context.Err,
		"panicked":  func(context.Context) error { panic("gone") },
	} {
		synctest.Test(t, func(t *testing.T) {
			c := open(t, Options{})
			ctx, cancel := context.WithCancel(t.Context())
			go func() {
				defer func() { _ = recover() }()
				_, _ = c.Get(ctx, summary, 0, func(ctx context.Context) ([]byte, error) {
					<-ctx.Done()
					return nil, leave(ctx)
				})
			}()
			synctest.Wait()
			answer := make(chan string)
			go func() { answer <- read(t, c, summary, "taken over") }()
			synctest.Wait()
			cancel()
			testenv.Want(t, name, <-answer, "taken over")
		})
	}
}

func TestErrorsAndHugeResultsAreNotKept(t *testing.T) {
	inBothModes(t, func(t *testing.T, a, b *Cache) {
		fill(t, Key{}, "warm", a, b)
		failure := errors.New("the upstream failed")
		_, err := a.Get(t.Context(), summary, 0, func(context.Context) ([]byte, error) { return []byte("half"), failure })
		testenv.Want(t, "error", err, failure)
		testenv.Want(t, "a huge result's length", len(read(t, a, summary, strings.Repeat("x", maxEntryBytes+1))), maxEntryBytes+1)
		testenv.Want(t, "afterwards", read(t, b, summary, "small"), "small")
	})
}

func TestInProcessEntriesExpireAndAreBounded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := open(t, Options{Spec: v1alpha1.Cache{TTL: "1h"}})
		read(t, c, summary, "first")
		time.Sleep(time.Hour - time.Second)
		testenv.Want(t, "just before", read(t, c, summary, "second"), "first")
		time.Sleep(time.Second)
		testenv.Want(t, "at its end", read(t, c, summary, "second"), "second")

		for i := range 100 {
			read(t, c, Key{URI: fmt.Sprint(i)}, strings.Repeat("x", 1<<20))
			testenv.Want(t, "an entry in use", read(t, c, summary, "third"), "second")
		}
		testenv.Want(t, "entries held", c.store.(*memory).entries.Len(), 1+11)
	})
}

func TestTheVariablesWin(t *testing.T) {
	t.Parallel()
	gateways, others := testenv.Redis(t), testenv.Redis(t)
	spec := v1alpha1.Cache{Prefix: "mcp:logical:v1:", TTL: "24h", EnvPrefix: "X_"}
	const nowhere = "redis://127.0.0.1:1"
	for _, c := range []struct {
		env    map[string]string
		in     *testenv.RedisServer
		prefix string
		ttl    time.Duration
	}{
		{nil, gateways, "mcp:logical:v1:", 24 * time.Hour},
		{map[string]string{"X_PREFIX": "p:", "X_TTL_SECONDS": " 7200\n", "X_ENABLED": "TRUE"}, gateways, "p:", 2 * time.Hour},
		{map[string]string{"CACHE_REDIS_URL": others.URL}, others, "mcp:logical:v1:", 24 * time.Hour},
		{map[string]string{"CACHE_REDIS_URL": nowhere, "REDIS_URL": others.URL}, others, "mcp:logical:v1:", 24 * time.Hour},
		{map[string]string{"REDIS_URL": nowhere, "X_REDIS_URL": others.URL}, others, "mcp:logical:v1:", 24 * time.Hour},
	} {
		cache := open(t, Options{Spec: spec, Redis: testenv.RedisClient(t, gateways.URL), Getenv: func(name string) string { return c.env[name] }})
		fill(t, summary, "kept", cache)
		client := testenv.RedisClient(t, c.in.URL)
		names := client.Keys(t.Context(), c.prefix+"*").Val()
		testenv.Want(t, fmt.Sprint("keys under ", c.env), len(names), 1)
		testenv.Want(t, "name", names[0][:len(names[0])-32], c.prefix+"{ns/gw}:acme:/summary?days=7:")
		testenv.Want(t, "lifetime", client.TTL(t.Context(), names[0]).Val().Round(time.Hour), c.ttl)

		client.Del(t.Context(), names...)
		testenv.Want(t, "once deleted from outside", read(t, cache, summary, "anew"), "anew")
		client.Del(t.Context(), names...)
		cache.Close()
	}

	off := open(t, Options{Spec: spec, Getenv: func(name string) string { return map[string]string{"X_ENABLED": "false"}[name] }})
	testenv.Want(t, "turned off", read(t, off, summary, "a")+read(t, off, summary, "b"), "ab")

	for name, value := range map[string]string{"X_ENABLED": "maybe", "X_TTL_SECONDS": "1h", "X_REDIS_URL": "redis://:pass/word@host"} {
		_, err := New(Options{Spec: spec, Getenv: func(asked string) string { return map[string]string{name: value}[asked] }})
		if err == nil || !strings.HasPrefix(err.Error(), name+": ") || strings.Contains(err.Error(), "pass/") {
			t.Errorf("%s=%s gives %v", name, value, err)
		}
	}
}

func BenchmarkHit(b *testing.B) {
	for _, entries := range []int{1, 1000} {
		b.Run(fmt.Sprint(entries, " entries of 1 KB"), func(b *testing.B) {
			server := testenv.Redis(b)
			c := replica(b, server.URL)
			keys := make([]Key, entries)
			for i := range keys {
				keys[i] = Key{Account: "acme", Scope: fmt.Sprint(i), URI: summary.URI}
				fill(b, keys[i], strings.Repeat("x", 1000), c)
			}
			var next atomic.Int64
			b.ReportAllocs()
			b.SetParallelism(32)
			defer server.ReportCPU(b)()
			b.ResetTimer()
			b.RunParallel(func(pb *testing.PB) {
				for pb.Next() {
					if _, err := c.Get(b.Context(), keys[next.Add(1)%int64(entries)], 0, func(context.Context) ([]byte, error) {
						return nil, errors.New("missed")
					}); err != nil {
						b.Error(err)
					}
				}
			})
		})
	}
}
