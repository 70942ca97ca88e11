package testenv

import (
	"errors"
	"net"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/redis/go-redis/v9"

	"github.com/postern-mcp/postern/internal/secret"
	"github.com/postern-mcp/postern/server/redisconn"
)

// RedisServer is a real redis-server that keeps nothing on disk. Kill stops it,
// Freeze makes it silent, and Restart brings it back empty.
type RedisServer struct {
	*Process
	// Address is host:port, and URL is redis://host:port.
	Address, URL string

	args []string
}

// Redis starts a server on a free loopback port. args go on its command line
// after the defaults, with {port} replaced; a first one that is not a flag is
// its configuration file.
func Redis(t testing.TB, args ...string) *RedisServer {
	t.Helper()
	var file []string
	if len(args) > 0 && !strings.HasPrefix(args[0], "--") {
		file, args = args[:1:1], args[1:]
	}
	r := &RedisServer{}
	// Another process may take the port first.
	for range 5 {
		r.Address = FreeAddress(t)
		r.URL = "redis://" + r.Address
		_, port, _ := net.SplitHostPort(r.Address)
		r.args = append(r.args[:0], file...)
		r.args = append(r.args, "--bind", "127.0.0.1", "--port", port, "--save", "", "--dir", t.TempDir())
		for _, arg := range args {
			r.args = append(r.args, strings.ReplaceAll(arg, "{port}", port))
		}
		if r.start(t) {
			return r
		}
	}
	t.Fatalf("redis-server ended:\n%s%s", r.Stdout.String(), r.Stderr.String())
	return nil
}

// Restart kills the server, if it runs, and starts it again on the same port.
func (r *RedisServer) Restart(t testing.TB) {
	t.Helper()
	r.Kill()
	Eventually(t, func() error {
		if !r.start(t) {
			return errors.New("redis-server ended:\n" + r.Stdout.String())
		}
		return nil
	})
}

// start reports whether the server came up.
func (r *RedisServer) start(t testing.TB) bool {
	t.Helper()
	r.Process = Start(t, exec.Command(Tool(t, "redis-server"), r.args...))
	Eventually(t, func() error {
		log := r.Stdout.String()
		if r.Exited() || strings.Contains(log, "Ready to accept connections") || strings.Contains(log, "Sentinel ID is") {
			return nil
		}
		return errors.New("redis-server is starting:\n" + log)
	})
	return !r.Exited()
}

// ReportCPU makes a benchmark report the CPU that it and Redis spend from now
// until the function that it returns is called.
func (r *RedisServer) ReportCPU(b *testing.B) (stop func()) {
	own := func() float64 {
		var usage syscall.Rusage
		if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
			b.Fatal(err)
		}
		return float64(usage.Utime.Nano() + usage.Stime.Nano())
	}
	servers := func() (nanoseconds float64) {
		info := Run(b, exec.Command(Tool(b, "redis-cli"), "-u", r.URL, "INFO", "cpu")).Stdout
		for _, match := range redisCPU.FindAllStringSubmatch(info, -1) {
			seconds, _ := strconv.ParseFloat(match[1], 64)
			nanoseconds += seconds * 1e9
		}
		return nanoseconds
	}
	serversBefore, ownBefore := servers(), own()
	return func() {
		b.StopTimer()
		b.ReportMetric((own()-ownBefore)/float64(b.N), "cpu-ns/op")
		b.ReportMetric((servers()-serversBefore)/float64(b.N), "redis-ns/op")
	}
}

var redisCPU = regexp.MustCompile(`used_cpu_(?:sys|user):([0-9.]+)`)

// RedisClient connects as a server does, until the test ends.
func RedisClient(t testing.TB, url string) redis.UniversalClient {
	t.Helper()
	client, err := redisconn.Open(secret.New(url), "", nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { client.Close() })
	return client
}
