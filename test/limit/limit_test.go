// Package limit_test runs real replicas on one Redis, and counts at the upstream.
package limit_test

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/postern-mcp/postern/test/contract"
	"github.com/postern-mcp/postern/test/testenv"
)

type gateway struct {
	*testing.T
	redis    *testenv.RedisServer
	servers  []*testenv.Server
	callers  []contract.Caller
	otherKey string

	mu sync.Mutex
	// arrivals holds the numbers of the calls that the upstream saw.
	arrivals map[int]bool
}

func start(t *testing.T, replicas int, window time.Duration, rateLimit string) *gateway {
	t.Parallel()
	g := &gateway{T: t, redis: testenv.Redis(t), arrivals: map[int]bool{}}
	upstream := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		number, _ := strconv.Atoi(strings.TrimPrefix(r.URL.Path, "/calls/"))
		g.mu.Lock()
		defer g.mu.Unlock()
		g.arrivals[number] = true
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, "{}")
	}))
	t.Cleanup(upstream.Close)
	spec := testenv.WriteFile(t, "gateway.yaml", fmt.Sprintf(`
apiVersion: postern.dev/v1alpha1
kind: MCPGateway
metadata: {name: shop}
spec:
  rateLimit: {%s}
  upstreams: [{name: api, url: %q}]
  tools:
    - name: call
      description: One numbered call.
      input: {type: object, properties: {id: {type: string}}, required: [id]}
      request: {path: "/calls/{id}"}
      rest: {method: GET, path: "/api/calls/{id}"}
`, rateLimit, upstream.URL))
	keys := contract.Keys{Gateway: "shop", Prefix: "pst_"}
	keys.AddAccount("acme", "")
	key := keys.Add("acme", "")
	g.otherKey = keys.Add("acme", "")
	for range replicas {
		server := testenv.Serve(t, "-f", spec, "-f", keys.File(t), "--redis", g.redis.URL, "--limit-window", window.String())
		g.servers, g.callers = append(g.servers, server), append(g.callers, contract.Caller{Server: server.URL, Endpoint: "/mcp", Token: key})
	}
	return g
}

// call takes turns over the replicas, and over REST and MCP.
func (g *gateway) call(number int) contract.Reply {
	caller, id := g.callers[number%len(g.callers)], strconv.Itoa(number)
	if number/len(g.callers)%2 == 0 {
		return caller.Do(g, http.MethodGet, "/api/calls/"+id, nil)
	}
	return caller.Tool(g, "call", contract.Object{"id": id})
}

// attempt is a call that was decided between its two times.
type attempt struct {
	sent, answered time.Time
	granted        bool
}

// hammer calls from several connections until enough have been granted or made.
func (g *gateway) hammer(connections, grants, calls int) []attempt {
	var mu sync.Mutex
	var attempts []attempt
	var workers sync.WaitGroup
	deadline := time.Now().Add(testenv.Patience)
	for range connections {
		workers.Go(func() {
			for {
				mu.Lock()
				if grants <= 0 || len(attempts) >= calls || time.Now().After(deadline) {
					mu.Unlock()
					return
				}
				number := len(attempts)
				attempts = append(attempts, attempt{})
				mu.Unlock()

				a := attempt{sent: time.Now()}
				reply := g.call(number)
				a.answered = time.Now()
				g.mu.Lock()
				a.granted = g.arrivals[number]
				delete(g.arrivals, number)
				g.mu.Unlock()
				if want := map[bool]int{true: 200, false: 429}[a.granted]; reply.Status != want {
					g.Errorf("call %d got %d, want %d: %s", number, reply.Status, want, reply.Body)
				}
				mu.Lock()
				if attempts[number] = a; a.granted {
					grants--
				}
				mu.Unlock()
				if !a.granted {
					time.Sleep(20 * time.Millisecond)
				}
			}
		})
	}
	workers.Wait()
	if grants > 0 && len(attempts) < calls {
		g.Fatalf("%d grants never came", grants)
	}
	return attempts
}

const many = 1 << 30

func count(attempts []attempt, matches func(attempt) bool) (n int) {
	for _, a := range attempts {
		if a.granted && matches(a) {
			n++
		}
	}
	return n
}

func all(attempt) bool { return true }

// fullestWindow returns the most calls that were certainly granted within one window.
// Judging by both ends of each call keeps the test true on a slow machine.
func fullestWindow(attempts []attempt, window time.Duration) (most int) {
	for _, first := range attempts {
		most = max(most, count(attempts, func(a attempt) bool { return !a.sent.Before(first.sent) && a.answered.Sub(first.sent) < window }))
	}
	return most
}

// checkExact checks both halves of the promise: never more than the limit, and never a refusal below it.
func (g *gateway) checkExact(attempts []attempt, limit int, window time.Duration) {
	if most := fullestWindow(attempts, window); most > limit {
		g.Errorf("%d calls arrived in one window", most)
	}
	slot := window / 6000
	for number, refused := range attempts {
		before := func(a attempt) bool {
			return a.sent.Before(refused.answered) && refused.sent.Sub(a.answered) < window+slot
		}
		if used := count(attempts, before); !refused.granted && used < limit {
			g.Fatalf("call %d was refused after at most %d in its window", number, used)
		}
	}
}

func TestOneKeyHammersForThreeWindows(t *testing.T) {
	t.Parallel()
	for _, replicas := range []int{2, 3} {
		t.Run(fmt.Sprint(replicas, " replicas"), func(t *testing.T) {
			const window = 3 * time.Second
			g := start(t, replicas, window, "")
			attempts := g.hammer(8, 3*120+1, many)
			g.checkExact(attempts, 120, window)
			t.Logf("of %d calls %d arrived, %d in the fullest window", len(attempts), count(attempts, all), fullestWindow(attempts, window))
		})
	}
}

