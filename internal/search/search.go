// Package search ranks tools for a task that is put in plain words. It is BM25 over
// weighted fields, with English stemming, and knows the vocabulary of no one API.
package search

import (
	"cmp"
	"math"
	"slices"
	"strings"
)

// Document is one tool. Only Name is needed.
type Document struct {
	Name, Title, Description string
	// Path is that of the tool's request, such as /things/{id}/parts.
	Path string
	// Arguments are the names of the tool's arguments.
	Arguments []string
}

// The fields of a document. A word in its heading (name and title) says what a tool is for, while
// one in the rest may only be mentioned.
const (
	fieldName = iota
	fieldTitle
	fieldPath
	fieldDescription
	fieldArguments
	fieldCount
)

var fieldWeights = [fieldCount]float64{fieldName: 2, fieldTitle: 3, fieldPath: 0.5, fieldDescription: 1, fieldArguments: 0.5}

const (
	// BM25's usual constants: how soon repeats stop counting, and how much a long field is marked down.
	saturation    = 1.2
	lengthPenalty = 0.75
	// focus is how much a tool gains when the query accounts for all of its title.
	// Of "List users" and "List blocked users", it puts the first first for "list users".
	focus = 1.0
	// mention is what a term outside a document's heading is worth, beside one within it.
	mention = 0.4
)

// posting is one term in one document.
type posting struct {
	doc int32
	// strength is BM25's term frequency, saturated.
	strength float32
	// share is the part of the document's title that the term makes up, by rarity.
	share float32
}

// Index finds documents. It never changes, so any number may search it at once.
type Index struct {
	postings map[string][]posting
	// spread is how many documents are about each term. One that only mentions it counts in part,
	// or boilerplate in descriptions would make a telling word look common.
	spread map[string]float64
	// terms are the keys of postings, sorted.
	terms  []string
	byName map[string]int
	size   int
}

// New indexes documents, which results then name by their place in docs.
func New(docs []Document) *Index {
	index := &Index{postings: map[string][]posting{}, spread: map[string]float64{}, byName: make(map[string]int, len(docs)), size: len(docs)}
	stems := stemmer{}
	fields := make([][fieldCount][]string, len(docs))
	var meanLength [fieldCount]float64
	for i, doc := range docs {
		index.byName[doc.Name] = i
		for field, text := range doc.fields() {
			fields[i][field] = stems.terms(text)
			meanLength[field] += float64(len(fields[i][field])) / float64(len(docs))
		}
	}
	for i := range docs {
		index.add(i, fields[i], meanLength)
	}
	for i := range docs {
		index.shareTitle(i, fields[i][fieldTitle])
	}
	for term := range index.postings {
		index.terms = append(index.terms, term)
	}
	slices.Sort(index.terms)
	return index
}

func (d *Document) fields() [fieldCount]string {
	// Some titles run on into notes.
	title, _, _ := strings.Cut(d.Title, ". ")
	return [fieldCount]string{
		fieldName:        d.Name,
		fieldTitle:       cmp.Or(title, d.Name),
		fieldPath:        d.Path,
		fieldDescription: withoutLinks(strings.TrimPrefix(d.Description, title)),
		fieldArguments:   strings.Join(d.Arguments, " "),
	}
}

func (x *Index) add(doc int, fields [fieldCount][]string, meanLength [fieldCount]float64) {
	type frequency struct{ heading, rest float64 }
	frequencies := map[string]frequency{}
	for field, terms := range fields {
		for _, term := range terms {
			f, count := frequencies[term], fieldWeights[field]/(1-lengthPenalty+lengthPenalty*float64(len(terms))/meanLength[field])
			if field == fieldName || field == fieldTitle {
				f.heading += count
			} else {
				f.rest += count
			}
			frequencies[term] = f
		}
	}
	for term, f := range frequencies {
		// Saturated apart, so that no amount of repeating in a description equals a place in the heading.
		strength := f.heading/(f.heading+saturation) + mention*f.rest/(f.rest+saturation)
		x.postings[term] = append(x.postings[term], posting{doc: int32(doc), strength: float32(strength)})
		if f.heading > 0 {
			x.spread[term]++
		} else {
			x.spread[term] += mention
		}
	}
}

func (x *Index) shareTitle(doc int, title []string) {
	total := 0.0
	for _, term := range title {
		total += x.rarity(x.spread[term])
	}
	for _, term := range title {
		postings := x.postings[term]
		at, _ := slices.BinarySearchFunc(postings, doc, func(p posting, doc int) int { return cmp.Compare(int(p.doc), doc) })
		postings[at].share += float32(x.rarity(x.spread[term]) / total)
	}
}

// rarity is BM25's inverse document frequency.
func (x *Index) rarity(spread float64) float64 {
	return math.Log(1 + (float64(x.size)-spread+0.5)/(spread+0.5))
}

// Search returns at most limit documents, the best first, of those that allowed
// admits; nil admits all. A query that is a tool's name finds that tool first.
func (x *Index) Search(query string, limit int, allowed func(doc int) bool) []int {
	scores := x.score(query)
	if doc, named := x.byName[strings.TrimSpace(query)]; named {
		scores[doc] = math.Inf(1)
	}
	var found []int
	for doc, score := range scores {
		if score > 0 && (allowed == nil || allowed(doc)) {
			found = append(found, doc)
		}
	}
	slices.SortStableFunc(found, func(a, b int) int { return cmp.Compare(scores[b], scores[a]) })
	return found[:max(0, min(limit, len(found)))]
}

// score counts each word of the query once for each document, by the best of its readings.
func (x *Index) score(query string) []float64 {
	scores, covered, best := make([]float64, x.size), make([]float64, x.size), make([]float64, x.size)
	trust := map[string]float64{}
	for _, readings := range x.read(query) {
		clear(best)
		// A rare synonym of a common word says no more than that word does.
		commonest := 0.0
		for _, r := range readings {
			commonest = max(commonest, r.trust*r.trust*x.spread[r.term])
		}
		for _, r := range readings {
			postings := x.postings[r.term]
			weight := r.trust * x.rarity(max(commonest, x.spread[r.term]))
			gain := max(0, r.trust-trust[r.term])
			trust[r.term] += gain
			for _, p := range postings {
				best[p.doc] = max(best[p.doc], weight*float64(p.strength))
				covered[p.doc] += gain * float64(p.share)
			}
		}
		for doc, score := range best {
			scores[doc] += score
		}
	}
	for doc := range scores {
		scores[doc] *= 1 + focus*covered[doc]
	}
	return scores
}
