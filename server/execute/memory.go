package execute

import (
	"bytes"
	"context"
	"encoding/json"
	"slices"
	"sync"
	"time"

	"github.com/postern-mcp/postern/server/upstream"
)

// Decoded JSON takes many times its bytes, so calls that decode much take turns.
// The one that began first always goes on, so they cannot all wait for each other.
const (
	// A call whose trees stay below this needs no turn.
	smallTrees = 640 << 10
	// mostForOne bounds any call, and mostForOthers all but the first together. One account gets half of that.
	mostForOne, mostForOthers = 256 << 20, 96 << 20
	// mostWaiting bounds the text that waits to be decoded.
	mostWaiting = 64 << 20
	longestWait = 30 * time.Second
)

var trees struct {
	sync.Mutex
	// holders are in the order in which they first needed a turn.
	holders []*run
	waiting int
	// freed, if set, is closed when there may be room.
	freed chan struct{}
}

// The sizes in a tree.
const slot, smallestMap, mapEntry = 16, 336, 48

// foresee estimates the memory that decoding text will take.
func foresee(text []byte) int {
	return 4*len(text) + smallestMap*bytes.Count(text, []byte("{")) + mapEntry*bytes.Count(text, []byte(","))
}

// makeRoom waits until text may be decoded, and counts its tree until keepOnly or
// the end of the run. from is the reply that text came in, if any.
func (r *run) makeRoom(ctx context.Context, text []byte, from *upstream.Response) (counted int, err *Error) {
	counted = foresee(text)
	if r.treeBytes.Add(int64(counted)) <= smallTrees {
		return counted, nil
	}
	r.treeBytes.Add(int64(-counted))

	var overdue <-chan time.Time
	trees.Lock()
	defer trees.Unlock()
	if !r.holds.Swap(true) {
		trees.holders = append(trees.holders, r)
	}
	// A write has run by now, so it is seen through.
	for !isWrite(ctx) && !r.fits(counted) {
		if trees.waiting+len(text) > mostWaiting {
			return 0, errCrowded()
		}
		if overdue == nil {
			overdue = time.After(longestWait)
		}
		if !awaitRoom(ctx, len(text), from, overdue) {
			return 0, errCrowded()
		}
	}
	if r.treeBytes.Add(int64(counted)) > mostForOne {
		return counted, failedf("the JSON would take more than %d MiB once decoded; ask for less, or keep less with paginate.items", mostForOne>>20)
	}
	return counted, nil
}

func errCrowded() *Error {
	return &Error{Kind: Busy, Message: "too many large results are being computed; try again in a second"}
}

// awaitRoom lets go of the lock meanwhile.
func awaitRoom(ctx context.Context, text int, from *upstream.Response, overdue <-chan time.Time) bool {
	if trees.freed == nil {
		trees.freed = make(chan struct{})
	}
	freed := trees.freed
	trees.waiting += text
	trees.Unlock()
	defer func() {
		trees.Lock()
		trees.waiting -= text
	}()
	// The calls that are waited for may need this reply's turn among large ones.
	if from != nil {
		from.YieldTurn()
	}
	select {
	case <-freed:
		return true
	case <-ctx.Done():
	case <-overdue:
	}
	return false
}

// fits needs the lock.
func (r *run) fits(more int) bool {
	all, ofAccount := more, more
	for _, other := range trees.holders[1:] {
		held := int(other.treeBytes.Load())
		if all += held; other.call.Caller.Account == r.call.Caller.Account {
			ofAccount += held
		}
	}
	return trees.holders[0] == r || all <= mostForOthers && ofAccount <= mostForOthers/2
}

// keepOnly replaces a counted tree by the part of it that is kept.
func (r *run) keepOnly(counted int, kept any) {
	if r.treeBytes.Add(int64(weigh(kept) - counted)); !r.holds.Load() {
		return
	}
	trees.Lock()
	defer trees.Unlock()
	announceRoom()
}

// end gives back the run's turn. Its steps have all returned.
func (r *run) end() {
	if !r.holds.Load() {
		return
	}
	trees.Lock()
	defer trees.Unlock()
	trees.holders = slices.DeleteFunc(trees.holders, func(other *run) bool { return other == r })
	announceRoom()
}

func announceRoom() {
	if trees.freed != nil {
		close(trees.freed)
		trees.freed = nil
	}
}

// weigh estimates the memory of a tree.
func weigh(tree any) (size int) {
	switch tree := tree.(type) {
	case string:
		size = slot + len(tree)
	case json.Number:
		size = slot + len(tree)
	case []any:
		for _, item := range tree {
			size += slot + weigh(item)
		}
	case map[string]any:
		size = max(smallestMap, len(tree)*mapEntry)
		for _, member := range tree {
			size += weigh(member)
		}
	}
	return size
}
