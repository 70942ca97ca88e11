package upstream

import (
	"context"

	"golang.org/x/sync/semaphore"
)

// Large replies take turns, so that many at once cannot exhaust a server's memory.
const (
	// A reply up to this size needs no turn.
	smallReply = 256 << 10
	// A reply of unknown length first asks for this much, and only then for its whole bound.
	mediumReply = 2 << 20
	budgetBytes = 64 << 20
)

var budget = semaphore.NewWeighted(budgetBytes)

// reserve waits until the reply may grow to size bytes.
func (r *Response) reserve(size int) error {
	want := int64(min(size, budgetBytes))
	if size <= smallReply || want <= r.reserved {
		return nil
	}
	// Waiting while holding a share could leave all waiting for each other.
	r.unreserve()
	if !budget.TryAcquire(want) {
		ctx, cancel := context.WithDeadline(r.link.socket.ctx, r.link.socket.deadline)
		defer cancel()
		if budget.Acquire(ctx, want) != nil {
			return &Error{Kind: Busy, Message: "sent a large reply while too many others were being read; try again in a second", MayHaveRun: true}
		}
	}
	r.reserved = want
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

func (r *Response) unreserve() {
	if r.reserved > 0 {
		budget.Release(r.reserved)
		r.reserved = 0
	}
}
