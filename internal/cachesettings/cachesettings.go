// Package cachesettings joins spec.cache with the variables that override it.
package cachesettings

import (
	"cmp"
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/postern-mcp/postern/api/v1alpha1"
	"github.com/postern-mcp/postern/internal/redisurl"
	"github.com/postern-mcp/postern/internal/secret"
)

const (
	defaultPrefix = "postern:cache:v1:"
	defaultTTL    = 5 * time.Minute
)

// Settings are the spec's, overridden by the environment.
type Settings struct {
	Enabled bool
	Prefix  string
	TTL     time.Duration
	// RedisURL, if not empty, is a standalone Redis that replaces the gateway's.
	RedisURL secret.Value
}

func settingError(name, message string) error { return errors.New(name + ": " + message) }

// Read checks every setting. Its errors quote no value.
func Read(spec v1alpha1.Cache, getenv func(string) string) (Settings, error) {
	s := Settings{Enabled: true, Prefix: cmp.Or(spec.Prefix, defaultPrefix), TTL: defaultTTL}
	if spec.TTL != "" {
		var err error
		if s.TTL, err = time.ParseDuration(string(spec.TTL)); err != nil || s.TTL <= 0 {
			return s, settingError("spec.cache.ttl", "must be a length of time above zero, such as 5m")
		}
	}
	if spec.EnvPrefix != "" {
		if err := s.override(spec.EnvPrefix, func(name string) string { return strings.TrimSpace(getenv(name)) }); err != nil {
			return s, err
		}
	}
	if strings.ContainsAny(s.Prefix, "{}") {
		return s, settingError("the cache's prefix", "must have no braces, which Redis takes for a hash tag")
	}
	return s, nil
}

func (s *Settings) override(prefix string, getenv func(string) string) error {
	switch strings.ToLower(getenv(prefix + "ENABLED")) {
	case "", "true", "1", "yes", "on":
	case "false", "0", "no", "off":
		s.Enabled = false
	default:
		return settingError(prefix+"ENABLED", "must be true or false")
	}
	s.Prefix = cmp.Or(getenv(prefix+"PREFIX"), s.Prefix)
	if text := getenv(prefix + "TTL_SECONDS"); text != "" {
		seconds, err := strconv.ParseUint(text, 10, 32)
		if err != nil || seconds == 0 {
			return settingError(prefix+"TTL_SECONDS", "must be a whole number of seconds above zero")
		}
		s.TTL = time.Duration(seconds) * time.Second
	}
	for _, name := range []string{prefix + "REDIS_URL", "REDIS_URL", "CACHE_REDIS_URL"} {
		if url := getenv(name); url != "" && s.Enabled {
			s.RedisURL = secret.New(url)
			if _, err := redisurl.Parse(s.RedisURL, redisurl.Standalone, false); err != nil {
				return settingError(name, err.Error())
			}
			break
		}
	}
	return nil
}
