package redisconn_test

import (
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/postern-mcp/postern/internal/redisurl"
	"github.com/postern-mcp/postern/internal/secret"
	"github.com/postern-mcp/postern/server/cache"
	"github.com/postern-mcp/postern/server/limit"
	"github.com/postern-mcp/postern/server/redisconn"
	"github.com/postern-mcp/postern/test/testenv"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, url, topology string, config *tls.Config) redis.UniversalClient {
	t.Helper()
	client, err := redisconn.Open(secret.New(url), topology, config)
	check(t, err)
	t.Cleanup(func() { client.Close() })
	return client
}

// gateway is the limiters and caches of two replicas.
type gateway struct {
	limiters []*limit.Limiter
	caches   []*cache.Cache
}

func newGateway(t *testing.T, name, url, topology string, config *tls.Config) *gateway {
	g, logger := &gateway{}, slog.New(slog.DiscardHandler)
	for range 2 {
		client := open(t, url, topology, config)
		l := limit.New(limit.Options{Namespace: "ns", Gateway: name, Window: time.Hour, Logger: logger})
		l.SetRedis(client)
		t.Cleanup(l.Close)
		c, err := cache.New(cache.Options{Namespace: "ns", Gateway: name, Redis: client, Logger: logger})
		check(t, err)
		t.Cleanup(c.Close)
		g.limiters, g.caches = append(g.limiters, l), append(g.caches, c)
	}
	return g
}

// awaitSharing waits until each replica sees what the other has counted and cached.
func (g *gateway) awaitSharing(t *testing.T) {
	t.Helper()
	testenv.Eventually(t, func() error {
		fresh := fmt.Sprint(time.Now().UnixNano())
		q := &limit.Quota{Key: fresh, Limit: 100, Burst: 50, Account: fresh, AccountLimit: 200}
		g.limiters[0].Charge(q, 10)
		if left := g.limiters[1].Charge(q, 1).Remaining; left != 39 {
			return fmt.Errorf("%d are left, not 39", left)
		}
		read := func(c *cache.Cache, value string) string {
			got, _ := c.Get(t.Context(), cache.Key{Account: fresh}, 0, func(context.Context) ([]byte, error) { return []byte(value), nil })
			return string(got)
		}
		if read(g.caches[0], "first")+read(g.caches[1], "second") != "firstfirst" {
			return errors.New("the entry is not shared")
		}
		g.caches[0].BeginWrite(fresh)()
		if got := read(g.caches[1], "written"); got != "written" {
			t.Fatalf("a read after a write gives %q", got)
		}
		return nil
	})
}

// across charges before and after a failover, and checks that the count survived.
func (g *gateway) across(t *testing.T, failover func()) {
	t.Helper()
	g.awaitSharing(t)
	q := &limit.Quota{Key: "steady", Limit: 100}
	g.limiters[0].Charge(q, 30)
	failover()
	if !g.limiters[0].Charge(q, 5).Allowed {
		t.Fatal("a call was refused during the failover")
	}
	g.awaitSharing(t)
	if left := g.limiters[1].Charge(q, 1).Remaining; left != 64 {
		t.Errorf("%d are left after the failover, want 64", left)
	}
}

func TestErrorsQuoteNoPartOfTheURL(t *testing.T) {
	for _, topology := range []string{redisurl.Standalone, redisurl.Sentinel, redisurl.Cluster} {
		for _, url := range []string{"redis://:hunter2/x@host", "redis://:hunter2%zz@host", "hunter2://host", "redis://:1?hunter2@host", "redis://host?dial_timeout=hunter2",
			"redis:6379", "redis:hunter2:6380", "redis:6379?master_name=m", "redis://:hunter2@:6379", "redis://", "redis://host?master_name=m&route_randomly=true"} {
			if _, err := redisconn.Open(secret.New(url), topology, nil); err == nil || strings.Contains(err.Error(), "hunter2") {
				t.Errorf("%s as %s gives %v", url, topology, err)
			}
		}
	}
	if _, err := redisconn.Open(secret.New("redis://host"), "", &tls.Config{RootCAs: x509.NewCertPool()}); err == nil {
		t.Error("a CA is accepted beside a URL without TLS")
	}
}

