package flowtly_test

import (
	"encoding/binary"
	"errors"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/postern-mcp/postern/test/contract"
	"github.com/postern-mcp/postern/test/testenv"
)

// store is a real Redis, and the view that the API has of it.
type store struct {
	*testenv.RedisServer
	client *redis.Client
}

func newStore(t *testing.T) store {
	t.Helper()
	server := testenv.Redis(t)
	client := redis.NewClient(&redis.Options{Addr: server.Address})
	t.Cleanup(func() { client.Close() })
	return store{server, client}
}

// entries returns the keys that hold the week's summary.
func (s store) entries(t *testing.T) []string {
	t.Helper()
	keys, err := s.client.Keys(t.Context(), "*"+weekSummary+"*").Result()
	if err != nil {
		t.Fatal(err)
	}
	return keys
}

// entryCount reads the week's summary, and returns its number of work times.
func (c caller) entryCount(t contract.TB) int {
	t.Helper()
	return contract.Decode[struct{ Entries int }](t, c.get(t, "logical", weekSummary)).Entries
}

func (c caller) logToday(t *testing.T) {
	t.Helper()
	c.put(t, "logical", logTime, `{"date":"`+time.Now().UTC().Format(time.DateOnly)+`","seconds":60}`)
}

// computes reports whether a read of the URI reaches the backend.
func (f *flowtly) computes(t *testing.T, c caller, uri string) bool {
	t.Helper()
	f.requests()
	c.get(t, "logical", uri)
	return len(f.requests()) > 0
}

// warm reads the week's summary until all replicas answer it from the cache.
func (f *flowtly) warm(t *testing.T, replicas ...caller) {
	t.Helper()
	testenv.Eventually(t, func() error {
		for _, c := range replicas {
			if f.computes(t, c, weekSummary) {
				return errors.New("the summary is not cached")
			}
		}
		return nil
	})
}

func startTwoReplicas(t *testing.T) (f *flowtly, a, b caller, shared store) {
	t.Helper()
	f, shared = newFlowtly(t), newStore(t)
	f.liftLimit(t)
	a = f.serve(t, nil, "--redis", shared.URL)
	b = f.serve(t, nil, "--redis", shared.URL).as(a.Token)
	f.warm(t, a, b)
	return f, a, b, shared
}

func TestEntriesAreSharedAndTheAPIMayDeleteThem(t *testing.T) {
	f, a, b, shared := startTwoReplicas(t)
	const period = "?date[after]=2026-01-01&date[before]=2026-02-01"
	contract.WantEqual(t, "first read computes", f.computes(t, a, weekSummary+period), true)
	contract.WantEqual(t, "the same URI, spelt otherwise on the other replica, computes",
		f.computes(t, b, weekSummary+"?date%5Bbefore%5D=2026-02-01&date%5Bafter%5D=2026-01-01"), false)

	shared.client.Del(t.Context(), shared.entries(t)...)
	contract.WantEqual(t, "a read after the delete computes", f.computes(t, b, weekSummary), true)
}

func TestCacheVariables(t *testing.T) {
	f := newFlowtly(t)
	f.liftLimit(t)
	chosen, other := newStore(t), newStore(t)
	const prefix, day = "mcp:logical:v1:", 24 * time.Hour
	for name, c := range map[string]struct {
		env     []string
		gateway string
		prefix  string
		ttl     time.Duration
	}{
		"own URL":         {[]string{"MCP_LOGICAL_CACHE_REDIS_URL=" + chosen.URL, "REDIS_URL=" + other.URL}, other.URL, prefix, day},
		"REDIS_URL":       {[]string{"REDIS_URL=" + chosen.URL, "CACHE_REDIS_URL=" + other.URL}, other.URL, prefix, day},
		"CACHE_REDIS_URL": {[]string{"CACHE_REDIS_URL=" + chosen.URL}, other.URL, prefix, day},
		"gateway's Redis": {nil, chosen.URL, prefix, day},
		"prefix and TTL":  {[]string{"MCP_LOGICAL_CACHE_PREFIX=own:", "MCP_LOGICAL_CACHE_TTL_SECONDS=900"}, chosen.URL, "own:", 15 * time.Minute},
	} {
		t.Run(name, func(t *testing.T) {
			chosen.client.FlushAll(t.Context())
			f.warm(t, f.serve(t, c.env, "--redis", c.gateway))
			entries := chosen.entries(t)
			if len(entries) == 0 || len(other.entries(t)) > 0 {
				t.Fatalf("the chosen Redis has %q, the other %q", entries, other.entries(t))
			}
			ttl := chosen.client.TTL(t.Context(), entries[0]).Val()
			if !strings.HasPrefix(entries[0], c.prefix) || ttl > c.ttl || ttl < c.ttl-2*testenv.Patience {
				t.Errorf("%s lives for %s", entries[0], ttl)
			}
		})
	}

	off := f.serve(t, []string{"MCP_LOGICAL_CACHE_ENABLED=false"}, "--redis", other.URL)
	for range 3 {
		contract.WantEqual(t, "a read with the cache off computes", f.computes(t, off, weekSummary), true)
	}
}

