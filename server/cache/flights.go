package cache

import (
	"context"
	"sync"
)

// flights lets callers who want the same thing at once share one computation.
// Unlike singleflight, it does not pass one caller's departure on to the others.
type flights struct {
	mu   sync.Mutex
	open map[string]*flight
}

type flight struct {
	done chan struct{}
	// landed is false if its caller left or panicked, and another must take over.
	landed bool
	value  []byte
	err    error
}

func (f *flights) do(ctx context.Context, name string, compute func() ([]byte, error)) ([]byte, error) {
	for {
		current, first := f.join(name)
		if first {
			defer f.finish(name, current)
			current.value, current.err = compute()
			current.landed = current.err == nil || ctx.Err() == nil
			return current.value, current.err
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-current.done:
			if current.landed {
				return current.value, current.err
			}
		}
	}
}

func (f *flights) join(name string) (current *flight, first bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if current = f.open[name]; current != nil {
		return current, false
	}
	if f.open == nil {
		f.open = map[string]*flight{}
	}
	current = &flight{done: make(chan struct{})}
	f.open[name] = current
	return current, true
}

func (f *flights) finish(name string, current *flight) {
	f.mu.Lock()
	defer f.mu.Unlock()
	delete(f.open, name)
	close(current.done)
}
