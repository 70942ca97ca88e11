package server

import (
	"hash/maphash"
	"sync"
)

// inFlight counts each caller's open requests. It holds only callers who have some.
type inFlight [64]inFlightShard

type inFlightShard struct {
	mu   sync.Mutex
	open map[string]int
}

var inFlightSeed = maphash.MakeSeed()

func (f *inFlight) lock(caller string) *inFlightShard {
	shard := &f[maphash.String(inFlightSeed, caller)%uint64(len(f))]
	shard.mu.Lock()
	return shard
}

func (f *inFlight) enter(caller string, most int) bool {
	shard := f.lock(caller)
	defer shard.mu.Unlock()
	if shard.open[caller] >= most {
		return false
	}
	if shard.open == nil {
		shard.open = map[string]int{}
	}
	shard.open[caller]++
	return true
}

func (f *inFlight) leave(caller string) {
	shard := f.lock(caller)
	defer shard.mu.Unlock()
	if shard.open[caller]--; shard.open[caller] == 0 {
		delete(shard.open, caller)
	}
}
