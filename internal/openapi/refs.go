package openapi

import (
	"errors"
	"fmt"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/postern-mcp/postern/internal/origin"
)

// errUnresolved marks a $ref whose target is missing, as it is in a document that was cut short.
var errUnresolved = errors.New("cannot be resolved")

// files holds a document and the files that it refers to, each read once.
type files struct {
	root  *url.URL
	read  func(*url.URL) ([]byte, error)
	known map[string]file
	bytes int
}

type file struct {
	content *node
	err     error
}

func (f *files) open(location *url.URL) (*node, error) {
	key := location.String()
	opened, ok := f.known[key]
	if !ok {
		opened.content, opened.err = f.load(location)
		f.known[key] = opened
	}
	return opened.content, opened.err
}

func (f *files) load(location *url.URL) (*node, error) {
	if len(f.known) >= maxFiles {
		return nil, fmt.Errorf("the document has more than the limit of %d files", maxFiles)
	}
	if f.bytes > MaxBytes {
		return nil, errTooLarge
	}
	data, err := f.read(location)
	if err != nil {
		return nil, err
	}
	if f.bytes += len(data); f.bytes > MaxBytes {
		return nil, errTooLarge
	}
	raw, err := parse(data)
	if err != nil {
		return nil, err
	}
	return &node{file: location, raw: raw}, nil
}

// resolve follows $refs until it reaches a value that is none.
func (f *files) resolve(n *node) (*node, error) {
	for hops := 0; refOf(n) != ""; hops++ {
		if hops == maxParts {
			return nil, fmt.Errorf("$ref %q leads only to more $refs", refOf(n))
		}
		var err error
		if n, err = f.target(n); err != nil {
			return nil, err
		}
	}
	return n, nil
}

func refOf(n *node) string { return n.get("$ref").text() }

// target returns what n's $ref points at.
func (f *files) target(n *node) (*node, error) {
	ref := refOf(n)
	address, pointer, _ := strings.Cut(ref, "#")
	location := n.file
	if address != "" {
		var err error
		if location, err = n.file.Parse(address); err != nil || !f.mayRead(location) {
			return nil, fmt.Errorf("$ref %q leaves the document's folder", ref)
		}
	}
	content, err := f.open(location)
	if err != nil {
		return nil, fmt.Errorf("$ref %q %w: %w", ref, errUnresolved, err)
	}
	// A fragment is percent-encoded, but a bare % in a name is common too.
	if decoded, err := url.PathUnescape(pointer); err == nil {
		pointer = decoded
	}
	if pointer != "" && pointer[0] != '/' {
		return nil, fmt.Errorf("$ref %q names an anchor; only JSON pointers are followed", ref)
	}
	for token := range jsontext.Pointer(pointer).Tokens() {
		if index, err := strconv.Atoi(token); err == nil && index >= 0 && index < len(content.array()) {
			content = content.array()[index]
		} else {
			content = content.get(token)
		}
	}
	if content == nil {
		return nil, fmt.Errorf("$ref %q %w: it points at nothing", ref, errUnresolved)
	}
	return content, nil
}

// mayRead reports whether a location is on the document's host and within its folder.
func (f *files) mayRead(location *url.URL) bool {
	folder, _ := path.Split(f.root.Path)
	// Some servers decode twice, take \ for /, or drop what follows a semicolon.
	below, within := strings.CutPrefix(location.Path, folder)
	return within && origin.Same(location, f.root) && location.Opaque == "" &&
		!strings.ContainsAny(below, `%\;`) && !slices.Contains(strings.Split(below, "/"), "..")
}
