package search

import (
	"slices"
	"strings"
)

// reading is a term that a word of a query may stand for.
type reading struct {
	term string
	// trust is 1 for the word itself, and less for a guess.
	trust float64
}

const (
	synonymTrust      = 0.7
	abbreviationTrust = 0.8
	// Shorter stems start too many unrelated words.
	shortestAbbreviation = 4
)

// synonyms maps the words that people say to those that APIs use. The lists hold
// only what is true of any API: no domain's words belong here.
type synonyms []struct{ said, meant string }

var (
	acts = synonyms{
		{"create add new make open start post submit register put save store publish set write leave give", "create add"},
		{"list show see view display browse find all what which who", "list"},
		{"get show see view display read fetch retrieve look check what who how", "get"},
		{"update edit change modify rename set close move", "update"},
		{"delete remove erase destroy drop discard clear", "delete remove"},
		{"search find look query", "search"},
		{"stop cancel abort halt", "stop cancel"},
		{"start run trigger launch execute", "start run"},
	}
	people = synonyms{
		{"i me my mine myself", "authenticated current"},
		{"person people someone somebody", "user"},
	}
)

func (s synonyms) of(word string) []reading {
	var readings []reading
	for _, entry := range s {
		if slices.Contains(strings.Fields(entry.said), word) {
			for meant := range strings.FieldsSeq(entry.meant) {
				readings = append(readings, reading{stem(meant), synonymTrust})
			}
		}
	}
	return readings
}

// read returns, for each distinct word of a query, the terms that it may stand for.
func (x *Index) read(query string) [][]reading {
	var all [][]reading
	said, acted := words(query), false
	for i, word := range said {
		if slices.Contains(said[:i], word) {
			continue
		}
		var readings []reading
		// Only the first such word is the act: in "list open orders", nothing is to be opened.
		if !acted {
			readings = acts.of(word)
			acted = len(readings) > 0
		}
		readings = append(readings, people.of(word)...)
		if term := stem(word); term != "" {
			readings = append(append(readings, x.abbreviations(term)...), reading{term, 1})
		}
		if len(readings) > 0 {
			all = append(all, readings)
		}
	}
	return all
}

// abbreviations returns the terms that term is short for, and those that are short for it: config, configuration.
func (x *Index) abbreviations(term string) []reading {
	if len(term) < shortestAbbreviation {
		return nil
	}
	var readings []reading
	for end := shortestAbbreviation; end < len(term); end++ {
		if x.postings[term[:end]] != nil {
			readings = append(readings, reading{term[:end], abbreviationTrust})
		}
	}
	at, _ := slices.BinarySearch(x.terms, term+"\x00")
	for ; at < len(x.terms) && strings.HasPrefix(x.terms[at], term); at++ {
		readings = append(readings, reading{x.terms[at], abbreviationTrust})
	}
	return readings
}
