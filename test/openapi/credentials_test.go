package openapi

import (
	"crypto/tls"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"k8s.io/client-go/util/cert"

	"github.com/postern-mcp/postern/test/contract"
	"github.com/postern-mcp/postern/test/testenv"
)

// pingGateway has one tool, ping, for an upstream with the given members.
func pingGateway(url, upstream string) string {
	return gatewayWith(fmt.Sprintf(`rateLimit: {requestsPerMinute: 100000}, tools: [{name: ping, request: {path: /ping}}], upstreams: [{name: api, url: %q, %s}]`, url, upstream))
}

func from(key string) string { return "{secretKeyRef: {name: credentials, key: " + key + "}}" }

func TestHeaderQueryAndBasicCredentials(t *testing.T) {
	api := startAPI(t, func(w http.ResponseWriter, r *http.Request) {
		http.Error(w, fmt.Sprint("refused: ", r.URL, r.Header), http.StatusBadRequest)
	})
	g := serveManifests(t, secretWith(t, "credentials", map[string]string{"header": "header-s3cret\n", "query": "query&s3cret", "password": "pass:s3cret"})+
		pingGateway(api.URL, `headers: [{name: X-Key, prefix: "Key ", secretKeyRef: {name: credentials, key: header}}],
  query: [{name: key, secretKeyRef: {name: credentials, key: query}}], basicAuth: {username: gateway, passwordFrom: `+from("password")+`}`))

	echo := g.Tool(t, "ping", nil).ErrorText(t)
	got := api.takeOne(t)
	user, password, _ := got.BasicAuth()
	contract.WantEqual(t, "credentials", []string{got.Header.Get("X-Key"), got.URL.Query().Get("key"), user, password},
		[]string{"Key header-s3cret", "query&s3cret", "gateway", "pass:s3cret"})
	wantContains(t, echo, "refused")
	encoded := strings.TrimPrefix(got.Header.Get("Authorization"), "Basic ")
	if shown := echo + g.server.Stderr.String() + g.server.Stdout.String(); strings.Contains(shown, "s3cret") || strings.Contains(shown, encoded) {
		t.Errorf("a credential is shown: %s", shown)
	}
}

