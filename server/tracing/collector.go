package tracing

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"strings"
	"time"

	otlp "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/protobuf/proto"

	"github.com/postern-mcp/postern/internal/secret"
)

// collector sends spans as OTLP over HTTP. The SDK's own exporter would link all
// of gRPC into every server, whether it traces or not.
type collector struct {
	endpoint string
	headers  map[string]secret.Value
	client   *http.Client
}

const settingPrefix = "OTEL_EXPORTER_OTLP_"

// setting prefers the variable for traces to the one for all signals.
func setting(getenv func(string) string, name string) string {
	return cmp.Or(getenv(settingPrefix+"TRACES_"+name), getenv(settingPrefix+name))
}

func newCollector(getenv func(string) string) (*collector, error) {
	if protocol := setting(getenv, "PROTOCOL"); protocol != "" && protocol != "http/protobuf" {
		return nil, fmt.Errorf("%sPROTOCOL is %q; traces are sent as http/protobuf, usually to port 4318", settingPrefix, protocol)
	}
	base := cmp.Or(getenv(settingPrefix+"ENDPOINT"), "http://localhost:4318")
	endpoint := cmp.Or(getenv(settingPrefix+"TRACES_ENDPOINT"), strings.TrimSuffix(base, "/")+"/v1/traces")
	if location, err := url.Parse(endpoint); err != nil || location.Host == "" || (location.Scheme != "http" && location.Scheme != "https") {
		return nil, errors.New(settingPrefix + "ENDPOINT is not an http or https URL")
	}
	timeout, err := strconv.ParseUint(cmp.Or(setting(getenv, "TIMEOUT"), "10000"), 10, 32)
	if err != nil {
		return nil, errors.New(settingPrefix + "TIMEOUT is not a number of milliseconds")
	}
	headers, err := parseHeaders(setting(getenv, "HEADERS"))
	if err != nil {
		return nil, err
	}
	tlsConfig, err := collectorTLS(getenv)
	if err != nil {
		return nil, err
	}
	return &collector{endpoint: endpoint, headers: headers, client: &http.Client{
		Timeout:   time.Duration(timeout) * time.Millisecond,
		Transport: &http.Transport{Proxy: http.ProxyFromEnvironment, TLSClientConfig: tlsConfig},
		// The headers may be credentials, which a redirect would take along.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}, nil
}

func parseHeaders(list string) (map[string]secret.Value, error) {
	headers := map[string]secret.Value{}
	for pair := range strings.FieldsFuncSeq(list, func(r rune) bool { return r == ',' }) {
		name, escaped, paired := strings.Cut(pair, "=")
		value, err := url.PathUnescape(strings.TrimSpace(escaped))
		if !paired || err != nil {
			return nil, errors.New(settingPrefix + "HEADERS is not a list of name=value, with the values percent-encoded")
		}
		headers[strings.TrimSpace(name)] = secret.New(value)
	}
	return headers, nil
}

func collectorTLS(getenv func(string) string) (*tls.Config, error) {
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	if file := setting(getenv, "CERTIFICATE"); file != "" {
		config.RootCAs = x509.NewCertPool()
		if roots, _ := os.ReadFile(file); !config.RootCAs.AppendCertsFromPEM(roots) {
			return nil, fmt.Errorf("%sCERTIFICATE: no PEM certificate can be read from %s", settingPrefix, file)
		}
	}
	if file := setting(getenv, "CLIENT_CERTIFICATE"); file != "" {
		pair, err := tls.LoadX509KeyPair(file, setting(getenv, "CLIENT_KEY"))
		if err != nil {
			return nil, fmt.Errorf("%sCLIENT_CERTIFICATE and CLIENT_KEY: %w", settingPrefix, err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return config, nil
}

func (c *collector) Start(context.Context) error { return nil }

func (c *collector) Stop(context.Context) error {
	c.client.CloseIdleConnections()
	return nil
}

func (c *collector) UploadTraces(ctx context.Context, spans []*otlp.ResourceSpans) error {
	// On the wire this is an ExportTraceServiceRequest, whose own package imports gRPC.
	body, err := proto.Marshal(&otlp.TracesData{ResourceSpans: spans})
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.endpoint, bytes.NewReader(body))
	if err != nil {
		return err
	}
	for name, value := range c.headers {
		request.Header.Set(name, value.Reveal())
	}
	request.Header.Set("Content-Type", "application/x-protobuf")
	response, err := c.client.Do(request)
	if err != nil {
		return errors.Unwrap(err) // without the URL, whose query may hold a key
	}
	defer response.Body.Close()
	if response.StatusCode/100 != 2 {
		return fmt.Errorf("the collector answered %s", response.Status)
	}
	_, err = io.Copy(io.Discard, response.Body)
	return err
}
