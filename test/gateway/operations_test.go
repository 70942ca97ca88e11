package gateway

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/postern-mcp/postern/test/contract"
	"github.com/postern-mcp/postern/test/testenv"
)

// gate holds requests for /held until it is opened.
type gate struct {
	arrived chan struct{}
	open    func()
	opened  chan struct{}
	left    atomic.Int32
}

func newGate(t *testing.T) *gate {
	g := &gate{arrived: make(chan struct{}, 100), opened: make(chan struct{})}
	g.open = sync.OnceFunc(func() { close(g.opened) })
	t.Cleanup(g.open)
	return g
}

func (g *gate) serve(w http.ResponseWriter, r *http.Request) {
	if r.URL.Path == "/held" {
		g.arrived <- struct{}{}
		select {
		case <-g.opened:
		case <-r.Context().Done():
			g.left.Add(1)
		}
	}
	answer(w, 200, `{}`)
}

// start sends a request in the background, and gives its status or 0.
func start(ctx context.Context, c contract.Caller, method, path string) <-chan int {
	status := make(chan int, 1)
	go func() {
		defer close(status)
		request, _ := http.NewRequestWithContext(ctx, method, c.Server+path, nil)
		if response, err := c.RoundTrip(request); err == nil {
			response.Body.Close()
			status <- response.StatusCode
		}
	}()
	return status
}

const heldTools = `  tools:
  - {name: read, request: {path: /held}, rest: {path: /held}}
  - {name: write, request: {method: POST, path: /held}, rest: {method: POST, path: /held}}
`

func TestOverloadStarvesNobody(t *testing.T) {
	t.Parallel()
	held := newGate(t)
	g := serve(t, fmt.Sprintf(`  rateLimit: {maxInFlight: 2}
  upstreams: [{name: slow, url: %s, maxInFlight: 3}, {name: quick, url: %[1]s}]
  tools:
  - {name: slow, upstream: slow, request: {path: /held}, rest: {path: /held}}
  - {name: quick, upstream: quick, request: {path: /}}
`, listen(t, http.HandlerFunc(held.serve))))
	var open []<-chan int
	for _, c := range []contract.Caller{g.Caller, g.Caller, g.admin} {
		open = append(open, start(t.Context(), c, "GET", "/held"))
		<-held.arrived
	}
	for _, reply := range []contract.Reply{g.Tool(t, "quick", nil), g.stranger.Tool(t, "slow", nil), g.stranger.Do(t, "GET", "/held", nil)} {
		contract.WantEqual(t, "Retry-After", reply.WantStatus(t, 503).Header.Get("Retry-After"), "1")
	}
	g.stranger.Tool(t, "quick", nil).Text(t)
	held.open()
	for _, status := range open {
		contract.WantEqual(t, "a held request", <-status, 200)
	}
	g.stranger.Tool(t, "slow", nil).Text(t)
}

func TestACallerWhoLeavesStopsAReadButNotAWrite(t *testing.T) {
	t.Parallel()
	held := newGate(t)
	g := serveAPI(t, held.serve, heldTools)
	ctx, leave := context.WithCancel(t.Context())
	for _, method := range []string{"GET", "POST"} {
		start(ctx, g.Caller, method, "/held")
		<-held.arrived
	}
	leave()
	testenv.Eventually(t, func() error { return contains(fmt.Sprint(held.left.Load()), "1") })
	held.open()
	g.audited(t, `"tool":"write"`, `"outcome":"ok"`)
	contract.WantEqual(t, "abandoned requests", held.left.Load(), 1)
}

func TestDrain(t *testing.T) {
	t.Parallel()
	held := newGate(t)
	g := serveAPI(t, held.serve, heldTools, "--drain-delay=5s")
	write := start(t.Context(), g.Caller, "POST", "/held")
	<-held.arrived
	g.Signal(syscall.SIGTERM)
	testenv.Eventually(t, func() error { return contains(contract.Admin(t, g.Server, "/readyz").Body, "draining") })
	g.RPC(t, "ping", nil).Result(t)
	testenv.Eventually(t, func() error {
		if <-start(t.Context(), g.Caller, "GET", "/mcp") != 0 {
			return errors.New("the port is still open")
		}
		return nil
	})
	held.open()
	contract.WantEqual(t, "the open write", <-write, 200)
	contract.WantEqual(t, "exit code", g.Wait(t), 0)
}

