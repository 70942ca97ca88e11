//go:build chaos

// Package chaos changes and breaks a real cluster under steady load.
package chaos

import (
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/postern-mcp/postern/test/contract"
	"github.com/postern-mcp/postern/test/testenv"
	"github.com/postern-mcp/postern/test/testenv/live"
)

const (
	outage = time.Minute
	// linger keeps the load on while the pods that were replaced drain and end.
	linger = 8 * time.Second
)

// lab is the Ervazo example, a key without a limit to speak of, and the means to break the cluster.
type lab struct {
	*live.Gateway
	release *live.Release
	caller  contract.Caller
	// Shell commands. onNode runs the words after it in the network of the servers' node.
	pauseAPI, resumeAPI, onNode string
}

func TestChaos(t *testing.T) {
	required := func(name string) string {
		if os.Getenv(name) == "" {
			t.Fatalf("set %s; see docs/cluster-tests.md", name)
		}
		return os.Getenv(name)
	}
	l := &lab{pauseAPI: required("CHAOS_PAUSE_API"), resumeAPI: required("CHAOS_RESUME_API"), onNode: required("CHAOS_ON_NODE")}
	l.release = live.Install(t)
	l.Gateway = live.Deploy(t, "ervazo", "/api/mcp", "ingress: {host: %s}")
	l.caller = l.Caller.WithToken(l.NewKey(t, "load", 1_000_000))
	// The ingress may know the route before it knows a server.
	time.Sleep(linger)

	for _, change := range []struct {
		name string
		make func(*testing.T)
	}{
		{"rolling restart", l.restart},
		{"helm upgrade", l.upgrade},
		{"scaling", l.scale},
		{"config edit", l.edit},
		{"credential rotation", l.rotate},
	} {
		t.Run(change.name, func(t *testing.T) {
			l.wantEachWriteOnce(t, underLoad(t, l.caller, func() { change.make(t); time.Sleep(linger) }))
		})
	}
	t.Run("operator away", func(t *testing.T) { l.endure(t, l.withoutOperator) })
	t.Run("API server away", func(t *testing.T) { l.endure(t, l.withoutAPIServer) })
	t.Run("Redis away", func(t *testing.T) { l.endure(t, l.withoutRedis) })
	t.Run("one replica cut off", l.partition)
}

// endure also checks the audit trail, which is whole only while no server is replaced, and the recovery.
func (l *lab) endure(t *testing.T, fault func(*testing.T)) {
	before := l.auditedWrites(t)
	result := underLoad(t, l.caller, func() { fault(t); l.wantRecovered(t) })
	l.wantEachWriteOnce(t, result)
	testenv.Eventually(t, func() error {
		if lines := l.auditedWrites(t) - before; lines != len(result.written) {
			return fmt.Errorf("%d audit lines for %d writes", lines, len(result.written))
		}
		return nil
	})
}

func (l *lab) auditedWrites(t *testing.T) (lines int) {
	for _, pod := range l.Pods(t) {
		lines += strings.Count(l.Kubectl(t, "logs", pod), `"action":"api.task"`)
	}
	return lines
}

func (l *lab) wantEachWriteOnce(t *testing.T, result *outcome) {
	tasks := l.caller.Tool(t, "list_tasks", contract.Object{"dossierId": "dos_1"}).Text(t)
	for _, title := range result.written {
		if count := strings.Count(tasks, `"`+title+`"`); count != 1 {
			t.Errorf("the write %s ran %d times", title, count)
		}
	}
}

// wantRecovered needs every part: the operator admits a key, each server takes it, and none reports trouble.
func (l *lab) wantRecovered(t *testing.T) {
	start := time.Now()
	l.Apply(t, "{apiVersion: postern.dev/v1alpha1, kind: ApiKey, metadata: {name: probe}, spec: {accountRef: {name: acme}, gatewayRef: {name: ervazo}}}")
	l.AwaitReady(t, "apikey/probe")
	live.AwaitStatus(t, http.StatusOK, l.Replicas(t, l.Postern(t, "key", "rotate", "probe"))...)
	l.Kubectl(t, "delete", "apikey/probe", "secret/probe-apikey", "--ignore-not-found")
	l.AwaitReady(t, l.Object)
	for _, pod := range l.Pods(t) {
		awaitReport(t, l.admin(t, pod), func(report string) bool {
			return !strings.Contains(report, "staleSeconds") && !strings.Contains(report, "redisDown")
		})
	}
	t.Logf("all had recovered %s after the fault", time.Since(start).Round(time.Second))
}

func (l *lab) admin(t *testing.T, pod string) contract.Caller {
	return contract.Caller{Server: l.Forward(t, "pod/"+pod, 9090)}
}

func awaitReport(t *testing.T, admin contract.Caller, expected func(report string) bool) {
	t.Helper()
	testenv.Eventually(t, func() error {
		if report := admin.Do(t, http.MethodGet, "/status", nil).Body; !expected(report) {
			return fmt.Errorf("the server reports %s", report)
		}
		return nil
	})
}
