package main

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"net/http"
	"strings"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/go-redis/redis_rate/v10"
	"github.com/redis/go-redis/v9"

	"github.com/postern-mcp/postern/test/bench/internal/job"
)

// identify names a token's holder, or gives "".
type identify func(ctx context.Context, token string) string

type roleKey struct{}

// mayUse reports whether the caller in ctx may use a tool that takes this role.
func mayUse(ctx context.Context, role string) bool { return role == "" || ctx.Value(roleKey{}) == role }

func guard(setup job.Setup, next http.Handler) (http.Handler, error) {
	holderOf := byKey(setup)
	if setup.JWT {
		var err error
		if holderOf, err = byJWT(setup); err != nil {
			return nil, err
		}
	}
	limiter := redis_rate.NewLimiter(redis.NewClient(&redis.Options{Addr: setup.Redis, PoolSize: 64}))
	limit := redis_rate.PerMinute(setup.Limit)

	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		holder := holderOf(r.Context(), strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "))
		if holder == "" {
			http.Error(w, "unknown key", http.StatusUnauthorized)
			return
		}
		switch result, err := limiter.Allow(r.Context(), holder, limit); {
		case err != nil:
			http.Error(w, "the limiter failed", http.StatusServiceUnavailable)
		case result.Allowed == 0:
			http.Error(w, "too many requests", http.StatusTooManyRequests)
		case setup.Roles:
			next.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), roleKey{}, job.CallerRole)))
		default:
			next.ServeHTTP(w, r)
		}
	}), nil
}

func byKey(setup job.Setup) identify {
	holders := map[[sha256.Size]byte]string{}
	for _, hash := range setup.KeyHashes {
		digest, _ := hex.DecodeString(hash)
		holders[[sha256.Size]byte(digest)] = hash[:16]
	}
	return func(_ context.Context, token string) string { return holders[sha256.Sum256([]byte(token))] }
}

func byJWT(setup job.Setup) (identify, error) {
	provider, err := oidc.NewProvider(context.Background(), setup.Issuer)
	if err != nil {
		return nil, err
	}
	verifier := provider.Verifier(&oidc.Config{ClientID: job.Audience})
	return func(ctx context.Context, token string) string {
		verified, err := verifier.Verify(ctx, token)
		if err != nil {
			return ""
		}
		return verified.Subject
	}, nil
}
