// Package openapi turns a Swagger 2.0 or OpenAPI 3 document into the tools that a
// user could have written by hand. It does no I/O of its own.
package openapi

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"

	"github.com/postern-mcp/postern/api/v1alpha1"
	"github.com/postern-mcp/postern/internal/catalog"
	"github.com/postern-mcp/postern/internal/prose"
)

// Read returns the bytes at a location. Convert asks only for the document
// itself, and for files in its folder that it refers to.
type Read func(ctx context.Context, location *url.URL) ([]byte, error)

// API is what a document yields.
type API struct {
	Title   string
	Version string
	// BaseURL is where the document says the API is. It has no host if a local file names none.
	BaseURL     *url.URL
	Credentials []Credential

	// Operations counts all of the document's, and Unselected those that the filters drop.
	Operations, Unselected int
	Tools                  []v1alpha1.Tool
	// Skipped are the selected operations that could not be converted.
	Skipped []v1alpha1.SkippedOperation
	// Unresolved is the first $ref whose target is missing. A YAML file that was cut
	// short often still parses, and this is the only sign of it.
	Unresolved error
}

// converter makes the tools of one upstream.
type converter struct {
	*document
	upstream *catalog.Upstream
	source   *v1alpha1.OpenAPISource
	bases    []*url.URL
	keySlots map[slot]bool
	decoded  map[*node]*parameter
}

// Convert makes tools for an upstream, as its OpenAPI field selects and overrides
// them, from the document at location. An operation that cannot be converted is
// skipped; an error means that the document as a whole is unusable.
func Convert(ctx context.Context, location *url.URL, read Read, upstream *v1alpha1.Upstream) (*API, error) {
	d, err := openDocument(&files{
		root:  location,
		read:  func(u *url.URL) ([]byte, error) { return read(ctx, u) },
		known: map[string]file{},
	})
	if err != nil {
		return nil, err
	}
	info := d.content.get("info")
	api := &API{Title: strings.TrimSpace(info.get("title").text()), Version: info.get("version").text()}
	operations, err := d.operations(api.skip)
	if err != nil {
		return nil, err
	}
	c := &converter{
		document: d,
		upstream: &catalog.Upstream{Name: upstream.Name, Spec: upstream},
		source:   upstream.OpenAPI,
		bases:    d.baseURLs(operations),
		decoded:  map[*node]*parameter{},
	}
	api.BaseURL, api.Operations = c.bases[0], len(operations)
	if api.Credentials, c.keySlots, err = d.security(); err != nil {
		return nil, err
	}
	room := cmp.Or(int(c.source.MaxNameLength), defaultNameLength) - len(c.source.Prefix)
	if room <= digestLength+1 {
		return nil, fmt.Errorf("the prefix %q leaves no room for a name", c.source.Prefix)
	}
	nameOperations(operations, room)
	if err := c.checkOverrides(operations); err != nil {
		return nil, err
	}
	if err := c.addTools(ctx, api, operations); err != nil {
		return nil, err
	}
	return api, nil
}

func (c *converter) addTools(ctx context.Context, api *API, operations []*operation) error {
	total := 0
	for _, op := range operations {
		if err := ctx.Err(); err != nil {
			return err
		}
		if !c.selects(op) {
			api.Unselected++
			continue
		}
		tool, err := c.tool(op)
		if c.schemas.children > maxChildren {
			return fmt.Errorf("the tools' schemas have more than the limit of %d properties together; select fewer", maxChildren)
		}
		if err != nil {
			api.skip(tool.Name, fmt.Errorf("%s: %w", op, err))
			continue
		}
		if total += len(tool.Input.Raw); total > maxTotalBytes {
			return fmt.Errorf("the tools take more than the limit of %d MiB; select fewer", maxTotalBytes>>20)
		}
		api.Tools = append(api.Tools, tool)
	}
	return nil
}

func (api *API) skip(name string, err error) {
	// Both go into a resource's status, and hold the document's own text.
	const maxLength = 512
	api.Skipped = append(api.Skipped, v1alpha1.SkippedOperation{Name: prose.Shorten(name, maxLength), Reason: prose.Shorten(err.Error(), maxLength)})
	if api.Unresolved == nil && errors.Is(err, errUnresolved) {
		api.Unresolved = errors.New(prose.Shorten(err.Error(), maxLength))
	}
}

// NothingToServe says why there are no tools, and is nil if there are some.
func (api *API) NothingToServe() error {
	switch {
	case len(api.Tools) > 0:
		return nil
	case len(api.Skipped) > 0:
		return fmt.Errorf("none of the selected operations can be served; the first: %s", api.Skipped[0].Reason)
	case api.Operations == 0:
		return errors.New("the document has no operations")
	}
	return fmt.Errorf("none of the document's %d operations is selected; check the methods (default: GET), tags, include and exclude", api.Operations)
}