// startProvider issues token-1, token-2 and so on, each for the given seconds.
func startProvider(t *testing.T, lifetime int) *api {
	var issued atomic.Int32
	return startAPI(t, func(w http.ResponseWriter, r *http.Request) {
		id, secret, _ := r.BasicAuth()
		if id != "gateway" || secret != "s3cret" || r.FormValue("grant_type") != "client_credentials" || r.FormValue("scope") != "read write" || r.FormValue("audience") != "bins" {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"access_token":"token-%d","token_type":"Bearer","expires_in":%d}`, issued.Add(1), lifetime)
	})
}

func serveWithOAuth(t *testing.T, upstream, provider *api) gateway {
	return serveManifests(t, secretWith(t, "credentials", map[string]string{"client": "s3cret"})+pingGateway(upstream.URL,
		`oauth2: {tokenURL: "`+provider.URL+`", clientID: gateway, clientSecretFrom: `+from("client")+`, scopes: [read, write], parameters: {audience: bins}}`))
}

func TestAnOAuthTokenIsKeptUntilTheAPIRefusesIt(t *testing.T) {
	var good atomic.Value
	good.Store("Bearer token-1")
	api, provider := startAPI(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != good.Load() {
			w.WriteHeader(http.StatusUnauthorized)
		}
	}), startProvider(t, 3600)
	g := serveWithOAuth(t, api, provider)
	for range 3 {
		g.Tool(t, "ping", nil).Text(t)
	}
	provider.takeOne(t)
	good.Store("Bearer token-2")
	g.Tool(t, "ping", nil).Text(t)
	provider.takeOne(t)
}

func TestAnOAuthTokenIsRenewedBeforeItExpires(t *testing.T) {
	api := startAPI(t, nil)
	g := serveWithOAuth(t, api, startProvider(t, 1))
	testenv.Eventually(t, func() error {
		g.Tool(t, "ping", nil).Text(t)
		if token := api.takeOne(t).Header.Get("Authorization"); token == "Bearer token-1" || !strings.HasPrefix(token, "Bearer token-") {
			return fmt.Errorf("the API gets %q", token)
		}
		return nil
	})
}

func certificateOf(a *api) string {
	return string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: a.Certificate().Raw}))
}

func TestPrivateCAAndMutualTLS(t *testing.T) {
	certificate, key, err := cert.GenerateSelfSignedCertKey("gateway", nil, nil)
	if err != nil {
		t.Fatal(err)
	}
	own, err := cert.ParseCertsPEM(certificate)
	if err != nil {
		t.Fatal(err)
	}
	api := newAPI(t, nil)
	api.TLS = &tls.Config{ClientAuth: tls.RequireAnyClientCert}
	api.StartTLS()
	secret := secretWith(t, "credentials", map[string]string{"ca": certificateOf(api), "certificate": string(certificate), "key": string(key)})
	ca, client := "caFrom: "+from("ca"), "certificateFrom: "+from("certificate")+", keyFrom: "+from("key")

	for _, lacking := range []string{ca, client, ca + ", " + client + ", serverName: other.test"} {
		serveManifests(t, secret+pingGateway(api.URL, "tls: {"+lacking+"}")).Tool(t, "ping", nil).ErrorText(t)
	}
	contract.WantEqual(t, "requests over a bad connection", len(api.take()), 0)

	serveManifests(t, secret+pingGateway(api.URL, "tls: {"+ca+", "+client+"}")).Tool(t, "ping", nil).Text(t)
	if got := api.takeOne(t).TLS.PeerCertificates[0]; !got.Equal(own[0]) {
		t.Errorf("the API saw the certificate of %s", got.Subject)
	}
}

// Loopback addresses never go through a proxy, so the upstream has a name that only the proxy knows.
func TestProxyVariables(t *testing.T) {
	secure := newAPI(t, nil)
	secure.StartTLS()
	proxy := startAPI(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodConnect {
			tunnel(t, w, secure.host())
		}
	})
	address := "http://me:s3cret@" + proxy.host()
	env := []string{"HTTP_PROXY=" + address, "HTTPS_PROXY=" + address, "NO_PROXY=", "no_proxy="}

	serveManifests(t, pingGateway("http://api.invalid/v1", ""), env...).Tool(t, "ping", nil).Text(t)
	got := proxy.takeOne(t)
	contract.WantEqual(t, "request", []string{got.RequestURI, got.Header.Get("Proxy-Authorization")}, []string{"http://api.invalid/v1/ping", "Basic bWU6czNjcmV0"})

	serveManifests(t, secretWith(t, "credentials", map[string]string{"ca": certificateOf(secure)})+
		pingGateway("https://api.invalid/v1", "tls: {serverName: "+secure.Certificate().DNSNames[0]+", caFrom: "+from("ca")+"}"), env...).Tool(t, "ping", nil).Text(t)
	got = proxy.takeOne(t)
	contract.WantEqual(t, "tunnel", []string{got.RequestURI, got.Header.Get("Proxy-Authorization")}, []string{"api.invalid:443", "Basic bWU6czNjcmV0"})
	got = secure.takeOne(t)
	contract.WantEqual(t, "request", []string{got.RequestURI, got.Header.Get("Proxy-Authorization")}, []string{"/v1/ping", ""})
}

func tunnel(t *testing.T, w http.ResponseWriter, address string) {
	far, err := net.Dial("tcp", address)
	if err != nil {
		t.Error(err)
		return
	}
	defer far.Close()
	near, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		t.Error(err)
		return
	}
	defer near.Close()
	fmt.Fprint(near, "HTTP/1.1 200 OK\r\n\r\n")
	go func() { _, _ = io.Copy(near, far) }()
	_, _ = io.Copy(far, near)
}

func TestEachAccountReachesTheAPIAsItself(t *testing.T) {
	api := startAPI(t, nil)
	keys := contract.Keys{Gateway: "api", Prefix: "pst_"}
	tokens := map[string]string{"acme": "acme-token", "globex": "globex-token"}
	keyOf := map[string]string{}
	for account := range tokens {
		keys.AddAccount(account, "credentials: [{name: api, secretKeyRef: {name: credentials, key: "+account+"}}]")
		keyOf[account] = keys.Add(account, "")
	}
	keys.AddAccount("initech", "")
	without := keys.Add("initech", "")
	manifests := secretWith(t, "credentials", tokens) + pingGateway(api.URL, `headers: [{name: Authorization, prefix: "Bearer ", accountCredential: api}]`)
	g := callerOf(testenv.Serve(t, "-f", testenv.WriteFile(t, "api.yaml", manifests), "-f", keys.File(t)), without)

	for account, token := range tokens {
		g.WithToken(keyOf[account]).Tool(t, "ping", nil).Text(t)
		contract.WantEqual(t, account, api.takeOne(t).Header.Get("Authorization"), "Bearer "+token)
	}
	wantContains(t, g.Tool(t, "ping", nil).ErrorText(t), "credential")
	contract.WantEqual(t, "requests without a credential", len(api.take()), 0)
}
