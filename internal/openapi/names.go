package openapi

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"
)

const (
	defaultNameLength = 64
	// Model providers refuse a tool with an argument whose name is longer, or not of argumentName's form.
	maxArgumentName = 64
	digestLength    = 6
)

var (
	accent       = regexp.MustCompile(`\p{Mn}`)
	notInName    = regexp.MustCompile(`[^A-Za-z0-9_-]+`)
	argumentName = regexp.MustCompile(`^[A-Za-z0-9_.-]{1,64}$`)
	pathVariable = regexp.MustCompile(`\{([^{}]*)\}`)
)

// PlainName joins the runs of A-Za-z0-9_- in text with underscores. Letters lose their accents first.
func PlainName(text string) string {
	text = accent.ReplaceAllString(norm.NFKD.String(text), "")
	return strings.Join(strings.Fields(notInName.ReplaceAllString(text, " ")), "_")
}

// nameOperations names all of a document's operations, selected or not, so that no
// filter changes a name. Those that would share one each get a digest of their
// method and path: a count would move to another operation when the document changes.
func nameOperations(operations []*operation, room int) {
	sharing := map[string]int{}
	for _, op := range operations {
		op.fullName = cmp.Or(PlainName(op.id()), PlainName(strings.ToLower(op.method)+" "+pathVariable.ReplaceAllString(op.path, " by $1 ")))
		sharing[op.fullName]++
	}
	for _, op := range operations {
		op.name = op.fullName
		for salt := ""; len(op.name) > room || sharing[op.name] > 1; salt += "+" {
			digest := sha256.Sum256([]byte(op.String() + salt))
			op.name = op.fullName[:min(len(op.fullName), room-digestLength-1)] + "_" + hex.EncodeToString(digest[:])[:digestLength]
			sharing[op.name]++
		}
	}
}

// nameArguments gives each argument its parameter's name where it can. When names
// meet, the first keeps its own, and the others start with where they go: query_code.
func nameArguments(arguments []argument) {
	taken := map[string]bool{}
	for i, a := range arguments {
		if argumentName.MatchString(a.Name) && !taken[a.Name] {
			arguments[i].name, taken[a.Name] = a.Name, true
		}
	}
	for i, a := range arguments {
		if a.name != "" {
			continue
		}
		name := PlainName(a.Name)
		if name == "" || taken[name] || taken[a.Name] {
			name = PlainName(a.In + " " + name)
		}
		name = freeName(name[:min(len(name), maxArgumentName-len("_1000"))], func(name string) bool { return taken[name] })
		arguments[i].name, taken[name] = name, true
	}
}

// freeName returns name, or the first of name_2, name_3 and so on that is not taken.
func freeName(name string, taken func(string) bool) string {
	free := name
	for n := 2; taken(free); n++ {
		free = name + "_" + strconv.Itoa(n)
	}
	return free
}
