// Package buffer pools byte slices by size, so that a request holds a large one
// only while it has something large.
package buffer

import (
	"io"
	"math/bits"
	"sync"
)

// Buffer is a pooled slice. B may be appended to freely; Grow only spares that its allocations.
type Buffer struct{ B []byte }

// Pool n holds buffers with room for at least 1<<n bytes.
const smallest, largest = 11, 25

var pools [largest + 1]sync.Pool

// Get returns an empty buffer with room for at least size bytes.
func Get(size int) *Buffer {
	class := max(smallest, bits.Len(uint(max(size, 1)-1)))
	if class > largest {
		return &Buffer{make([]byte, 0, size)}
	}
	if b, found := pools[class].Get().(*Buffer); found {
		return b
	}
	return &Buffer{make([]byte, 0, 1<<class)}
}

// Grow makes room for n more bytes.
func (b *Buffer) Grow(n int) {
	if n > cap(b.B)-len(b.B) {
		larger := Get(len(b.B) + n)
		b.B, larger.B = append(larger.B, b.B...), b.B
		larger.Release()
	}
}

// Fill reads once into the free room, of which it makes more if there is none.
func (b *Buffer) Fill(from io.Reader) error {
	if len(b.B) == cap(b.B) {
		b.Grow(len(b.B))
	}
	n, err := from.Read(b.B[len(b.B):cap(b.B)])
	b.B = b.B[:len(b.B)+n]
	return err
}

// Release ends the use of the buffer, which may be nil.
func (b *Buffer) Release() {
	if b == nil {
		return
	}
	if class := bits.Len(uint(cap(b.B))) - 1; class >= smallest && class <= largest {
		b.B = b.B[:0]
		pools[class].Put(b)
	}
}
