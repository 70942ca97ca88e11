package rawjson

import (
	"encoding/binary"
	"math/bits"
)

// These work on eight bytes at once, and mark a byte by its high bit.
const (
	eachByte = 0x0101010101010101
	lowBits  = 0x7f * eachByte
	highBits = 0x80 * eachByte
)

func markBelow(word, limit uint64) uint64 {
	return ^(word&lowBits + (0x80-limit)*eachByte | word) & highBits
}

func markEqual(word, c uint64) uint64 { return markBelow(word^c*eachByte, 1) }

// skipString passes over plain bytes and escaped quotes, of which JSON as text
// is full, without a branch for each.
func skipString(data []byte, i int) int {
	for i++; i >= 0; {
		var escaped uint64 // marks the first byte if a backslash came before it
		for ; i+8 <= len(data); i += 8 {
			word := binary.LittleEndian.Uint64(data[i:])
			backslashes := markEqual(word, '\\')
			escaped |= backslashes << 8
			if odd := markEqual(word, '"') ^ escaped | markBelow(word, ' '); odd != 0 {
				bit := bits.TrailingZeros64(odd)
				i, escaped = i+bit/8, escaped>>bit&1
				break
			}
			escaped = backslashes >> 56
		}
		switch c := at(data, i); {
		case escaped != 0:
			i = skipEscape(data, i)
		case c == '"':
			return i + 1
		case c == '\\':
			i = skipEscape(data, i+1)
		case c < ' ':
			return badSyntax
		default:
			i++
		}
	}
	return badSyntax
}

// skipEscape starts after the backslash.
func skipEscape(data []byte, i int) int {
	switch at(data, i) {
	case '"', '\\', '/', 'b', 'f', 'n', 'r', 't':
		return i + 1
	case 'u':
		if isHex(at(data, i+1)) && isHex(at(data, i+2)) && isHex(at(data, i+3)) && isHex(at(data, i+4)) {
			return i + 5
		}
	}
	return badSyntax
}
