// Package redisconn makes Redis clients that fail fast and never resend.
package redisconn

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"strings"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/logging"
	"github.com/redis/go-redis/v9/maintnotifications"

	"github.com/postern-mcp/postern/internal/quickconn"
	"github.com/postern-mcp/postern/internal/secret"
)

// Timeout is how long Redis has for a command before it counts as away.
const Timeout = time.Second

// Deadline returns the context for one command. It is not a request's, since a
// command may serve many requests, and a caller's departure is no outage.
func Deadline() (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.Background(), Timeout)
}

// The values of redis.topology.
const (
	Standalone = "Standalone"
	Sentinel   = "Sentinel"
	Cluster    = "Cluster"
)

// go-redis would print a plain line for every failed dial. Its users here log
// once when Redis goes and once when it returns.
var silenceLibrary = sync.OnceFunc(logging.Disable)

// Open returns a client for url without contacting it. An empty topology is
// Standalone. tlsConfig, which may be nil, applies to a rediss:// URL.
// Errors quote no part of the URL, since a mistyped password can land in any.
func Open(url secret.Value, topology string, tlsConfig *tls.Config) (redis.UniversalClient, error) {
	silenceLibrary()
	// A Secret made with `echo` ends in a newline.
	text := strings.TrimSpace(url.Reveal())
	if tlsConfig != nil && (tlsConfig.RootCAs != nil || len(tlsConfig.Certificates) > 0) && !strings.HasPrefix(text, "rediss://") {
		return nil, errors.New("redis.tls is set, so the Redis URL must start with rediss://")
	}
	switch cmp.Or(topology, Standalone) {
	case Standalone:
		return openStandalone(text, tlsConfig)
	case Sentinel:
		return openSentinel(text, tlsConfig)
	case Cluster:
		return openCluster(text, tlsConfig)
	}
	return nil, fmt.Errorf("the Redis topology %q is not Standalone, Sentinel or Cluster", topology)
}

// Resending a command after a timeout would charge a caller twice.
const neverResend = -1

func openStandalone(url string, tlsConfig *tls.Config) (redis.UniversalClient, error) {
	o, err := redis.ParseURL(url)
	if err != nil {
		return nil, malformed("redis[s]://[USER:PASSWORD@]HOST[:PORT][/DATABASE]")
	}
	o.TLSConfig = mergeTLS(o.TLSConfig, tlsConfig)
	o.MaxRetries, o.DialerRetries, o.DialTimeout, o.ContextTimeoutEnabled = neverResend, 1, Timeout, true
	o.Protocol, o.DisableIdentity = 2, true // RESP3 costs a system call per reply, to look for pushed messages
	o.MaintNotificationsConfig = &maintnotifications.Config{Mode: maintnotifications.ModeDisabled}
	dial := redis.NewDialer(o)
	o.Dialer = func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := dial(ctx, network, address)
		return quickconn.Wrap(conn), err
	}
	return redis.NewClient(o), nil
}

func openSentinel(url string, tlsConfig *tls.Config) (redis.UniversalClient, error) {
	o, err := redis.ParseFailoverURL(url)
	if err != nil || o.MasterName == "" {
		return nil, malformed("redis[s]://SENTINEL:PORT?master_name=NAME[&addr=SENTINEL:PORT][&username=USER][&password=PASSWORD]")
	}
	o.TLSConfig = mergeTLS(o.TLSConfig, tlsConfig)
	o.MaxRetries, o.DialerRetries, o.DialTimeout, o.ContextTimeoutEnabled = neverResend, 1, Timeout, true
	o.Protocol, o.DisableIdentity = 2, true
	return redis.NewFailoverClient(o), nil
}

func openCluster(url string, tlsConfig *tls.Config) (redis.UniversalClient, error) {
	o, err := redis.ParseClusterURL(url)
	if err != nil {
		return nil, malformed("redis[s]://[USER:PASSWORD@]NODE:PORT[?addr=NODE:PORT]")
	}
	o.TLSConfig = mergeTLS(o.TLSConfig, tlsConfig)
	o.MaxRetries, o.DialerRetries, o.DialTimeout, o.ContextTimeoutEnabled = neverResend, 1, Timeout, true
	o.Protocol, o.DisableIdentity = 2, true
	o.MaintNotificationsConfig = &maintnotifications.Config{Mode: maintnotifications.ModeDisabled}
	// A dead master sends no MOVED, so only a reload, by default once a minute, finds its successor.
	o.ClusterStateReloadInterval = 2 * time.Second
	return redis.NewClusterClient(o), nil
}

func malformed(form string) error {
	return errors.New("the Redis URL is not of the form " + form + ", with the password percent-encoded")
}

// mergeTLS returns the spec's settings for the URL's host, or nil if the URL asks for no TLS.
func mergeTLS(fromURL, fromSpec *tls.Config) *tls.Config {
	if fromURL == nil || fromSpec == nil {
		return fromURL
	}
	merged := fromSpec.Clone()
	merged.ServerName = cmp.Or(merged.ServerName, fromURL.ServerName)
	return merged
}
