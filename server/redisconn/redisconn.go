// Package redisconn makes Redis clients that fail fast and never resend.
package redisconn

import (
	"cmp"
	"context"
	"crypto/tls"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/logging"
	"github.com/redis/go-redis/v9/maintnotifications"

	"github.com/postern-mcp/postern/internal/redisurl"
	"github.com/postern-mcp/postern/internal/secret"
)

// Timeout is how long Redis has for a command before it counts as away.
const Timeout = time.Second

// Deadline returns the context for one command. It is not a request's, since a
// command may serve many requests, and a caller's departure is no outage.
func Deadline() (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.Background(), Timeout)
}

// go-redis would print a plain line for every failed dial. Its users here log
// once when Redis goes and once when it returns.
var silenceLibrary = sync.OnceFunc(logging.Disable)

// Open returns a client for url without contacting it. tlsConfig, which may be
// nil, applies to a rediss:// URL. Its errors are those of redisurl.Parse.
func Open(url secret.Value, topology string, tlsConfig *tls.Config) (redis.UniversalClient, error) {
	silenceLibrary()
	options, err := redisurl.Parse(url, topology, tlsConfig != nil && (tlsConfig.RootCAs != nil || len(tlsConfig.Certificates) > 0))
	switch {
	case err != nil:
		return nil, err
	case options.Sentinel != nil:
		return openSentinel(options.Sentinel, tlsConfig), nil
	case options.Cluster != nil:
		return openCluster(options.Cluster, tlsConfig), nil
	default:
		return openStandalone(options.Standalone, tlsConfig), nil
	}
}

// Resending a command after a timeout would charge a caller twice.
const neverResend = -1

func openStandalone(o *redis.Options, tlsConfig *tls.Config) redis.UniversalClient {
	o.TLSConfig = mergeTLS(o.TLSConfig, tlsConfig)
	o.MaxRetries, o.DialerRetries, o.DialTimeout, o.ContextTimeoutEnabled = neverResend, 1, Timeout, true
	o.Protocol, o.DisableIdentity = 2, true // RESP3 costs a system call per reply, to look for pushed messages
	o.MaintNotificationsConfig = &maintnotifications.Config{Mode: maintnotifications.ModeDisabled}
	o.Dialer = quickly(redis.NewDialer(o))
	return redis.NewClient(o)
}

func openSentinel(o *redis.FailoverOptions, tlsConfig *tls.Config) redis.UniversalClient {
	o.TLSConfig = mergeTLS(o.TLSConfig, tlsConfig)
	o.MaxRetries, o.DialerRetries, o.DialTimeout, o.ContextTimeoutEnabled = neverResend, 1, Timeout, true
	o.Protocol, o.DisableIdentity = 2, true
	return redis.NewFailoverClient(o)
}

func openCluster(o *redis.ClusterOptions, tlsConfig *tls.Config) redis.UniversalClient {
	o.TLSConfig = mergeTLS(o.TLSConfig, tlsConfig)
	o.MaxRetries, o.DialerRetries, o.DialTimeout, o.ContextTimeoutEnabled = neverResend, 1, Timeout, true
	o.Protocol, o.DisableIdentity = 2, true
	o.MaintNotificationsConfig = &maintnotifications.Config{Mode: maintnotifications.ModeDisabled}
	// A dead master sends no MOVED, so only a reload, by default once a minute, finds its successor.
	o.ClusterStateReloadInterval = 2 * time.Second
	return redis.NewClusterClient(o)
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
