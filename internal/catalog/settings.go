package catalog

import (
	"cmp"
	"net/netip"
	"net/url"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/postern-mcp/postern/api/v1alpha1"
)

// Settings are a spec's plain values, with their defaults filled in.
type Settings struct {
	Name, Version     string
	Path              string
	KeyPrefix         string
	Revisions         []Revision // oldest first
	MaxBodyBytes      int64
	MaxBatchSize      int
	RequestsPerMinute int
	Burst             int
	MaxInFlight       int
	// Origins may call with credentials. With AnyOrigin all others may, without.
	Origins   map[string]bool
	AnyOrigin bool
	zone      *time.Location
}

// Now is the time in the gateway's zone.
func (s *Settings) Now() time.Time { return time.Now().In(s.zone) }

func (c *compiler) compileSettings(name string, path *field.Path) {
	server, limit := &c.Spec.Server, c.Spec.RateLimit
	c.Settings = Settings{
		Name:              cmp.Or(server.Name, name),
		Version:           cmp.Or(server.Version, "1.0.0"),
		Path:              cmp.Or(server.Path, v1alpha1.DefaultPath),
		KeyPrefix:         cmp.Or(c.Spec.Auth.APIKeys.Prefix, v1alpha1.DefaultKeyPrefix),
		Revisions:         selectRevisions(server.ProtocolVersions),
		MaxBodyBytes:      cmp.Or(server.MaxBodyBytes, 1<<20),
		MaxBatchSize:      20,
		RequestsPerMinute: int(cmp.Or(limit.RequestsPerMinute, 120)),
		Burst:             int(limit.Burst),
		MaxInFlight:       int(cmp.Or(limit.MaxInFlight, 128)),
		Origins:           map[string]bool{},
	}
	if server.MaxBatchSize != nil {
		c.MaxBatchSize = int(*server.MaxBatchSize)
	}
	c.duration(c.Spec.Cache.TTL, 0, path.Child("cache", "ttl"))

	path = path.Child("server")
	var err error
	if c.zone, err = time.LoadLocation(server.TimeZone); err != nil || server.TimeZone == "Local" {
		c.fail(path.Child("timeZone"), "%q is not an IANA time zone, such as Europe/Warsaw", server.TimeZone)
	}
	if HasDotSegment(c.Path) || strings.HasPrefix(c.Path, wellKnown) {
		c.fail(path.Child("path"), "the path may have no . or .. segment, nor start with %s", wellKnown)
	}
	if server.HealthPath != "" {
		c.claimRoute(path.Child("healthPath"), "GET", server.HealthPath, "server.healthPath")
	}
	for i, origin := range server.CORS.AllowedOrigins {
		c.allowOrigin(origin, path.Child("cors", "allowedOrigins").Index(i))
	}
	for i, cidr := range server.TrustedProxies {
		if _, err := netip.ParsePrefix(cidr); err != nil {
			c.fail(path.Child("trustedProxies").Index(i), "%q is not a CIDR, such as 10.0.0.0/8", cidr)
		}
	}
}

// allowOrigin stores an origin the way that browsers send it.
func (c *compiler) allowOrigin(origin string, path *field.Path) {
	if origin == "*" {
		c.AnyOrigin = true
		return
	}
	origin = strings.TrimSuffix(strings.ToLower(origin), "/")
	parsed, err := url.Parse(origin)
	if err != nil || parsed.Host == "" || origin != parsed.Scheme+"://"+parsed.Host || strings.Contains(origin, "*") {
		c.fail(path, `write a scheme and a host, such as https://app.example.com, or "*" alone`)
		return
	}
	defaultPort := map[string]string{"http": ":80", "https": ":443"}[parsed.Scheme]
	c.Origins[strings.TrimSuffix(origin, defaultPort)] = true
}
