package cache

import (
	"runtime"
	"sync"

	"github.com/redis/go-redis/v9"

	"github.com/postern-mcp/postern/server/redisconn"
)

// reader keeps one MGET in flight, and gathers the reads that arrive meanwhile
// into the next, so that under load a hit costs a fraction of a round trip. No
// read joins a command that has been sent, which could be older than a write.
type reader struct {
	client redis.UniversalClient

	mu      sync.Mutex
	next    *batch
	sending bool
}

type batch struct {
	keys  []string
	index map[string]int
	done  chan struct{}

	values [][]byte
	err    error
}

func (b *batch) add(key string) int {
	i, ok := b.index[key]
	if !ok {
		i = len(b.keys)
		b.index[key], b.keys = i, append(b.keys, key)
	}
	return i
}

// read returns the values of two keys at one moment. A missing one is empty.
func (r *reader) read(firstKey, secondKey string) (first, second []byte, err error) {
	r.mu.Lock()
	if r.next == nil {
		r.next = &batch{index: map[string]int{}, done: make(chan struct{})}
	}
	b := r.next
	i, j := b.add(firstKey), b.add(secondKey)
	if !r.sending {
		r.sending = true
		go r.send()
	}
	r.mu.Unlock()

	<-b.done
	if b.err != nil {
		return nil, nil, b.err
	}
	return b.values[i], b.values[j], nil
}

// send sends batches until there is none. After a failure those who wait are
// told at once, rather than after a second timeout.
func (r *reader) send() {
	var err error
	for {
		// Let requests that are ready to run join first.
		runtime.Gosched()
		r.mu.Lock()
		b := r.next
		r.next, r.sending = nil, b != nil
		r.mu.Unlock()
		if b == nil {
			return
		}
		if err == nil {
			b.values, err = r.get(b.keys)
		}
		b.err = err
		close(b.done)
	}
}

func (r *reader) get(keys []string) ([][]byte, error) {
	ctx, cancel := redisconn.Deadline()
	defer cancel()
	replies, err := r.client.MGet(ctx, keys...).Result()
	values := make([][]byte, len(keys))
	for i, reply := range replies {
		text, _ := reply.(string)
		values[i] = []byte(text)
	}
	return values, err
}
