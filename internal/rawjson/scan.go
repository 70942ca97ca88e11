// Package rawjson reads, filters and writes JSON as bytes. It builds no tree,
// so it allocates little and numbers keep every digit.
package rawjson

import (
	"errors"
	"fmt"
)

// maxDepth is the deepest nesting that is read.
const maxDepth = 256

var (
	// ErrSyntax quotes nothing, since the text may be private.
	ErrSyntax = errors.New("not valid JSON")
	// errTooDeep is nesting beyond maxDepth.
	errTooDeep = fmt.Errorf("JSON nested more than %d levels deep", maxDepth)
)

// The skip functions return the index after what they skipped, or one of these.
const (
	badSyntax = -1
	tooDeep   = -2
)

// Check reports whether data is one JSON value within maxDepth.
func Check(data []byte) error {
	return finish(data, skipValue(data, skipSpace(data, 0), 0))
}

// finish turns the end of the outermost value into a verdict on all of data.
func finish(data []byte, end int) error {
	switch {
	case end == tooDeep:
		return errTooDeep
	case end < 0 || skipSpace(data, end) != len(data):
		return ErrSyntax
	}
	return nil
}

// at is data[i], or 0, which is valid nowhere, past the end.
func at(data []byte, i int) byte {
	if uint(i) < uint(len(data)) {
		return data[i]
	}
	return 0
}

func skipSpace(data []byte, i int) int {
	for uint(i) < uint(len(data)) && data[i] <= ' ' && (data[i] == ' ' || data[i] == '\n' || data[i] == '\t' || data[i] == '\r') {
		i++
	}
	return i
}

func skipValue(data []byte, i, depth int) int {
	switch open := at(data, i); open {
	case '"':
		return skipString(data, i)
	case '{', '[':
		if depth >= maxDepth {
			return tooDeep
		}
		i, more := enter(data, i)
		for more {
			if open == '{' {
				if _, i = skipName(data, i); i < 0 {
					return i
				}
			}
			i, more = next(data, skipValue(data, i, depth+1), open)
		}
		return i
	case 't':
		return skipWord(data, i, "true")
	case 'f':
		return skipWord(data, i, "false")
	case 'n':
		return skipWord(data, i, "null")
	}
	return skipNumber(data, i)
}

// closer is the bracket that ends what open begins: in ASCII it is two further on.
func closer(open byte) byte { return open + 2 }

// enter steps over the bracket at i, to the first entry or past an empty container.
func enter(data []byte, i int) (index int, more bool) {
	first := skipSpace(data, i+1)
	if at(data, first) == closer(data[i]) {
		return first + 1, false
	}
	return first, true
}

// next steps from the end of an entry to the next one, or past the container.
func next(data []byte, i int, open byte) (index int, more bool) {
	if i < 0 {
		return i, false
	}
	i = skipSpace(data, i)
	switch at(data, i) {
	case ',':
		return skipSpace(data, i+1), true
	case closer(open):
		return i + 1, false
	}
	return badSyntax, false
}

// skipName steps over `"name":` and returns where the name ends and the value begins.
func skipName(data []byte, i int) (nameEnd, value int) {
	if at(data, i) != '"' {
		return 0, badSyntax
	}
	if nameEnd = skipString(data, i); nameEnd < 0 {
		return 0, badSyntax
	}
	if i = skipSpace(data, nameEnd); at(data, i) != ':' {
		return 0, badSyntax
	}
	return nameEnd, skipSpace(data, i+1)
}

func skipWord(data []byte, i int, word string) int {
	if end := i + len(word); end <= len(data) && string(data[i:end]) == word {
		return end
	}
	return badSyntax
}

func skipNumber(data []byte, i int) int {
	if at(data, i) == '-' {
		i++
	}
	if at(data, i) == '0' {
		i++
	} else {
		i = skipDigits(data, i)
	}
	if at(data, i) == '.' {
		i = skipDigits(data, i+1)
	}
	if at(data, i)|0x20 == 'e' {
		if i++; at(data, i) == '+' || at(data, i) == '-' {
			i++
		}
		i = skipDigits(data, i)
	}
	return i
}

// skipDigits wants at least one.
func skipDigits(data []byte, start int) int {
	i := start
	for isDigit(at(data, i)) {
		i++
	}
	if i == start {
		return badSyntax
	}
	return i
}

func isDigit(c byte) bool { return c-'0' < 10 }
func isHex(c byte) bool   { return isDigit(c) || (c|0x20)-'a' < 6 }
