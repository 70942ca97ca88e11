package cache

import (
	_ "embed"
	"encoding/json"

	"github.com/redis/go-redis/v9"
)

// leaving is the promise of a replica that will write no more.
const leaving = -1

//go:embed lease.lua
var leaseLua string

var leaseScript = redis.NewScript(leaseLua)

// leaseState is the reply of leaseScript. Times are in milliseconds.
type leaseState struct {
	Clock int64
	// Holds is how long everyone's promise still holds.
	Holds         int64
	Epoch, Server string
	Peers         []string
}

func parseLeaseState(reply *redis.Cmd) (state leaseState, err error) {
	text, err := reply.Text()
	if err == nil {
		err = json.Unmarshal([]byte(text), &state)
	}
	return state, err
}