func TestMutualTLSAndAnACLUser(t *testing.T) {
	t.Parallel()
	public, private, err := ed25519.GenerateKey(nil)
	check(t, err)
	template := &x509.Certificate{NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{{127, 0, 0, 1}}, IsCA: true, BasicConstraintsValid: true}
	template.Subject.CommonName = "test"
	der, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	check(t, err)
	keyDER, err := x509.MarshalPKCS8PrivateKey(private)
	check(t, err)
	certificate := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der})
	file := testenv.WriteFile(t, "tls.pem", string(certificate)+string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: keyDER})))

	// The user's rules are those in docs/limits.md.
	config := testenv.WriteFile(t, "redis.conf", "user default off\nuser postern on >p@ss/word ~postern:* &postern:* +@all -@dangerous +info\n")
	server := testenv.Redis(t, config, "--port", "0", "--tls-port", "{port}", "--tls-cert-file", file, "--tls-key-file", file, "--tls-ca-cert-file", file)
	url := "rediss://postern:p%40ss%2Fword@" + server.Address + "/2\n"
	trusting := &tls.Config{RootCAs: x509.NewCertPool(), Certificates: []tls.Certificate{{Certificate: [][]byte{der}, PrivateKey: private}}}
	trusting.RootCAs.AppendCertsFromPEM(certificate)
	newGateway(t, "gw", url, "", trusting).awaitSharing(t)

	if err := open(t, url, "", nil).Ping(t.Context()).Err(); err == nil || !strings.Contains(err.Error(), "certificate") {
		t.Errorf("without the CA: %v", err)
	}
	if err := open(t, strings.Replace(url, "word", "wort", 1), "", trusting).Ping(t.Context()).Err(); !redis.IsAuthError(err) {
		t.Errorf("with another password: %v", err)
	}
}

// awaitCopy waits until a master's replica holds all that has been written.
func awaitCopy(t *testing.T, master redis.UniversalClient) {
	t.Helper()
	testenv.Eventually(t, func() error {
		replies, err := master.Pipelined(t.Context(), func(p redis.Pipeliner) error {
			p.Publish(t.Context(), "sync", "")
			p.Do(t.Context(), "WAIT", 1, 200)
			return nil
		})
		if err == nil && replies[1].(*redis.Cmd).Val() != int64(1) {
			return errors.New("the replica is behind")
		}
		return err
	})
}

func TestSentinelFailover(t *testing.T) {
	t.Parallel()
	secured := []string{"--requirepass", "pw", "--masterauth", "pw", "--repl-diskless-sync-delay", "0"}
	master := testenv.Redis(t, secured...)
	host, port, _ := net.SplitHostPort(master.Address)
	testenv.Redis(t, append(secured, "--replicaof", host, port)...)
	direct := open(t, "redis://:pw@"+master.Address, "", nil)
	awaitCopy(t, direct)
	sentinel := testenv.Redis(t, testenv.WriteFile(t, "sentinel.conf", fmt.Sprintf(
		"sentinel monitor main %s %s 1\nsentinel auth-pass main pw\nsentinel down-after-milliseconds main 2000\nsentinel failover-timeout main 3000\n", host, port)), "--sentinel")
	testenv.Eventually(t, func() error {
		if !strings.Contains(sentinel.Stdout.String(), "+slave") {
			return errors.New("the sentinel knows no replica")
		}
		return nil
	})

	newGateway(t, "gw", sentinel.URL+"?master_name=main&password=pw", redisurl.Sentinel, nil).across(t, func() {
		awaitCopy(t, direct)
		master.Kill()
	})
}

func TestClusterOfThreeWithAFailover(t *testing.T) {
	t.Parallel()
	var servers []*testenv.RedisServer
	var nodes []redis.UniversalClient
	var firstBus string
	add := func() {
		_, bus, _ := net.SplitHostPort(testenv.FreeAddress(t))
		server := testenv.Redis(t, "--cluster-enabled", "yes", "--cluster-port", bus, "--cluster-node-timeout", "2000", "--repl-diskless-sync-delay", "0")
		servers, nodes = append(servers, server), append(nodes, open(t, server.URL, "", nil))
		if len(nodes) == 1 {
			firstBus = bus
		}
		host, port, _ := net.SplitHostPort(servers[0].Address)
		check(t, nodes[len(nodes)-1].Do(t.Context(), "CLUSTER", "MEET", host, port, firstBus).Err())
	}
	const slots = 16384
	for i := range 3 {
		add()
		check(t, nodes[i].ClusterAddSlotsRange(t.Context(), i*slots/3, (i+1)*slots/3-1).Err())
	}
	add()
	owner := int(nodes[0].ClusterKeySlot(t.Context(), "{ns/gw}").Val()) * 3 / slots
	ownerID := nodes[owner].ClusterMyID(t.Context()).Val()
	testenv.Eventually(t, func() error { return nodes[3].ClusterReplicate(t.Context(), ownerID).Err() })
	for _, node := range nodes {
		testenv.Eventually(t, func() error {
			if text := node.ClusterInfo(t.Context()).Val() + node.ClusterNodes(t.Context()).Val(); !strings.Contains(text, "cluster_state:ok") || !strings.Contains(text, "slave "+ownerID) {
				return errors.New(text)
			}
			return nil
		})
	}

	// The node in the URL is not the one that holds the keys.
	url := servers[(owner+1)%3].URL
	for _, name := range []string{"a", "b", "c", "d"} {
		newGateway(t, name, url, redisurl.Cluster, nil).awaitSharing(t)
	}
	newGateway(t, "gw", url, redisurl.Cluster, nil).across(t, func() {
		awaitCopy(t, nodes[owner])
		servers[owner].Kill()
	})
}
