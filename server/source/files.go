package source

import (
	"cmp"
	"context"
	"log/slog"
	"time"

	"github.com/postern-mcp/postern/internal/manifest"
	"github.com/postern-mcp/postern/internal/secret"
)

// pollInterval is how often files are looked at. Unlike notifications, looking
// works through swapped links, renaming editors and network mounts alike.
const pollInterval = 200 * time.Millisecond

// Files serves manifests from files and folders, and follows their changes.
type Files struct {
	Paths []string
	// Gateway picks one of several, as NAME or NAMESPACE/NAME.
	Gateway string
	// Upstreams replaces the URLs of upstreams, by name.
	Upstreams map[string]string
	// RedisURL replaces the gateway's redis.
	RedisURL secret.Value
	// MaxKeys is the number of slots of an account. Default: keys.DefaultLimit.
	MaxKeys int
	// Logger hears of warnings, and of faults after the start. Default: slog's.
	Logger *slog.Logger
}

// Run implements Source. At the start any fault is an error. Later, what has a
// fault stays as it was and the rest is applied, so that a slip in a tool
// cannot hold up a revocation.
func (f Files) Run(ctx context.Context, sink Sink) error {
	logger := cmp.Or(f.Logger, slog.Default())
	loader, local := manifest.NewLoader(f.Paths...), newLocal(f, sink)
	loaded := loader.Scan()
	set, problems := loader.Load()
	if err := problems.Err(); err != nil {
		return err
	}
	problems = local.deliver(set, problems, time.Now())
	if err := problems.Err(); err != nil {
		return err
	}
	report(logger, problems)
	sink.SetSynced()

	poll := time.NewTicker(pollInterval)
	defer poll.Stop()
	var staleSince time.Time
	for seen := loaded; ; {
		select {
		case <-ctx.Done():
			return nil
		case <-poll.C:
		}
		before, now := seen, time.Now()
		seen = loader.Scan()
		// A file that has only just changed may be half written.
		if !seen.Equal(before) || seen.Equal(loaded) && !local.slotFreed(now) {
			continue
		}
		loaded = seen
		set, problems = loader.Load()
		problems = local.deliver(set, problems, now)
		report(logger, problems)
		if faults := len(problems.Faults()); faults > 0 {
			staleSince = cmp.Or(staleSince, now)
			logger.Error("the files have faults; what they concern stays as it was", "faults", faults)
		} else {
			staleSince = time.Time{}
			logger.Info("reloaded the files")
		}
		sink.SetStaleSince(staleSince)
	}
}

func report(logger *slog.Logger, problems manifest.Problems) {
	for _, problem := range problems {
		level := slog.LevelError
		if problem.Warning {
			level, problem.Warning = slog.LevelWarn, false
		}
		logger.Log(context.Background(), level, "problem in the files", "problem", problem.String())
	}
}
