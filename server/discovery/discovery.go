// Package discovery keeps an upstream's tools in step with its OpenAPI document.
package discovery

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/url"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"github.com/postern-mcp/postern/api/v1alpha1"
	"github.com/postern-mcp/postern/internal/openapi"
)

const (
	defaultRefresh = 5 * time.Minute
	// After a failure, the wait doubles from firstRetry to lastRetry: an API that
	// starts a moment after its gateway should not be missing for five minutes.
	firstRetry = 250 * time.Millisecond
	lastRetry  = 15 * time.Second
)

// Fetch returns the body at an http or https URL, of at most openapi.MaxBytes.
// It must not follow a redirect to another host.
type Fetch func(ctx context.Context, url string) ([]byte, error)

// Snapshot is what is known of an upstream. With Err, Tools is the last good list.
type Snapshot struct {
	Tools   []v1alpha1.Tool
	Skipped []v1alpha1.SkippedOperation
	Err     error
}

// Watch reads an upstream's document until ctx ends. It calls publish after the
// first attempt, and whenever the tools or the error change.
func Watch(ctx context.Context, upstream v1alpha1.Upstream, fetch Fetch, publish func(Snapshot)) {
	location, err := documentURL(&upstream)
	if err != nil {
		publish(Snapshot{Err: err})
		<-ctx.Done()
		return
	}
	refresh, err := time.ParseDuration(string(upstream.OpenAPI.Refresh))
	if err != nil || refresh <= 0 {
		refresh = defaultRefresh
	}
	w := watcher{upstream: &upstream, location: location, fetch: fetch}
	for retry := firstRetry; ; {
		before := w.snapshot.Err
		converted := w.refresh(ctx)
		if ctx.Err() != nil {
			return
		}
		if converted || fmt.Sprint(before) != fmt.Sprint(w.snapshot.Err) {
			publish(w.snapshot)
		}
		if converted {
			// A document is many times the size of its tools, and an idle server would keep that memory for minutes.
			debug.FreeOSMemory()
		}
		wait := refresh
		if w.snapshot.Err != nil || w.unreachable {
			wait, retry = min(retry, refresh), min(2*retry, lastRetry)
		} else {
			retry = firstRetry
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(wait):
		}
	}
}

// documentURL reads openapi.url relative to the upstream's, and admits only HTTP:
// a spec's author must never read the server's files, among which is its token.
func documentURL(upstream *v1alpha1.Upstream) (*url.URL, error) {
	location, err := url.Parse(strings.TrimSuffix(upstream.URL, "/") + "/")
	if err == nil {
		location, err = location.Parse(upstream.OpenAPI.URL)
	}
	if err != nil || location.Host == "" || location.Scheme != "http" && location.Scheme != "https" {
		return nil, errors.New("openapi.url must be an http or https URL; to serve a local file, use postern import")
	}
	location.Fragment = ""
	return location, nil
}

type watcher struct {
	upstream *v1alpha1.Upstream
	location *url.URL
	fetch    Fetch

	snapshot Snapshot
	// files are the digests of what the last conversion read, and verdict is its error.
	files   map[string][sha256.Size]byte
	verdict error
	// unreachable is set while a file that the document refers to cannot be fetched.
	unreachable bool
}

// refresh brings the snapshot up to date, and reports whether it converted the document to do so.
func (w *watcher) refresh(ctx context.Context) bool {
	root := w.location.String()
	document, err := w.fetch(ctx, root)
	if err != nil {
		w.snapshot.Err = fmt.Errorf("fetching the OpenAPI document: %w", err)
		return false
	}
	if w.files[root] == sha256.Sum256(document) && w.othersUnchanged(ctx) {
		w.snapshot.Err = w.verdict
		return false
	}
	w.files, w.unreachable = map[string][sha256.Size]byte{}, false
	api, err := openapi.Convert(ctx, w.location, func(ctx context.Context, location *url.URL) (data []byte, err error) {
		if data = document; location.String() != root {
			data, err = w.fetch(ctx, location.String())
		}
		w.files[location.String()] = digest(data, err)
		w.unreachable = w.unreachable || err != nil
		return data, err
	}, w.upstream)
	if err == nil {
		err = w.adopt(api)
	}
	if w.verdict = nil; err != nil {
		w.verdict = fmt.Errorf("reading the OpenAPI document: %w", err)
	}
	w.snapshot.Err = w.verdict
	return true
}

func (w *watcher) othersUnchanged(ctx context.Context) bool {
	for location, known := range w.files {
		if location != w.location.String() && digest(w.fetch(ctx, location)) != known {
			return false
		}
	}
	return true
}

func digest(data []byte, err error) [sha256.Size]byte {
	if err != nil {
		return [sha256.Size]byte{}
	}
	return sha256.Sum256(data)
}

// adopt takes a conversion's tools, unless it bears the signs of a document that was cut short.
func (w *watcher) adopt(api *openapi.API) error {
	if api.Operations == 0 && api.Unresolved == nil {
		return errors.New("it has no operations")
	}
	if api.Unresolved != nil && w.loses(api) {
		return fmt.Errorf("it may be truncated: %w", api.Unresolved)
	}
	w.snapshot.Tools, w.snapshot.Skipped = api.Tools, api.Skipped
	return api.NothingToServe()
}

// loses reports whether a conversion skips more than the last good one, and lacks a tool that is being served.
func (w *watcher) loses(api *openapi.API) bool {
	kept := map[string]bool{}
	for _, tool := range api.Tools {
		kept[tool.Name] = true
	}
	return len(api.Skipped) > len(w.snapshot.Skipped) &&
		slices.ContainsFunc(w.snapshot.Tools, func(tool v1alpha1.Tool) bool { return !kept[tool.Name] })
}
