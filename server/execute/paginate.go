package execute

import (
	"bytes"
	"context"
	"crypto/sha256"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/postern-mcp/postern/internal/catalog"
	"github.com/postern-mcp/postern/internal/expr"
	"github.com/postern-mcp/postern/server/upstream"
)

// allPages gathers the items of every page. It fails rather than return only some.
func (c *composition) allPages(ctx context.Context, step *catalog.Step, request *upstream.Request, s scope) ([]any, *Error) {
	paging, vars := step.Paginate, c.varsIn(s)
	first, all := slices.Clone(request.Target), []any{}
	if paging.By == catalog.ByNumber {
		request.Target = withParameter(first, paging.Parameter, strconv.Itoa(paging.FirstPage))
	}
	seen := map[[sha256.Size]byte]bool{}
	for count := 1; ; count++ {
		current, err := c.fetch(ctx, step, request)
		if err != nil {
			return nil, err
		}
		items, err := c.itemsOf(ctx, step, current.value, vars)
		if err != nil {
			return nil, err
		}
		c.keepOnly(current.counted, items)
		if all = append(all, items...); len(all) > paging.MaxItems {
			return nil, failedf("step %q has more items than its paginate.maxItems of %d; ask for less", step.Name, paging.MaxItems)
		}
		// An API that ignores the page number shows only in its replies.
		identity := request.Target
		if paging.By == catalog.ByNumber {
			if len(items) == 0 {
				return all, nil
			}
			identity = expr.Encode(arraysOf(current.value))
		}
		fingerprint := sha256.Sum256(identity)
		if seen[fingerprint] {
			return nil, failedf("the pages of step %q go round in a cycle: page %d repeats an earlier one; check paginate", step.Name, count)
		}
		seen[fingerprint] = true

		next, err := c.nextOf(ctx, step, current, count, vars)
		switch {
		case err != nil || next == "":
			return all, err
		case count >= paging.MaxPages && paging.By != catalog.ByNumber, count > paging.MaxPages:
			return nil, failedf("step %q has more pages than its paginate.maxPages of %d; ask for less", step.Name, paging.MaxPages)
		case paging.Parameter != "":
			request.Target = withParameter(first, paging.Parameter, next)
		default:
			var cause error
			if request.Target, cause = c.Upstreams[step.Request.Upstream.Index].Resolve(request.Target, next); cause != nil {
				return nil, failedf("step %q was given a next link that %v", step.Name, cause)
			}
		}
	}
}

// arraysOf is a page without what may differ though its rows do not, such as a
// time or the echoed number. The items would not do: two pages may project to the same.
func arraysOf(page any) any {
	switch page := page.(type) {
	case []any:
		return page
	case map[string]any:
		arrays := make(map[string]any, len(page))
		for name, member := range page {
			arrays[name] = arraysOf(member)
		}
		return arrays
	}
	return nil
}

func (c *composition) itemsOf(ctx context.Context, step *catalog.Step, page any, vars expr.Vars) ([]any, *Error) {
	if page == nil {
		return nil, nil
	}
	if program := step.Paginate.Items; program != nil {
		var err *Error
		if page, err = c.evaluate(ctx, program, page, vars); err != nil {
			return nil, err
		}
	}
	items, isArray := page.([]any)
	if !isArray {
		return nil, failedf("step %q found no array of items in a page; paginate.items must give one", step.Name)
	}
	return items, nil
}

// nextOf is the next page's link, cursor or number, and empty after the last page.
func (c *composition) nextOf(ctx context.Context, step *catalog.Step, current page, count int, vars expr.Vars) (string, *Error) {
	switch paging := step.Paginate; paging.By {
	case catalog.ByLinkHeader:
		return current.next, nil
	case catalog.ByNumber:
		return strconv.Itoa(paging.FirstPage + count), nil
	default:
		next, err := c.evaluate(ctx, paging.Next, current.value, vars)
		if next == nil || next == false {
			return "", err
		}
		return string(expr.Encode(next).Text()), nil
	}
}

// withParameter copies a target with one query parameter set.
func withParameter(target []byte, name, value string) []byte {
	path, query, _ := bytes.Cut(target, []byte("?"))
	assignment := append(catalog.AppendEscaped(nil, []byte(name)), '=')
	out := slices.Clone(path)
	for pair := range bytes.SplitSeq(query, []byte("&")) {
		if len(pair) > 0 && !bytes.HasPrefix(pair, assignment) {
			out = append(upstream.AppendSeparator(out), pair...)
		}
	}
	return catalog.AppendEscaped(append(upstream.AppendSeparator(out), assignment...), []byte(value))
}

var (
	webLink  = regexp.MustCompile(`<([^>]*)>((?:[^<"]|"[^"]*")*)`)
	relation = regexp.MustCompile(`(?i);\s*rel\s*=\s*("[^"]*"|[^\s;,]+)`)
)

// nextLink finds rel="next" in Link headers (RFC 8288).
func nextLink(headers [][]byte) string {
	for _, link := range webLink.FindAllSubmatch(bytes.Join(headers, []byte(",")), -1) {
		if rel := relation.FindSubmatch(link[2]); rel != nil && slices.Contains(strings.Fields(strings.ToLower(strings.Trim(string(rel[1]), `"`))), "next") {
			return string(link[1])
		}
	}
	return ""
}
