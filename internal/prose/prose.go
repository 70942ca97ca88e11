// Package prose makes other people's text fit to show in a status, a description or a terminal.
package prose

import (
	"strings"
	"unicode"
)

// Shorten cuts text to at most limit bytes, between characters.
func Shorten(text string, limit int) string {
	const ellipsis = "…"
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit-len(ellipsis)], "") + ellipsis
}

// Printable keeps text from starting a line of its own, or steering a terminal.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		if !unicode.IsPrint(r) {
			return ' '
		}
		return r
	}, text)
}
