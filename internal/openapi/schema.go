package openapi

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/postern-mcp/postern/internal/catalog"
)

// schema is what several of a document's schemas ask for together, with $ref and
// allOf looked through. Schemas form a graph that may have cycles, so each is
// filled in by expand only when a tool reaches it.
type schema struct {
	// name is that of the $ref that led here, if one did.
	name  string
	parts []*node

	expanded bool
	err      error
	types    []string
	// assertions are the keywords that hold no schemas.
	assertions map[string]any
	required   []string
	children   []child
	// size is about the bytes of this level when written, without descriptions.
	size int
}

// use is a schema in one place, with what is said about it there.
type use struct {
	*schema
	description  string
	defaultValue *node
	deprecated   bool
	readOnly     bool
}

// child is a schema within another, under a keyword such as items or properties.
type child struct {
	use
	keyword string
	// key is a property's name or pattern.
	key string
	// choice numbers the anyOf that an alternative belongs to.
	choice int
}

// schemas makes each schema of a document once.
type schemas struct {
	files *files
	known map[string]*schema
	// children counts those of all expanded schemas.
	children int
}

// use returns the schema that asks for all that the nodes do. With none, it allows anything.
func (s *schemas) use(nodes ...*node) (use, error) {
	g := gathering{files: s.files}
	for _, n := range nodes {
		if err := g.add(n); err != nil {
			return use{}, err
		}
	}
	var (
		u        use
		parts    []*node
		identity strings.Builder
	)
	for _, n := range g.nodes {
		u.note(n)
		// Wrappers that only describe are left out, so that all uses of a $ref share one schema.
		if asserts(n) {
			parts = append(parts, n)
			fmt.Fprintf(&identity, "%p", n)
		}
	}
	if u.schema = s.known[identity.String()]; u.schema == nil {
		u.schema = &schema{name: g.name, parts: parts}
		s.known[identity.String()] = u.schema
	}
	return u, nil
}

// expanded is use, for a caller that goes on to look inside.
func (s *schemas) expanded(nodes ...*node) (use, error) {
	u, err := s.use(nodes...)
	if err != nil {
		return use{}, err
	}
	return u, s.expand(u.schema)
}

// note takes from n what has not been said yet: the outermost word wins.
func (u *use) note(n *node) {
	if u.description == "" {
		u.description = strings.TrimSpace(n.get("description").text())
	}
	if u.defaultValue == nil {
		u.defaultValue = n.get("default")
	}
	u.deprecated = u.deprecated || n.get("deprecated").isTrue()
	u.readOnly = u.readOnly || n.get("readOnly").isTrue()
}

// describedAs puts a parameter's or body's own description before its schema's.
func (u use) describedAs(description string) use {
	if description = strings.TrimSpace(description); description != "" {
		u.description = description
	}
	return u
}

// gathering collects schemas with all that they include by $ref and allOf, outermost first.
type gathering struct {
	files *files
	nodes []*node
	name  string
}

func (g *gathering) add(n *node) error {
	if n == nil || slices.Contains(g.nodes, n) {
		return nil
	}
	if len(g.nodes) == maxParts {
		return fmt.Errorf("a schema is composed of more than the limit of %d others", maxParts)
	}
	g.nodes = append(g.nodes, n)
	if ref := refOf(n); ref != "" {
		target, err := g.files.target(n)
		if err != nil {
			return err
		}
		if g.name == "" {
			g.name = path.Base(ref)
		}
		if err := g.add(target); err != nil {
			return err
		}
	}
	for _, part := range n.get("allOf").array() {
		if err := g.add(part); err != nil {
			return err
		}
	}
	return nil
}

// all returns the parts' values for a keyword.
func (s *schema) all(keyword string) []*node {
	var values []*node
	for _, part := range s.parts {
		if value := part.get(keyword); value != nil {
			values = append(values, value)
		}
	}
	return values
}

// first returns the outermost part's value for a keyword.
func (s *schema) first(keyword string) *node {
	if values := s.all(keyword); len(values) > 0 {
		return values[0]
	}
	return nil
}

// under returns the children under a keyword.
func (s *schema) under(keyword string) []child {
	var children []child
	for _, c := range s.children {
		if c.keyword == keyword {
			children = append(children, c)
		}
	}
	return children
}

func (s *schema) is(kind string) bool { return slices.Contains(s.types, kind) }

// isBinary reports whether the value is a file's bytes, in the words of any version.
func (s *schema) isBinary() bool {
	return s.first("format").text() == "binary" || s.first("type").text() == "file" ||
		s.first("contentMediaType") != nil && s.first("contentEncoding") == nil &&
			s.first("properties") == nil && !catalog.IsJSON(s.first("contentMediaType").text())
}
