package upstream

import (
	"context"
	"sync"

	"golang.org/x/sync/semaphore"
)

// Large replies take turns, so that many at once cannot exhaust a server's memory.
const (
	// A reply up to this size needs no turn.
	smallReply = 256 << 10
	// A reply of unknown length first asks for this much, and only then for its whole bound.
	mediumReply = 2 << 20
	budgetBytes = 64 << 20
	// A reply is held until its caller has read it, so no account may hold all.
	shareBytes = budgetBytes / 2
)

var budget = semaphore.NewWeighted(budgetBytes)

// share is one account's part of the budget. It exists while some reply holds or awaits it.
type share struct {
	*semaphore.Weighted
	replies int
}

var (
	sharesMu sync.Mutex
	shares   = map[string]*share{}
)

// reservation is what one reply holds of the budget.
type reservation struct {
	account string
	share   *share
	bytes   int64
}

func (v *reservation) take(ctx context.Context, bytes int64) error {
	sharesMu.Lock()
	if v.share = shares[v.account]; v.share == nil {
		v.share = &share{Weighted: semaphore.NewWeighted(shareBytes)}
		shares[v.account] = v.share
	}
	v.share.replies++
	sharesMu.Unlock()

	if err := v.share.Acquire(ctx, min(bytes, shareBytes)); err != nil {
		return err
	}
	if err := budget.Acquire(ctx, bytes); err != nil {
		v.share.Release(min(bytes, shareBytes))
		return err
	}
	v.bytes = bytes
	return nil
}

// shrink gives back what is held beyond bytes.
func (v *reservation) shrink(bytes int64) {
	if bytes < v.bytes {
		budget.Release(v.bytes - bytes)
		v.share.Release(min(v.bytes, shareBytes) - min(bytes, shareBytes))
		v.bytes = bytes
	}
}

func (v *reservation) release() {
	if v.share == nil {
		return
	}
	v.shrink(0)
	sharesMu.Lock()
	defer sharesMu.Unlock()
	if v.share.replies--; v.share.replies == 0 {
		delete(shares, v.account)
	}
	v.share = nil
}

// reserve waits until the reply may grow to size bytes.
func (r *Response) reserve(size int) error {
	want := int64(min(size, budgetBytes))
	if size <= smallReply || want <= r.reserved.bytes {
		return nil
	}
	// Waiting while holding a part could leave all waiting for each other.
	r.reserved.release()
	ctx, cancel := context.WithDeadline(r.link.socket.ctx, r.link.socket.deadline)
	defer cancel()
	if r.reserved.take(ctx, want) != nil {
		return &Error{Kind: Busy, Message: "sent a large reply while too many others were being read; try again in a second", MayHaveRun: true}
	}
	return nil
}

// reserveFor is reserve for a reply of unknown length, of which size bytes have come.
func (r *Response) reserveFor(size, most int) error {
	switch {
	case size <= smallReply:
		return nil
	case size <= mediumReply:
		return r.reserve(min(mediumReply, most))
	}
	return r.reserve(most)
}
