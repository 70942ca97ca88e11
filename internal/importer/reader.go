package importer

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/postern-mcp/postern/internal/openapi"
	"github.com/postern-mcp/postern/internal/origin"
)

const (
	fetchTimeout = 2 * time.Minute
	maxRedirects = 10
)

// reader reads a document, and the files that it refers to, from disk or over HTTP.
type reader struct {
	root *url.URL
	// shown names the document in messages. A URL's query and password may be secret.
	shown string
	// headers are sent only if the document is on the upstream's host; withheld says that it is not.
	headers  []header
	withheld bool
}

func newReader(document, upstream string, headers []header) (*reader, error) {
	if lower := strings.ToLower(document); !strings.HasPrefix(lower, "http://") && !strings.HasPrefix(lower, "https://") {
		absolute, err := filepath.Abs(document)
		return &reader{root: &url.URL{Scheme: "file", Path: filepath.ToSlash(absolute)}, shown: document}, err
	}
	root, err := url.Parse(document)
	if err != nil {
		return nil, fmt.Errorf("the document's URL: %w", errors.Unwrap(err))
	}
	root.Fragment = ""
	r := &reader{root: root, shown: root.Scheme + "://" + root.Host + root.Path, withheld: len(headers) > 0}
	if api, err := url.Parse(upstream); err == nil && origin.Same(api, root) {
		r.headers, r.withheld = headers, false
	}
	return r, nil
}

func (r *reader) String() string { return r.shown }

func (r *reader) read(ctx context.Context, location *url.URL) ([]byte, error) {
	if r.root.Scheme != "file" {
		return r.fetch(ctx, location)
	}
	data, err := r.readFile(location)
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathError.Err // the caller names the file
	}
	return data, err
}

func (r *reader) readFile(location *url.URL) ([]byte, error) {
	open := func() (*os.File, error) { return os.Open(filepath.FromSlash(location.Path)) }
	if location != r.root {
		// Unlike a check of the name, this also keeps symbolic links within the folder.
		folder, _ := path.Split(r.root.Path)
		open = func() (*os.File, error) { return os.OpenInRoot(folder, strings.TrimPrefix(location.Path, folder)) }
	}
	file, err := open()
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	return openapi.ReadAll(file, info.Size())
}

func (r *reader) fetch(ctx context.Context, location *url.URL) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, location.String(), nil)
	if err != nil {
		return nil, err
	}
	for _, h := range r.headers {
		request.Header.Set(h.name, h.value.Reveal())
	}
	client := http.Client{Timeout: fetchTimeout, CheckRedirect: func(next *http.Request, via []*http.Request) error {
		if location != r.root || !origin.Same(next.URL, r.root) || len(via) > maxRedirects {
			return fmt.Errorf("it redirects to %s://%s%s; give that address if you mean it", next.URL.Scheme, next.URL.Host, next.URL.Path)
		}
		return nil
	}}
	response, err := client.Do(request)
	if err != nil {
		return nil, errors.Unwrap(err) // without the URL
	}
	defer response.Body.Close()
	switch refused := response.StatusCode == http.StatusUnauthorized || response.StatusCode == http.StatusForbidden; {
	case refused && r.withheld:
		return nil, fmt.Errorf("the server answers %s; --header is sent for the document only if --upstream is on the same host", response.Status)
	case response.StatusCode != http.StatusOK:
		return nil, fmt.Errorf("the server answers %s", response.Status)
	}
	return openapi.ReadAll(response.Body, response.ContentLength)
}
