package upstream

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"

	"github.com/postern-mcp/postern/internal/bundle"
	"github.com/postern-mcp/postern/internal/catalog"
	"github.com/postern-mcp/postern/internal/origin"
)

// newSideClient is for the rare requests beside an upstream: to its token
// endpoint and for its description. They trust its CA as well as the public ones.
func newSideClient(spec *catalog.Upstream, config *bundle.Bundle, own *tls.Config) *http.Client {
	settings := &tls.Config{MinVersion: own.MinVersion, Certificates: own.Certificates}
	if own.RootCAs != nil {
		settings.RootCAs = own.RootCAs
		if both, err := x509.SystemCertPool(); err == nil && both.AppendCertsFromPEM([]byte(config.Secrets[spec.Spec.TLS.CAFrom.SecretKeyRef].Reveal())) {
			settings.RootCAs = both
		}
	}
	return &http.Client{
		Timeout:       spec.Timeout,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		Transport:     &http.Transport{Proxy: http.ProxyFromEnvironment, DisableKeepAlives: true, TLSClientConfig: settings},
	}
}

// Fetch gets a document that describes the upstream, of at most maxBytes. Only
// on the upstream's own host does it carry credentials.
func (c *Client) Fetch(ctx context.Context, address string, maxBytes int) ([]byte, error) {
	location, err := c.URL.Parse(address)
	if err != nil || (location.Scheme != "http" && location.Scheme != "https") {
		return nil, errors.New("the document's address is not an http or https URL")
	}
	fetch := c.fetchElsewhere
	if origin.Same(location, c.URL) {
		fetch = c.fetchOwn
	}
	status, body, err := fetch(ctx, location, maxBytes)
	// The usual advice, to raise maxResponseBytes, would not help here.
	if fault, ok := errors.AsType[*Error](err); ok && fault.Message == tooLarge(maxBytes).Message {
		return nil, fmt.Errorf("the document is larger than the limit of %d MiB", maxBytes>>20)
	}
	if err != nil {
		return nil, fmt.Errorf("the document's server %w", err)
	}
	if status != http.StatusOK {
		return nil, fmt.Errorf("the document's server answered %d %s", status, http.StatusText(status))
	}
	return body, nil
}

func (c *Client) fetchOwn(ctx context.Context, location *url.URL, maxBytes int) (int, []byte, error) {
	response, err := c.Do(ctx, &Request{Method: http.MethodGet, Target: []byte(location.RequestURI()), MaxBytes: maxBytes})
	if err != nil {
		return 0, nil, err
	}
	defer response.Release()
	body := slices.Clone(response.Body)
	response.buffer.B = nil // too large to keep for calls
	return response.Status, body, nil
}

func (c *Client) fetchElsewhere(ctx context.Context, location *url.URL, maxBytes int) (int, []byte, error) {
	request := (&http.Request{Method: http.MethodGet, URL: location, Header: http.Header{}}).WithContext(ctx)
	response, err := c.side.Do(request)
	if err != nil {
		return 0, nil, c.explain(ctx, err, false)
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, int64(maxBytes)+1))
	if err != nil {
		return 0, nil, c.explain(ctx, err, true)
	}
	if len(body) > maxBytes {
		return 0, nil, tooLarge(maxBytes)
	}
	return response.StatusCode, body, nil
}
