package cache

import (
	"cmp"
	"errors"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/postern-mcp/postern/internal/secret"
)

const (
	defaultPrefix = "postern:cache:v1:"
	defaultTTL    = 5 * time.Minute
)

// settings are the spec's, overridden by the environment.
type settings struct {
	enabled bool
	prefix  string
	ttl     time.Duration
	// redisURL, if not empty, is from redisVariable and replaces the gateway's Redis.
	redisURL      secret.Value
	redisVariable string
}

func settingError(name, message string) error { return errors.New(name + ": " + message) }

func settingsOf(o Options) (settings, error) {
	s := settings{enabled: true, prefix: cmp.Or(o.Spec.Prefix, defaultPrefix), ttl: defaultTTL}
	if o.Spec.TTL != "" {
		var err error
		if s.ttl, err = time.ParseDuration(string(o.Spec.TTL)); err != nil || s.ttl <= 0 {
			return s, settingError("spec.cache.ttl", "must be a length of time above zero, such as 5m")
		}
	}
	if o.Spec.EnvPrefix != "" {
		if o.Getenv == nil {
			o.Getenv = os.Getenv
		}
		if err := s.override(o.Spec.EnvPrefix, func(name string) string { return strings.TrimSpace(o.Getenv(name)) }); err != nil {
			return s, err
		}
	}
	if strings.ContainsAny(s.prefix, "{}") {
		return s, settingError("the cache's prefix", "must have no braces, which Redis takes for a hash tag")
	}
	return s, nil
}

func (s *settings) override(prefix string, getenv func(string) string) error {
	switch strings.ToLower(getenv(prefix + "ENABLED")) {
	case "", "true", "1", "yes", "on":
	case "false", "0", "no", "off":
		s.enabled = false
	default:
		return settingError(prefix+"ENABLED", "must be true or false")
	}
	s.prefix = cmp.Or(getenv(prefix+"PREFIX"), s.prefix)
	if text := getenv(prefix + "TTL_SECONDS"); text != "" {
		seconds, err := strconv.ParseUint(text, 10, 32)
		if err != nil || seconds == 0 {
			return settingError(prefix+"TTL_SECONDS", "must be a whole number of seconds above zero")
		}
		s.ttl = time.Duration(seconds) * time.Second
	}
	for _, name := range []string{prefix + "REDIS_URL", "REDIS_URL", "CACHE_REDIS_URL"} {
		if url := getenv(name); url != "" {
			s.redisURL, s.redisVariable = secret.New(url), name
			break
		}
	}
	return nil
}
