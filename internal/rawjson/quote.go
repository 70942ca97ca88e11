package rawjson

import (
	"bytes"
	"encoding/binary"
	"slices"
	"unicode/utf8"
)

var needsEscape = func() (table [256]bool) {
	for c := range table {
		table[c] = c < ' ' || c == '"' || c == '\\'
	}
	return table
}()

// An entry of escapes holds a byte's one or two output bytes in its low half,
// and above them their count, or longEscape for \u00XX.
const longEscape = 1 << 24

var escapes = func() (table [256]uint32) {
	for c := range table {
		table[c] = uint32(c) | 1<<16
		if needsEscape[c] {
			table[c] = longEscape
		}
	}
	for c, letter := range map[byte]uint32{'"': '"', '\\': '\\', '\n': 'n', '\r': 'r', '\t': 't', '\b': 'b', '\f': 'f'} {
		table[c] = '\\' | letter<<8 | 2<<16
	}
	return table
}()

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
	var n, seen uint32
	put := func(c byte) {
		entry := escapes[c]
		binary.LittleEndian.PutUint16(out[uint8(n):], uint16(entry))
		n += entry >> 16
		seen |= entry
	}
	for i := 0; i <= blockSize-4; i += 4 {
		put(in[i])
		put(in[i+1])
		put(in[i+2])
		put(in[i+3])
	}
	return int(n), seen&longEscape == 0
}

func appendEscaped(dst, text []byte) []byte {
	const hex = "0123456789abcdef"
	for _, c := range text {
		switch entry := escapes[c]; {
		case !needsEscape[c]:
			dst = append(dst, c)
		case entry == longEscape:
			dst = append(dst, '\\', 'u', '0', '0', hex[c>>4], hex[c&15])
		default:
			dst = append(dst, byte(entry), byte(entry>>8))
		}
	}
	return dst
}

// AppendString appends text as a JSON string.
func AppendString(dst []byte, text string) []byte { return AppendQuoted(dst, []byte(text)) }

// Quote makes text a JSON string.
func Quote(text string) Value { return AppendString(nil, text) }
