package openapi

import (
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/postern-mcp/postern/api/v1alpha1"
	"github.com/postern-mcp/postern/internal/prose"
)

// Methods are those that a tool can send.
func Methods() []v1alpha1.Method {
	return []v1alpha1.Method{"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"}
}

// document is a Swagger 2.0 or OpenAPI 3 description, ready to be read.
type document struct {
	*files
	content *node
	swagger bool
	schemas schemas
}

// operation is one method of one path.
type operation struct {
	method, path string
	item, own    *node
	// fullName is the tool's name before it is made unique and short; name is after. Neither has the prefix.
	fullName, name string
}

func (op *operation) id() string     { return op.own.get("operationId").text() }
func (op *operation) String() string { return op.method + " " + op.path }

func openDocument(f *files) (*document, error) {
	content, err := f.open(f.root)
	if err != nil {
		return nil, err
	}
	d := &document{files: f, content: content, schemas: schemas{files: f, known: map[string]*schema{}}}
	swagger, version := content.get("swagger").text(), content.get("openapi").text()
	switch {
	case swagger == "2.0" || swagger == "2":
		d.swagger = true
	case version == "3" || strings.HasPrefix(version, "3."):
	case swagger+version != "":
		return nil, fmt.Errorf("version %q is not supported; Swagger 2.0 and OpenAPI 3 are", prose.Shorten(swagger+version, 32))
	default:
		return nil, errors.New(`not an OpenAPI document: it has no "openapi" or "swagger" version at its top`)
	}
	// From 3.1 on, a document may describe webhooks or components alone.
	pathsOptional := !d.swagger && !strings.HasPrefix(version, "3.0") && (content.get("webhooks") != nil || content.get("components") != nil)
	if !content.get("paths").isObject() && !pathsOptional {
		return nil, errors.New(`the document has no "paths"; it may be truncated`)
	}
	return d, nil
}

// operations lists the document's operations, and passes each path that cannot be read to skip.
func (d *document) operations(skip func(name string, err error)) ([]*operation, error) {
	paths, err := d.resolve(d.content.get("paths"))
	if err != nil {
		return nil, err
	}
	var operations []*operation
	for _, path := range paths.names() {
		if strings.HasPrefix(path, "x-") {
			continue
		}
		item, err := d.resolve(paths.get(path))
		if err != nil {
			skip(path, err)
			continue
		}
		for key, own := range methodsOf(item) {
			op := &operation{method: strings.ToUpper(key), path: path, item: item}
			if op.own, err = d.resolve(own); err != nil {
				skip(op.String(), err)
				continue
			}
			operations = append(operations, op)
		}
		if len(operations) > maxOperations {
			return nil, fmt.Errorf("the document has more than the limit of %d operations", maxOperations)
		}
	}
	return operations, nil
}

// methodsOf yields a path's operations, with those whose method no tool can send.
func methodsOf(item *node) iter.Seq2[string, *node] {
	return func(yield func(string, *node) bool) {
		for _, key := range item.names() {
			method := strings.ToUpper(key)
			if (canSend(method) || method == "TRACE" || method == "QUERY") && !yield(key, item.get(key)) {
				return
			}
		}
		others := item.get("additionalOperations")
		for _, key := range others.names() {
			if !yield(key, others.get(key)) {
				return
			}
		}
	}
}

func canSend(method string) bool { return slices.Contains(Methods(), v1alpha1.Method(method)) }