// Above 10,000 left, replicas take a busy key's grants from Redis in advance.
func TestAHighLimitIsAsExactOnThreeReplicas(t *testing.T) {
	const limit = 13_000
	g := start(t, 3, 24*time.Hour, fmt.Sprint("requestsPerMinute: ", limit))
	contract.WantEqual(t, "arrivals", count(g.hammer(12, many, limit+60), all), limit)
}

func TestAKeyJustUnderItsLimitIsNeverRefused(t *testing.T) {
	const window, limit = 2 * time.Second, 20
	g := start(t, 2, window, "requestsPerMinute: 20")
	var answered []time.Time
	for number := range 3 * limit {
		next := time.Now().Add(window / limit * 9 / 10)
		if number >= limit {
			next = answered[number-limit].Add(window + time.Millisecond)
		}
		time.Sleep(time.Until(next))
		g.call(number).WantStatus(t, 200)
		answered = append(answered, time.Now())
	}
}

func TestBurstAndAccountLimitHoldOverReplicas(t *testing.T) {
	g := start(t, 2, 24*time.Hour, "burst: 10, accountRequestsPerMinute: 15")
	contract.WantEqual(t, "a burst", count(g.hammer(8, many, 40), all), 10)
	if body := g.call(0).WantStatus(t, 429).Body; !strings.Contains(body, "120 requests a minute for this key, and 10 at once") {
		t.Error(body)
	}
	for i := range g.callers {
		g.callers[i].Token = g.otherKey
	}
	contract.WantEqual(t, "what the account had left", count(g.hammer(8, many, 40), all), 5)
	if body := g.call(0).WantStatus(t, 429).Body; !strings.Contains(body, "15 requests a minute for this account") {
		t.Error(body)
	}
}

// awaitPeers waits until each replica has counted the others.
func (g *gateway) awaitPeers() {
	cli := func(args ...string) string {
		return testenv.Run(g, exec.Command(testenv.Tool(g, "redis-cli"), append([]string{"-u", g.redis.URL}, args...)...)).Stdout
	}
	const replicas = "postern:limit:v1:{default/shop}:replicas"
	testenv.Eventually(g, func() error {
		if seen := strings.TrimSpace(cli("ZCARD", replicas)); seen != strconv.Itoa(len(g.servers)) {
			return errors.New("replicas in Redis: " + seen)
		}
		return nil
	})
	since := strconv.FormatInt(time.Now().UnixMilli(), 10)
	testenv.Eventually(g, func() error {
		if seen := strings.TrimSpace(cli("ZCOUNT", replicas, "("+since, "+inf")); seen != strconv.Itoa(len(g.servers)) {
			return errors.New("replicas heard from again: " + seen)
		}
		return nil
	})
}

func TestWithRedisKilledAWindowAdmitsTheShares(t *testing.T) {
	const window = 3 * time.Second
	g := start(t, 2, window, "")
	g.awaitPeers()
	g.redis.Kill()
	attempts := g.hammer(8, 2*120, many)
	if most := fullestWindow(attempts, window); most > 120 {
		t.Errorf("%d calls arrived in one window", most)
	}
	for replica := range g.servers {
		var own []attempt
		for number := replica; number < len(attempts); number += len(g.servers) {
			own = append(own, attempts[number])
		}
		g.checkExact(own, 60, window)
	}
	t.Logf("%d calls arrived in the fullest window", fullestWindow(attempts, window))
}

func TestThreeReplicasPassTenOfSixtyWhateverBecomesOfRedis(t *testing.T) {
	g := start(t, 3, time.Hour, "requestsPerMinute: 10")
	g.awaitPeers()
	contract.WantEqual(t, "with Redis", count(g.hammer(60, many, 60), all), 10)

	g.redis.Freeze()
	for i := range g.callers {
		g.callers[i].Token = g.otherKey
	}
	contract.WantEqual(t, "with Redis silent", count(g.hammer(60, many, 60), all), 9)

	g.redis.Restart(t)
	for _, server := range g.servers {
		testenv.Eventually(t, func() error {
			if report := contract.Admin(t, server, "/status").Body; strings.Contains(report, "redisDown") {
				return errors.New(report)
			}
			return nil
		})
	}
	contract.WantEqual(t, "once it is back, empty", count(g.hammer(60, many, 60), all), 1)
}

func TestARefusalNamesTheLimitAndTheWait(t *testing.T) {
	g := start(t, 1, time.Minute, "requestsPerMinute: 2")
	for number, remaining := range []string{"1", "0"} {
		header := g.call(number).WantStatus(t, 200).Header
		contract.WantEqual(t, "limit and remaining", header.Get("RateLimit-Limit")+" "+header.Get("RateLimit-Remaining"), "2 "+remaining)
	}
	for number := 2; number < 4; number++ {
		reply := g.call(number).WantStatus(t, 429)
		wait := reply.Header.Get("Retry-After")
		if !regexp.MustCompile(`^([1-5]?\d|60)$`).MatchString(wait) || reply.Header.Get("RateLimit-Reset") != wait ||
			!strings.Contains(reply.Body, "2 requests a minute") || !strings.Contains(reply.Body, wait+" s") {
			t.Errorf("%v: %s", reply.Header, reply.Body)
		}
	}
	if log := g.servers[0].Stderr.String(); !strings.Contains(log, "MCP clients cannot connect under a limit of 2") {
		t.Errorf("no warning in:\n%s", log)
	}
}
