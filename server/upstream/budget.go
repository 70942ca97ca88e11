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

// budget is the memory for one kind of reply.
type budget struct {
	*semaphore.Weighted
	mu     sync.Mutex
	shares map[string]*share
}

func newBudget() *budget {
	return &budget{Weighted: semaphore.NewWeighted(budgetBytes), shares: map[string]*share{}}
}

// A reply of unknown length keeps its place in growing while it waits for one in
// sized. No reply waits the other way round, so they cannot all wait for each other.
var growing, sized = newBudget(), newBudget()

// share is one account's part of the budget. It exists while some reply holds or awaits it.
type share struct {
	*semaphore.Weighted
	replies int
}

// reservation is what one reply holds of a budget. The zero one holds nothing.
type reservation struct {
	budget  *budget
	account string
	share   *share
	bytes   int64
}

func (b *budget) take(ctx context.Context, account string, bytes int64) (reservation, error) {
	b.mu.Lock()
	v := reservation{budget: b, account: account, share: b.shares[account]}
	if v.share == nil {
		v.share = &share{Weighted: semaphore.NewWeighted(shareBytes)}
		b.shares[account] = v.share
	}
	v.share.replies++
	b.mu.Unlock()

	err := v.share.Acquire(ctx, min(bytes, shareBytes))
	if err == nil {
		if err = b.Acquire(ctx, bytes); err != nil {
			v.share.Release(min(bytes, shareBytes))
		}
	}
	if err != nil {
		v.release()
		return v, err
	}
	v.bytes = bytes
	return v, nil
}

// shrink gives back what is held beyond bytes.
func (v *reservation) shrink(bytes int64) {
	if bytes < v.bytes {
		v.budget.Release(v.bytes - bytes)
		v.share.Release(min(v.bytes, shareBytes) - min(bytes, shareBytes))
		v.bytes = bytes
	}
}

func (v *reservation) release() {
	b := v.budget
	if b == nil {
		return
	}
	v.shrink(0)
	b.mu.Lock()
	defer b.mu.Unlock()
	if v.share.replies--; v.share.replies == 0 {
		delete(b.shares, v.account)
	}
	*v = reservation{}
}

// reserve waits until the reply may grow to size bytes.
func (r *Response) reserve(from *budget, size int) error {
	want := int64(min(size, budgetBytes))
	if size <= smallReply || want <= r.reserved.bytes {
		return nil
	}
	// A compressed reply outgrows the length that it announced.
	if r.reserved.budget == sized {
		r.reserved.release()
	}
	ctx, cancel := context.WithDeadline(r.link.socket.ctx, r.link.socket.deadline)
	defer cancel()
	taken, err := from.take(ctx, r.account, want)
	if r.reserved.release(); err != nil {
		return &Error{Kind: Busy, Message: "sent a large reply while too many others were being read; try again in a second", MayHaveRun: true}
	}
	r.reserved = taken
	return nil
}

// reserveFor is reserve for a reply of unknown length, of which size bytes have come.
func (r *Response) reserveFor(size, most int) error {
	switch {
	case size <= smallReply:
		return nil
	case size < mediumReply:
		return r.reserve(growing, min(mediumReply, most))
	}
	return r.reserve(sized, most)
}