func TestAuditAndMetrics(t *testing.T) {
	t.Parallel()
	g := serveAPI(t, echo, `  server: {trustedProxies: [127.0.0.0/8]}
  tools:
  - {name: quiet, request: {path: /}}
  - name: pay
    input: {properties: {to: {type: object}, card: {type: string}}}
    request: {method: POST, path: /}
    audit: {action: shop.pay, arguments: [to]}
`)
	g.Tool(t, "quiet", nil).Text(t)
	reply := g.admin.WithHeader("X-Forwarded-For", "192.0.2.1, 198.51.100.7").Post(t,
		"{\"jsonrpc\":\"2.0\",\"id\":1,\"method\":\"tools/call\",\"params\":{\"name\":\"pay\",\"arguments\":{\"card\":\"4111\",\"to\":{\n\"a\":\"x\\ny\"}}}}")
	line := contract.Decode[object](t, g.audited(t, "shop.pay"))
	delete(line, "time")
	contract.WantEqual(t, "audit line", line, object{
		"action": "shop.pay", "outcome": "ok", "account": "acme", "key": "key-02", "subject": "ada", "address": "198.51.100.7", "tool": "pay",
		"requestId": reply.Header.Get("X-Request-Id"), "arguments": object{"to": object{"a": "x\ny"}},
	})
	for i := range 100 {
		g.WithToken(fmt.Sprint("pst_guess", i)).Tool(t, "quiet", nil).WantStatus(t, 401)
	}
	g.Tool(t, "made up", nil).WantError(t, -32602)
	metrics := contract.Admin(t, g.Server, "/metrics").Body
	want(t, metrics, `postern_requests_total{code="401",face="mcp"} 100`, `postern_operations_total{operation="pay",outcome="ok"} 1`,
		`postern_upstream_requests_total{code="2xx",upstream="api"} 2`, "postern_tools 2")
	wantNot(t, metrics, "made up")
	g.Signal(syscall.SIGTERM)
	g.Wait(t)
	counted := 0
	for line := range strings.Lines(g.Stdout.String()) {
		if event := contract.Decode[struct {
			Reason string
			Count  int
		}](t, line); event.Reason == "unauthenticated" {
			counted += max(event.Count, 1)
		}
	}
	contract.WantEqual(t, "refusals listed or counted", counted, 100)
	if lines := strings.Count(g.Stdout.String(), "unauthenticated"); lines > 50 {
		t.Errorf("a flood of 100 took %d lines", lines)
	}
	wantNot(t, g.Stdout.String(), "quiet", "pst_guess")
}

func TestAnonymousCallersAreLimitedByAddress(t *testing.T) {
	t.Parallel()
	g := serveAPI(t, echo, "  auth: {anonymous: {}}\n  rateLimit: {requestsPerMinute: 2}\n  server: {trustedProxies: [127.0.0.0/8]}\n")
	from := func(address string) contract.Caller { return g.WithToken("").WithHeader("X-Forwarded-For", address) }
	from("2001:db8::1").RPC(t, "ping", nil).Result(t)
	from("2001:db8::2").RPC(t, "ping", nil).Result(t)
	want(t, from("2001:db8::3").RPC(t, "ping", nil).WantStatus(t, 429).Body, "2 requests a minute", "Try again in")
	from("192.0.2.1").RPC(t, "ping", nil).Result(t)
	g.WithToken("pst_wrong").RPC(t, "ping", nil).WantStatus(t, 401)
	g.WithToken("").WithHeader("Host", "rebound.example.com").RPC(t, "ping", nil).WantStatus(t, 401)
}

