package cache

import (
	"bytes"
	"hash/crc32"
	"math"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

const (
	maxMemoryBytes = 12 << 20
	// entryOverhead is about what an entry takes beyond its name and value.
	entryOverhead = 200
)

// generations belong to the process, since a write may begin under one config
// and end under the next. Accounts that share one only end each other's entries.
var generations [4096]atomic.Uint64

func generationOf(account string) *atomic.Uint64 {
	return &generations[crc32.ChecksumIEEE([]byte(account))%uint32(len(generations))]
}

// memory is the store of a server without Redis. It drops the least recently used.
type memory struct {
	mu      sync.Mutex
	entries *simplelru.LRU[string, memoryEntry]
	bytes   int
}

type memoryEntry struct {
	stamp   string
	value   []byte
	expires time.Time
}

func (e memoryEntry) size(name string) int { return len(name) + len(e.value) + entryOverhead }

func newMemory() *memory {
	m := &memory{}
	// The only error is for a size below one.
	m.entries, _ = simplelru.NewLRU(math.MaxInt, func(name string, e memoryEntry) { m.bytes -= e.size(name) })
	return m
}

func memoryStamp(account string) string { return strconv.FormatUint(generationOf(account).Load(), 10) }

func (m *memory) find(account, name string) (string, []byte, bool) {
	stamp := memoryStamp(account)
	m.mu.Lock()
	defer m.mu.Unlock()
	e, ok := m.entries.Get(name)
	return stamp, e.value, ok && e.stamp == stamp && time.Now().Before(e.expires)
}

func (m *memory) keep(account, name, stamp string, value []byte, ttl time.Duration) {
	if stamp != memoryStamp(account) {
		return
	}
	// The copy sheds spare capacity, which the bound would not count.
	e := memoryEntry{stamp, bytes.Clone(value), time.Now().Add(ttl)}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.entries.Remove(name)
	m.entries.Add(name, e)
	for m.bytes += e.size(name); m.bytes > maxMemoryBytes; {
		m.entries.RemoveOldest()
	}
}

func (*memory) beginWrite(account string) func() {
	generation := generationOf(account)
	generation.Add(1)
	return func() { generation.Add(1) }
}

func (*memory) setReadyReplicas(int) {}

func (*memory) close() {}
