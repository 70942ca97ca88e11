package manifest

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// maxFileBytes is many times what the tools of the largest public APIs take.
const maxFileBytes = 32 << 20

// Loader reads the same paths again and again, and parses only what changed.
// Like a cluster that refuses an edit, it keeps the last valid version of an
// object, or of a whole file, that has become invalid.
type Loader struct {
	paths []string
	files map[string]*file
}

// file is what was last read from one path.
type file struct {
	entry
	documents []*document
	problems  Problems
}

// NewLoader returns a Loader of files and folders. "-" is standard input.
func NewLoader(paths ...string) *Loader { return &Loader{paths: paths} }

// Load returns what the paths hold now.
func (l *Loader) Load() (*Set, Problems) {
	var documents []*document
	var problems Problems
	files, book := map[string]*file{}, ruleBook{}
	for _, e := range l.Scan() {
		f := l.files[e.path]
		if f == nil || !f.same(e) {
			f = read(e, f, book)
		}
		files[e.path] = f
		documents, problems = append(documents, f.documents...), append(problems, f.problems...)
	}
	l.files = files
	set, duplicates := newSet(documents)
	return set, append(problems, duplicates...)
}

func read(e entry, previous *file, book ruleBook) *file {
	f := &file{entry: e}
	if previous == nil {
		previous = &file{}
	}
	text, err := e.read()
	if err == nil {
		f.documents, f.problems, err = parse(e.path, text, book)
	}
	if err != nil {
		f.problems = Problems{fileProblem(e.path, err)}
		// What was deleted is gone, keys above all.
		if !errors.Is(err, fs.ErrNotExist) {
			f.documents = previous.documents
		}
		return f
	}

	valid := make(map[identity]Object, len(previous.documents))
	for _, d := range previous.documents {
		valid[d.identity()] = d.object
	}
	for _, d := range f.documents {
		if d.object == nil {
			d.object = valid[d.identity()]
		}
	}
	f.documents = slices.DeleteFunc(f.documents, func(d *document) bool { return d.object == nil })
	return f
}

func fileProblem(path string, err error) Problem {
	if syntax, ok := errors.AsType[*syntaxError](err); ok {
		return Problem{File: path, Line: syntax.line, Message: syntax.message}
	}
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		err = failure.Err
	}
	return Problem{File: path, Message: err.Error()}
}

// Listing is the files below some paths at one moment.
type Listing []entry

// Equal reports whether no file has come, gone or changed.
func (a Listing) Equal(b Listing) bool { return slices.EqualFunc(a, b, entry.same) }

// entry is a file, or a path that cannot be looked at.
type entry struct {
	path string
	info fs.FileInfo
	err  error
}

func (e entry) same(other entry) bool {
	a, b := e.info, other.info
	switch {
	case e.path != other.path:
		return false
	case a == nil || b == nil:
		return a == nil && b == nil
	case !a.Mode().IsRegular():
		return a.Mode() == b.Mode() // a pipe can be read only once
	}
	return os.SameFile(a, b) && a.Size() == b.Size() && a.Mode() == b.Mode() && a.ModTime().Equal(b.ModTime())
}

func (e entry) read() ([]byte, error) {
	if e.err != nil {
		return nil, e.err
	}
	from := os.Stdin
	if e.path != "-" {
		var err error
		if from, err = os.Open(e.path); err != nil {
			return nil, err
		}
		defer from.Close()
	}
	text, err := io.ReadAll(io.LimitReader(from, maxFileBytes+1))
	if len(text) > maxFileBytes {
		return nil, fmt.Errorf("the file is larger than %d MiB; split it", maxFileBytes>>20)
	}
	return text, err
}

// Scan lists the files without reading them. In a folder those are the ones
// that end in .yaml, .yml or .json, and are not hidden or in a hidden folder.
func (l *Loader) Scan() Listing {
	s := scanner{seen: map[string]bool{}}
	for _, path := range l.paths {
		if path == "-" {
			s.found = append(s.found, entry{path: path})
		} else {
			s.visit(path, true)
		}
	}
	return s.found
}

type scanner struct {
	found Listing
	// seen ends loops of links, and lets a file be named beside its folder.
	seen map[string]bool
}

func (s *scanner) visit(path string, named bool) {
	info, err := os.Stat(path)
	if err != nil || !info.IsDir() {
		manifest := slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(path)))
		if (named || manifest && (err != nil || info.Mode().IsRegular())) && s.first(path) {
			s.found = append(s.found, entry{path, info, err})
		}
		return
	}
	if target, err := filepath.EvalSymlinks(path); err == nil && !s.first(target) {
		return
	}
	children, err := os.ReadDir(path)
	if err != nil {
		s.found = append(s.found, entry{path: path, err: err})
	}
	for _, child := range children {
		if !strings.HasPrefix(child.Name(), ".") {
			s.visit(filepath.Join(path, child.Name()), false)
		}
	}
}

func (s *scanner) first(path string) bool {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	seen := s.seen[path]
	s.seen[path] = true
	return !seen
}