func TestBadTokensCannotFloodTheUpstream(t *testing.T) {
	t.Parallel()
	var checks atomic.Int32
	g := serveAPI(t, func(w http.ResponseWriter, r *http.Request) {
		if checks.Add(1); r.Header.Get("Authorization") != "Bearer good" {
			answer(w, 401, `{}`)
			return
		}
		answer(w, 200, `{"org":7,"id":"ada"}`)
	}, "  auth: {delegated: {request: {path: /me}, identity: {jq: '{account: .org, subject: .id}'}}}\n")
	for range 5 {
		g.WithToken("good").RPC(t, "ping", nil).Result(t)
		g.WithToken("bad").RPC(t, "ping", nil).WantStatus(t, 401)
		g.WithToken("pst_bad").RPC(t, "ping", nil).WantStatus(t, 401)
	}
	contract.WantEqual(t, "checks", checks.Load(), 2)
	guesses := 0
	testenv.Eventually(t, func() error {
		for range 100 {
			if guesses++; g.WithToken(fmt.Sprint("guess", guesses)).RPC(t, "ping", nil).Status == http.StatusTooManyRequests {
				return nil
			}
		}
		return errors.New("every guess reaches the upstream")
	})
	g.WithToken("good").RPC(t, "ping", nil).Result(t)
	g.RPC(t, "ping", nil).Result(t)
}

func TestManyLargeRepliesTakeTurns(t *testing.T) {
	t.Parallel()
	body := `"` + strings.Repeat("x", 10<<20) + `"`
	g := serveAPI(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/sized" {
			w.Header().Set("Content-Length", fmt.Sprint(len(body)))
		}
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, body)
	}, "  tools: [{name: big, input: {properties: {how: {}}}, request: {path: '/{how}'}, rest: {path: '/big/{how}'}}]\n")
	var open []<-chan int
	for i := range 60 {
		open = append(open, start(t.Context(), g.Caller, "GET", []string{"/big/sized", "/big/chunked"}[i%2]))
	}
	for _, status := range open {
		contract.WantEqual(t, "status", <-status, 200)
	}
	// All at once would take 600 MB.
	g.wantHeapBelow(t, 450e6)
}

func (g *gateway) wantHeapBelow(t *testing.T, most float64) {
	t.Helper()
	heap := regexp.MustCompile(`(?m)^go_memstats_heap_sys_bytes (\S+)`).FindStringSubmatch(contract.Admin(t, g.Server, "/metrics").Body)[1]
	if size := contract.Decode[float64](t, heap); size > most {
		t.Errorf("the heap grew to %s bytes", heap)
	}
}

func TestAnAccountThatDoesNotReadItsRepliesHoldsUpNoOther(t *testing.T) {
	t.Parallel()
	body := `"` + strings.Repeat("x", 15<<20) + `"`
	var asked atomic.Int64
	g := serveAPI(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Length", fmt.Sprint(len(body)))
		asked.Add(1)
		answer(w, http.StatusOK, "%s", body)
	}, "  tools: [{name: big, request: {path: /}, rest: {path: /big}}]\n")
	for range 6 {
		unread, err := net.Dial("tcp", strings.TrimPrefix(g.Server.URL, "http://"))
		testenv.Check(t, err)
		defer unread.Close()
		fmt.Fprintf(unread, "GET /big HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer %s\r\n\r\n", g.Token)
	}
	testenv.Eventually(t, func() error { return testenv.Equal("requests", asked.Load(), 6) })
	// Those of the six that wait for a turn give up only at the upstream's timeout.
	contract.WantEqual(t, "status", <-start(t.Context(), g.stranger, "GET", "/big"), 200)
	wantNot(t, contract.Admin(t, g.Server, "/metrics").Body, `outcome="error"`)
}

func TestAClosedAuditTrailIsLoggedAndServingGoesOn(t *testing.T) {
	t.Parallel()
	closed, stdout, err := os.Pipe()
	testenv.Check(t, errors.Join(err, closed.Close()))
	defer stdout.Close()
	server := testenv.Postern(t, "serve", "--listen=127.0.0.1:0", "-f", testenv.WriteFile(t, "gateway.yaml", manifestHead+"  {}"))
	server.Stdout = stdout
	stderr, err := server.StderrPipe()
	testenv.Check(t, errors.Join(err, server.Start()))
	defer func() { _, _ = server.Process.Kill(), server.Wait() }()
	for lines := bufio.NewScanner(stderr); lines.Scan(); {
		switch logged := contract.Decode[struct{ Msg, Address string }](t, lines.Text()); logged.Msg {
		case "serving":
			contract.Caller{Server: "http://" + logged.Address, Endpoint: "/mcp"}.RPC(t, "ping", nil).WantStatus(t, 401)
		case "audit lines are being lost":
			return
		}
	}
	t.Error("the server ended without a word")
}
