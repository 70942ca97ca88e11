package limit

import (
	"context"
	"errors"

	"github.com/go-redis/redis_rate/v10"
	"github.com/redis/go-redis/v9"
)

// meterSource returns redis_rate's script, which meters bursts. Alone it would
// admit up to twice the limit in a window, so it runs inside chargeSource,
// behind the log. The library hands its script only to a Redis client, hence
// the stand-in.
func meterSource() string {
	var client scriptCatcher
	_, _ = redis_rate.NewLimiter(&client).Allow(context.Background(), "", redis_rate.Limit{}) // always errCaught
	return client.source
}

var errCaught = errors.New("the script was not run")

// scriptCatcher claims to know no script, and keeps the one it is then sent.
type scriptCatcher struct {
	redis.Cmdable
	source string
}

func (*scriptCatcher) EvalSha(context.Context, string, []string, ...any) *redis.Cmd {
	return redis.NewCmdResult(nil, redis.ErrNoScript)
}

func (c *scriptCatcher) Eval(_ context.Context, source string, _ []string, _ ...any) *redis.Cmd {
	c.source = source
	return redis.NewCmdResult(nil, errCaught)
}
