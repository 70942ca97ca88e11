package rawjson

import (
	"bytes"
	"encoding/binary"
	"slices"
	"unicode/utf8"
)

// escapes holds each byte's one or two output bytes and their count. For a byte
// that needs \u00XX the count is longEscape, which no block reaches otherwise.
var escapes = func() (table struct {
	pairs  [256]uint16
	counts [256]uint32
}) {
	for c := range 256 {
		table.pairs[c], table.counts[c] = uint16(c), 1
		if c < ' ' {
			table.counts[c] = longEscape
		}
	}
	for c, letter := range map[byte]uint16{'"': '"', '\\': '\\', '\n': 'n', '\r': 'r', '\t': 't', '\b': 'b', '\f': 'f'} {
		table.pairs[c], table.counts[c] = '\\'|letter<<8, 2
	}
	return table
}()

const longEscape = 256

// A block escapes to less than 256 bytes, so a uint8 indexes the output with no bounds check.
const (
	blockSize = 120
	blockRoom = 257
)

// QuotedSize is about how long JSON is once it is quoted.
func QuotedSize(text []byte) int { return len(text) + len(text)/4 + 2 }

// AppendQuoted appends text as a JSON string. Bad UTF-8 becomes U+FFFD.
//
// Large replies spend most of their time here. JSON as text has a quote every
// few bytes, so the loop has no branch on the data.
func AppendQuoted(dst, text []byte) []byte {
	if !utf8.Valid(text) {
		text = bytes.ToValidUTF8(text, []byte("\uFFFD"))
	}
	dst = append(slices.Grow(dst, QuotedSize(text)), '"')
	for len(text) >= blockSize {
		dst = slices.Grow(dst, blockRoom)
		if n, ok := escapeBlock((*[blockRoom]byte)(dst[len(dst):cap(dst)]), (*[blockSize]byte)(text)); ok {
			dst = dst[:len(dst)+n]
		} else {
			dst = appendEscaped(dst, text[:blockSize])
		}
		text = text[blockSize:]
	}
	return append(appendEscaped(dst, text), '"')
}

// escapeBlock gives up on a block that needs a long escape.
func escapeBlock(out *[blockRoom]byte, in *[blockSize]byte) (int, bool) {
	var n uint32
	table := &escapes
	put := func(c byte) {
		binary.LittleEndian.PutUint16(out[uint8(n):], table.pairs[c])
		n += table.counts[c]
	}
	for i := 0; i <= blockSize-8; i += 8 {
		put(in[i])
		put(in[i+1])
		put(in[i+2])
		put(in[i+3])
		put(in[i+4])
		put(in[i+5])
		put(in[i+6])
		put(in[i+7])
	}
	return int(n), n < longEscape
}

func appendEscaped(dst, text []byte) []byte {
	const hex = "0123456789abcdef"
	for _, c := range text {
		switch escapes.counts[c] {
		case 1:
			dst = append(dst, c)
		case longEscape:
			dst = append(dst, '\\', 'u', '0', '0', hex[c>>4], hex[c&15])
		default:
			dst = binary.LittleEndian.AppendUint16(dst, escapes.pairs[c])
		}
	}
	return dst
}

// AppendString appends text as a JSON string.
func AppendString(dst []byte, text string) []byte { return AppendQuoted(dst, []byte(text)) }

// Quote makes text a JSON string.
func Quote(text string) Value { return AppendString(nil, text) }
