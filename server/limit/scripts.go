package limit

import (
	_ "embed"
	"strings"
	"sync"

	"github.com/redis/go-redis/v9"
)

var (
	//go:embed log.lua
	logLua string
	//go:embed charge.lua
	chargeLua string
	//go:embed refund.lua
	refundLua string
	//go:embed restore.lua
	restoreLua string
	//go:embed greet.lua
	greetLua string

	logSource    = splice(logLua, "exports", "")
	chargeSource = sync.OnceValue(func() string {
		return splice(splice(chargeLua, "log", logSource), "meter", meterSource())
	})
	refundSource  = splice(refundLua, "log", logSource)
	restoreScript = redis.NewScript(splice(restoreLua, "log", logSource))
	greetScript   = redis.NewScript(greetLua)
)

// splice puts source in the place of a script's named region. Redis has no
// require, so what a region holds is there for the type checker alone.
func splice(script, region, source string) string {
	before, rest, starts := strings.Cut(script, "--#region "+region+"\n")
	_, after, ends := strings.Cut(rest, "--#endregion")
	if !starts || !ends {
		panic("the script has no region " + region)
	}
	return before + source + after
}
