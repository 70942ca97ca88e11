package search

import (
	"slices"
	"strings"
	"unicode"

	"github.com/kljensen/snowball/english"
)

// words splits text into lower-case words, at the humps of camelCase too. A word
// with humps is also kept whole, since people type "javascript" for JavaScript.
func words(text string) []string {
	var all []string
	for run := range strings.FieldsFuncSeq(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsNumber(r) }) {
		lower := strings.ToLower(run)
		if lower == run && !strings.ContainsFunc(run, isIdeograph) {
			all = append(all, run)
			continue
		}
		letters, start := []rune(run), 0
		for i := 1; i < len(letters); i++ {
			if startsWord(letters, i) {
				all, start = append(all, strings.ToLower(string(letters[start:i]))), i
			}
		}
		all = append(all, strings.ToLower(string(letters[start:])))
		if start > 0 {
			all = append(all, lower)
		}
	}
	return all
}

func startsWord(letters []rune, i int) bool {
	previous, rest := letters[i-1], letters[i+1:]
	// The K of APIKey starts a word, and the L of URLs does not.
	afterAcronym := len(rest) > 1 && unicode.IsLower(rest[0]) && unicode.IsLower(rest[1])
	return unicode.IsUpper(letters[i]) && (!unicode.IsUpper(previous) || afterAcronym) || isIdeograph(letters[i]) || isIdeograph(previous)
}

// isIdeograph reports whether r is of a script that has no spaces, where each character counts as a word.
func isIdeograph(r rune) bool {
	return r > unicode.MaxLatin1 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana)
}

// withoutLinks drops URLs, whose words are about another page.
func withoutLinks(text string) string {
	var kept strings.Builder
	for {
		before, link, found := strings.Cut(text, "://")
		kept.WriteString(strings.TrimRightFunc(before, func(r rune) bool { return found && unicode.IsLetter(r) }))
		end := strings.IndexAny(link, " \n)")
		if end < 0 {
			return kept.String()
		}
		text = link[end:]
	}
}

// stemmer remembers stems, since a catalogue repeats a few thousand words many times.
type stemmer map[string]string

// terms returns the stems of the words in text that carry meaning.
func (s stemmer) terms(text string) []string {
	terms := words(text)
	for i, word := range terms {
		term, known := s[word]
		if !known {
			term = stem(word)
			s[word] = term
		}
		terms[i] = term
	}
	return slices.DeleteFunc(terms, func(term string) bool { return term == "" })
}

// stem returns "" for a word such as "the".
func stem(word string) string {
	if english.IsStopWord(word) {
		return ""
	}
	return english.Stem(word, true)
}
