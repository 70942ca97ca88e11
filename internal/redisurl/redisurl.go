// Package redisurl reads Redis URLs, for the server that connects and for those
// that check a URL before a server sees it.
package redisurl

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"strings"

	"github.com/redis/go-redis/v9"

	"github.com/postern-mcp/postern/internal/secret"
)

// The values of redis.topology.
const (
	Standalone = "Standalone"
	Sentinel   = "Sentinel"
	Cluster    = "Cluster"
)

// Options is what a URL says. Only its topology's field is set.
type Options struct {
	Standalone *redis.Options
	Sentinel   *redis.FailoverOptions
	Cluster    *redis.ClusterOptions
}

// Parse takes an empty topology for Standalone. needsTLS says that a CA or a
// client certificate is set. Errors quote no part of the URL, since a mistyped
// password can land in any.
func Parse(value secret.Value, topology string, needsTLS bool) (Options, error) {
	// A Secret made with `echo` ends in a newline.
	text := strings.TrimSpace(value.Reveal())
	if needsTLS && !strings.HasPrefix(text, "rediss://") {
		return Options{}, errors.New("redis.tls is set, so the Redis URL must start with rediss://")
	}
	var options Options
	var form string
	var err error
	switch cmp.Or(topology, Standalone) {
	case Standalone:
		form = "redis[s]://[USER:PASSWORD@]HOST[:PORT][/DATABASE]"
		options.Standalone, err = redis.ParseURL(text)
	case Sentinel:
		form = "redis[s]://SENTINEL:PORT?master_name=NAME[&addr=SENTINEL:PORT][&username=USER][&password=PASSWORD]"
		options.Sentinel, err = redis.ParseFailoverURL(text)
	case Cluster:
		form = "redis[s]://[USER:PASSWORD@]NODE:PORT[?addr=NODE:PORT]"
		options.Cluster, err = redis.ParseClusterURL(text)
	default:
		return Options{}, fmt.Errorf("the Redis topology %q is not Standalone, Sentinel or Cluster", topology)
	}
	if err != nil || !namesServer(text) || options.Sentinel != nil && !namesOnlyMaster(options.Sentinel) {
		return Options{}, errors.New("the Redis URL is not of the form " + form + ", with the password percent-encoded")
	}
	return options, nil
}

// namesServer is false where go-redis would fall back on localhost.
func namesServer(text string) bool {
	parsed, err := url.Parse(text)
	return err == nil && (parsed.Hostname() != "" || parsed.Scheme == "unix")
}

// namesOnlyMaster is false for routing to replicas, at which go-redis's failover client panics.
func namesOnlyMaster(options *redis.FailoverOptions) bool {
	return options.MasterName != "" && !options.RouteByLatency && !options.RouteRandomly
}
