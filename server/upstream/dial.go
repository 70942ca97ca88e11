package upstream

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/base64"
	"errors"
	"net"
	"time"

	"github.com/valyala/fasthttp"
	"github.com/valyala/fasthttp/fasthttpproxy"
	"golang.org/x/net/http/httpproxy"

	"github.com/postern-mcp/postern/internal/catalog"
	"github.com/postern-mcp/postern/internal/origin"
	"github.com/postern-mcp/postern/internal/quickconn"
)

// readBufferSize is also the most that a reply's headers may take.
const readBufferSize = 16 << 10

// route is the way to an upstream: directly or by the proxy that the environment names.
type route struct {
	address string
	connect fasthttp.DialFunc
	tls     *tls.Config
	timeout time.Duration
	// origin starts each request's target if a proxy is to forward plain HTTP.
	origin             string
	proxyAuthorization string
}

func basicAuthorization(user, password string) string {
	return "Basic " + base64.StdEncoding.EncodeToString([]byte(user+":"+password))
}

func newRoute(spec *catalog.Upstream, tlsConfig *tls.Config) (*route, error) {
	r := &route{address: origin.Address(spec.URL), timeout: min(spec.Timeout, 10*time.Second)}
	if spec.URL.Scheme == "https" {
		r.tls = tlsConfig.Clone()
		r.tls.ServerName = cmp.Or(r.tls.ServerName, spec.URL.Hostname())
		r.tls.ClientSessionCache = tls.NewLRUClientSessionCache(1)
	}
	dialer := &net.Dialer{Timeout: r.timeout}
	proxy, err := httpproxy.FromEnvironment().ProxyFunc()(spec.URL)
	switch {
	case err != nil:
	case proxy == nil:
		r.connect = func(address string) (net.Conn, error) { return dialer.Dial("tcp", address) }
	case proxy.Scheme == "http" && r.tls == nil:
		// Proxies commonly refuse to tunnel to any port but 443.
		r.connect = func(string) (net.Conn, error) { return dialer.Dial("tcp", origin.Address(proxy)) }
		r.origin = "http://" + spec.URL.Host
		if password, given := proxy.User.Password(); given {
			r.proxyAuthorization = basicAuthorization(proxy.User.Username(), password)
		}
	default:
		tunnel := &fasthttpproxy.Dialer{Timeout: r.timeout, ConnectTimeout: r.timeout, DialDualStack: true}
		r.connect, err = tunnel.GetDialFuncForTLS(true, r.tls != nil)
	}
	if err != nil {
		// The cause would quote the variable, password and all.
		return nil, errors.New("HTTP_PROXY or HTTPS_PROXY is not an http:// or socks5:// URL")
	}
	return r, nil
}

func (r *route) dial(address string) (net.Conn, error) {
	raw, err := r.connect(address)
	if err != nil {
		return nil, err
	}
	c := &conn{socket: &socket{Conn: quickconn.Wrap(raw)}}
	c.Conn = c.socket
	if r.tls != nil {
		ctx, cancel := context.WithTimeout(context.Background(), r.timeout)
		defer cancel()
		secure := tls.Client(c.socket, r.tls)
		if err := secure.HandshakeContext(ctx); err != nil {
			_ = raw.Close()
			return nil, err
		}
		c.Conn = secure
	}
	c.reader = bufio.NewReaderSize(c.Conn, readBufferSize)
	return c, raw.SetDeadline(time.Now().Add(grace))
}
