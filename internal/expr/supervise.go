package expr

import (
	"context"
	"fmt"
	"runtime/metrics"
	"time"
)

const (
	maxRunTime = 10 * time.Second
	// jq cannot be given a memory limit, so a program that runs for long is
	// stopped when the process's live heap has grown by this much meanwhile.
	maxHeapGrowth = 192 << 20
	checkInterval = 50 * time.Millisecond
)

var (
	errTooLong   = fmt.Errorf("it ran for more than %s", maxRunTime)
	errTooHungry = fmt.Errorf("it took more than %d MiB of memory", maxHeapGrowth>>20)
)

// supervise returns a context that ends when a program runs away. Nearly all
// finish within the first interval, and cost one timer.
func supervise(parent context.Context) (context.Context, func()) {
	ctx, cancel := context.WithCancelCause(parent)
	watcher := time.AfterFunc(checkInterval, func() {
		ceiling, deadline, tick := liveHeap()+maxHeapGrowth, time.After(maxRunTime), time.Tick(checkInterval)
		for {
			select {
			case <-ctx.Done():
				return
			case <-deadline:
				cancel(errTooLong)
			case <-tick:
				if liveHeap() > ceiling {
					cancel(errTooHungry)
				}
			}
		}
	})
	return ctx, func() {
		watcher.Stop()
		cancel(nil)
	}
}

func liveHeap() uint64 {
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}
