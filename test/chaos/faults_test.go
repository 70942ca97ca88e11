//go:build chaos

package chaos

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/postern-mcp/postern/test/contract"
	"github.com/postern-mcp/postern/test/testenv/live"
)

func (l *lab) restart(t *testing.T) {
	l.Kubectl(t, "rollout", "restart", l.Servers)
	l.AwaitRollout(t, l.Servers)
}

// upgrade changes a value that reaches the servers' pods, so they are replaced as by a new image.
func (l *lab) upgrade(t *testing.T) {
	l.release.Upgrade(t, "image.pullSecrets={upgraded}")
	l.Kubectl(t, "wait", l.Servers, "--for=jsonpath={.spec.template.spec.imagePullSecrets[0].name}=upgraded", "--timeout=5m")
	l.AwaitRollout(t, l.Servers)
}

func (l *lab) scale(t *testing.T) {
	for _, replicas := range []string{"1", "4", "1", "2"} {
		l.Kubectl(t, "scale", l.Object, "--replicas", replicas)
		l.Kubectl(t, "wait", l.Object, "--for=jsonpath={.status.readyReplicas}="+replicas, "--timeout=5m")
		time.Sleep(linger)
	}
}

func (l *lab) edit(t *testing.T) {
	for i := range 5 {
		l.Patch(t, l.Object, fmt.Sprintf("spec: {server: {instructions: 'Edition %d'}, rateLimit: {requestsPerMinute: %d}}", i, 200+i))
		l.AwaitReady(t, l.Object)
	}
}

// rotate uses a second credential, since the example's backend takes one token at a time.
func (l *lab) rotate(t *testing.T) {
	for i := range 5 {
		l.Apply(t, fmt.Sprintf("{apiVersion: v1, kind: Secret, metadata: {name: rotating, labels: {postern.dev/credential: 'true'}}, stringData: {token: v%d}}", i))
		if i == 0 {
			header := "{name: X-Rotating, secretKeyRef: {name: rotating, key: token}}"
			l.Kubectl(t, "patch", l.Object, "--type=json", "--patch", "[{op: add, path: /spec/upstreams/0/headers/-, value: "+header+"}]")
		}
		time.Sleep(time.Second)
		l.AwaitReady(t, l.Object)
	}
}

func (l *lab) withoutOperator(t *testing.T) {
	l.release.StopOperator(t)
	time.Sleep(outage)
	l.release.Upgrade(t, "replicas=1")
}

func (l *lab) withoutAPIServer(t *testing.T) {
	live.Run(t, "sh", "-c", l.pauseAPI)
	time.Sleep(outage)
	live.Run(t, "sh", "-c", l.resumeAPI)
}

// withoutRedis first lets the Valkey's packets vanish, which is the slow way to fail, then kills it.
func (l *lab) withoutRedis(t *testing.T) {
	const valkey = "--selector=app.kubernetes.io/component=valkey"
	admin := l.admin(t, l.Pods(t)[0])
	heal := l.drop(t, l.Get(t, "PREROUTING --source {.items[0].status.podIP} ! --destination {.items[0].status.hostIP}", "pods", valkey))
	time.Sleep(outage)
	awaitReport(t, admin, func(report string) bool { return strings.Contains(report, "redisDown") })
	l.Kubectl(t, "delete", "pods", valkey)
	heal()
}

func (l *lab) partition(t *testing.T) {
	replicas := l.Replicas(t, l.NewKey(t, "leaked", 1_000_000))
	cut, other := replicas[0], replicas[1]
	pod := l.Pods(t)[0]
	admin := l.admin(t, pod)
	live.AwaitStatus(t, http.StatusOK, replicas...)

	underLoad(t, l.caller, func() {
		address := l.Get(t, "{.status.podIP}", "pod/"+pod)
		api := func(path string) string { return live.Namespace("default").Get(t, path, "service/kubernetes") }
		heal := l.drop(t,
			"PREROUTING --source "+address+" --destination "+api("{.spec.clusterIP}"),
			"OUTPUT --destination "+address+" --protocol tcp --source-port "+api("{.spec.ports[0].targetPort}"))
		start := time.Now()
		l.Postern(t, "key", "revoke", "leaked")
		live.AwaitStatus(t, http.StatusUnauthorized, other)
		awaitReport(t, admin, func(report string) bool { return strings.Contains(report, "staleSeconds") })
		t.Logf("the replica reported itself stale after %s", time.Since(start).Round(time.Second))
		time.Sleep(outage - time.Since(start))
		contract.WantEqual(t, "the cut replica's answer, which shows that it is cut", cut.RPC(t, "ping", nil).Status, http.StatusOK)

		heal()
		start = time.Now()
		live.AwaitStatus(t, http.StatusUnauthorized, cut)
		t.Logf("it refused the key %s after the cut healed", time.Since(start).Round(100*time.Millisecond))
	})
}

// drop discards packets, with no reset or error to tell anyone. Each rule is a chain and a match.
func (l *lab) drop(t *testing.T, rules ...string) (heal func()) {
	iptables := func(action string) {
		for _, rule := range rules {
			live.Run(t, "sh", "-c", fmt.Sprintf("%s iptables --wait --table raw %s %s --jump DROP", l.onNode, action, rule))
		}
	}
	iptables("--insert")
	heal = sync.OnceFunc(func() { iptables("--delete") })
	t.Cleanup(heal)
	return heal
}