func TestUsersAndInstancesNeverShareAnEntry(t *testing.T) {
	f, a, b, _ := startTwoReplicas(t)
	// Ben and Eli become alike in all but name.
	f.Query(t, `UPDATE members SET rights = '[]' WHERE login = 'eli' RETURNING login`)
	for name, c := range map[string]caller{
		"ben":           b.as(f.token(t, employee)),
		"eli":           b.as(f.token(t, director)),
		"ada in acme":   b.in("acme"),
		"ada in globex": b.in("globex"),
	} {
		contract.WantEqual(t, name+" computes", f.computes(t, c, weekSummary), true)
		contract.WantEqual(t, name+" computes again", f.computes(t, c, weekSummary), false)
	}
	for _, instance := range []string{"acme", "globex"} {
		contract.WantJSON(t, a.in(instance).get(t, "logical", weekSummary), f.want(t, "work_times_summary", instance, "", ""), inAnyOrder(t))
	}
}

func TestAWriteIsSeenOnTheOtherReplicaByEveryUser(t *testing.T) {
	f, a, b, _ := startTwoReplicas(t)
	colleague := b.as(f.token(t, employee))
	want := colleague.entryCount(t)
	today := time.Now().UTC().Format(time.DateOnly)
	for name, write := range map[string]func(){
		"helper":    func() { a.logToday(t) },
		"namespace": func() { a.put(t, "", "/api/work-times", `{"date":"`+today+`","seconds":60}`) },
		"tool":      func() { a.agent("employee").Tool(t, "log_work_time", object{"date": today, "seconds": 60}).Text(t) },
	} {
		f.warm(t, b, colleague)
		write()
		want++
		contract.WantEqual(t, "entries after a write by "+name, []int{b.entryCount(t), colleague.entryCount(t)}, []int{want, want})
	}
}

func TestASlowReadCannotHideAWrite(t *testing.T) {
	f, a, b, shared := startTwoReplicas(t)
	before := a.entryCount(t)
	shared.client.Del(t.Context(), shared.entries(t)...)

	// The slow read has its last page, from before the write, and waits to deliver it.
	held, release := make(chan struct{}), make(chan struct{})
	f.intercept("/api/work-times", func(w http.ResponseWriter, r *http.Request, backend http.Handler) {
		page := httptest.NewRecorder()
		backend.ServeHTTP(page, r)
		if !strings.Contains(page.Body.String(), "hydra:next") {
			f.tap.Intercept(nil)
			close(held)
			<-release
		}
		w.Header().Set("Content-Type", page.Header().Get("Content-Type"))
		_, _ = page.Body.WriteTo(w)
	})
	var slow sync.WaitGroup
	finish := sync.OnceFunc(func() { close(release); slow.Wait() })
	defer finish()
	slow.Go(func() { contract.WantEqual(t, "entries in the slow read", b.entryCount(t), before) })
	<-held

	a.logToday(t)
	contract.WantEqual(t, "entries while the slow read is open", b.entryCount(t), before+1)
	finish()
	contract.WantEqual(t, "entries after it", []int{a.entryCount(t), b.entryCount(t)}, []int{before + 1, before + 1})
}

func TestAWriteWhileRedisIsAwayIsSeen(t *testing.T) {
	f, a, b, shared := startTwoReplicas(t)
	want := b.entryCount(t) + 1

	shared.Freeze() // it comes back with the old entry
	a.logToday(t)
	contract.WantEqual(t, "entries while Redis is away", b.entryCount(t), want)
	shared.Thaw()
	contract.WantEqual(t, "entries once it is back", b.entryCount(t), want)
	f.warm(t, a, b)
	contract.WantEqual(t, "entries from the cache", []int{a.entryCount(t), b.entryCount(t)}, []int{want, want})
}

func TestAfterMidnightTheWeekIsAnother(t *testing.T) {
	f := newFlowtly(t)
	f.liftLimit(t)
	f.edit(t, "healthPath: /health", "healthPath: /health\n    timeZone: Late")
	lastDay := func(c caller) string {
		return contract.Decode[struct{ Period struct{ Before string } }](t, c.get(t, "logical", weekSummary)).Period.Before
	}
	// A loaded machine may miss the evening, and then gets a longer one.
	for evening := 2 * time.Second; ; evening *= 2 {
		midnight := time.Now().Add(evening).Truncate(time.Second)
		c := f.serve(t, []string{"ZONEINFO=" + zoneWithMidnightAt(t, "Late", midnight)})
		f.warm(t, c)
		yesterday := lastDay(c)
		if time.Now().After(midnight) {
			continue
		}
		time.Sleep(time.Until(midnight))
		if today := lastDay(c); today <= yesterday {
			t.Errorf("the week ended on %s, and after midnight it ends on %s", yesterday, today)
		}
		return
	}
}

// zoneWithMidnightAt returns a folder with one zone file (RFC 8536) of a fixed offset.
func zoneWithMidnightAt(t *testing.T, name string, midnight time.Time) string {
	const day = 24 * 60 * 60
	offset := day/2 - (midnight.Unix()+day/2)%day
	file := append([]byte("TZif"), make([]byte, 16+4*4)...) // version 1, and no transitions
	for _, word := range []uint32{1, 2, uint32(offset)} {   // one zone, two bytes of names, the zone's offset
		file = binary.BigEndian.AppendUint32(file, word)
	}
	return filepath.Dir(testenv.WriteFile(t, name, string(file)+"\x00\x00L\x00"))
}
