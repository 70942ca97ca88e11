package oauth_test

import (
	"encoding/base64"
	"encoding/pem"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/go-jose/go-jose/v4"

	"github.com/postern-mcp/postern/test/contract"
	"github.com/postern-mcp/postern/test/issuer"
	"github.com/postern-mcp/postern/test/testenv"
)

type claims = issuer.Claims

// signer is an issuer with one published key.
type signer struct {
	*issuer.Issuer
	key    jose.JSONWebKey
	server *httptest.Server
}

func newSigner(t *testing.T, listen func(http.Handler) *httptest.Server) signer {
	s := signer{Issuer: &issuer.Issuer{}, key: issuer.NewKey(t)}
	s.server = listen(s.Issuer)
	t.Cleanup(s.server.Close)
	s.URL = s.server.URL
	s.Publish(s.key)
	return s
}

func (s signer) token(t *testing.T, changes claims) string { return s.Sign(t, s.key, changes) }

// spec is the issuer's entry in auth.oidc, with more members.
func (s signer) spec(more string) string {
	return fmt.Sprintf("{issuer: %q, audience: %q, %s}", s.URL, issuer.Audience, more)
}

const metadataURL = "https://mcp.example.com/.well-known/oauth-protected-resource/mcp"

func TestBadTokensGet401(t *testing.T) {
	ours, second, stranger := newSigner(t, httptest.NewServer), newSigner(t, httptest.NewServer), newSigner(t, httptest.NewServer)
	g := serve(t, "{oidc: ["+ours.spec("")+", "+second.spec("")+"]}")
	good := ours.token(t, nil)
	parts := strings.Split(good, ".")
	impostor := issuer.NewKey(t)
	impostor.KeyID = ours.key.KeyID
	publicKey := []byte(contract.Encode(t, ours.key.Public()))

	for name, token := range map[string]string{
		"expired":                 ours.token(t, claims{"exp": time.Now().Add(-time.Second).Unix()}),
		"without expiry":          ours.token(t, claims{"exp": nil}),
		"not yet valid":           ours.token(t, claims{"nbf": time.Now().Add(30 * time.Minute).Unix()}),
		"wrong audience":          ours.token(t, claims{"aud": "https://other.example.com/mcp"}),
		"longer audience":         ours.token(t, claims{"aud": issuer.Audience + "-admin"}),
		"without audience":        ours.token(t, claims{"aud": nil}),
		"without subject":         ours.token(t, claims{"sub": nil}),
		"subject of two lines":    ours.token(t, claims{"sub": "ada\r\nX-Postern-Roles: notary"}),
		"wrong issuer":            stranger.token(t, nil),
		"the other issuer's key":  ours.Sign(t, second.key, nil),
		"another key, by our id":  ours.Sign(t, impostor, nil),
		"unsigned":                base64.RawURLEncoding.EncodeToString([]byte(`{"alg":"none"}`)) + "." + parts[1] + ".",
		"signature cut off":       parts[0] + "." + parts[1] + ".",
		"payload swapped":         parts[0] + "." + strings.Split(ours.token(t, claims{"sub": "root"}), ".")[1] + "." + parts[2],
		"public key as a secret":  ours.Sign(t, jose.JSONWebKey{Key: publicKey, KeyID: ours.key.KeyID, Algorithm: "HS256"}, nil),
		"no JWT":                  "a.b.c",
		"a key that nobody holds": "pst_unknown",
	} {
		t.Run(name, func(t *testing.T) {
			challenge := g.ping(t, token).WantStatus(t, http.StatusUnauthorized).Header.Get("WWW-Authenticate")
			if !strings.Contains(challenge, `resource_metadata="`+metadataURL+`"`) {
				t.Errorf("the challenge is %q", challenge)
			}
		})
	}
	contract.WantEqual(t, "requests to an issuer that is not listed", stranger.Fetches(), 0)

	for _, audience := range []any{issuer.Audience, "HTTPS://MCP.example.com/mcp/", []string{"other", issuer.Audience}} {
		g.ping(t, ours.token(t, claims{"aud": audience})).Result(t)
	}
	g.ping(t, second.token(t, nil)).Result(t)
}

func TestAKnownTokenStillExpires(t *testing.T) {
	s := newSigner(t, httptest.NewServer)
	g := serve(t, "{oidc: ["+s.spec("")+"]}")
	var token string
	var expiry time.Time
	testenv.Eventually(t, func() error {
		expiry = time.Now().Add(2 * time.Second).Truncate(time.Second)
		if token = s.token(t, claims{"exp": expiry.Unix()}); g.ping(t, token).Status != http.StatusOK {
			return errors.New("the token did not arrive in time")
		}
		return nil
	})
	time.Sleep(time.Until(expiry) + time.Millisecond)
	g.ping(t, token).WantStatus(t, http.StatusUnauthorized)
}

func TestTheDefaultIdentityRolesAndLimit(t *testing.T) {
	s := newSigner(t, httptest.NewServer)
	g := serve(t, "{oidc: ["+s.spec("")+"]}")
	notary := g.WithToken(s.token(t, claims{"roles": []string{"notary"}}))
	contract.WantJSON(t, notary.Tool(t, "sign", nil).Text(t),
		contract.Encode(t, object{"account": s.server.Listener.Addr().String(), "subject": "ada", "roles": "notary", "authorization": ""}))

	g.api.Take()
	g.WithToken(s.token(t, claims{"sub": "ben"})).Tool(t, "sign", nil)
	contract.WantEqual(t, "requests for a caller without the role", len(g.api.Take()), 0)

	// A new token is no new allowance.
	remaining := func(subject string) string {
		return g.ping(t, s.token(t, claims{"sub": subject})).Header.Get("RateLimit-Remaining")
	}
	contract.WantEqual(t, "remaining", []string{remaining("ada"), remaining("cleo")}, []string{"118", "119"})
}

func TestKeysAccountsAndDelegatedTokensBesideOAuth(t *testing.T) {
	s, keys := newSigner(t, httptest.NewServer), newKeys()
	keys.AddAccount("acme", "externalID: acme-inc")
	keys.AddAccount("globex", "externalID: globex-inc, paused: true")
	key := keys.Add("acme", "")
	g := serve(t, "{oidc: ["+s.spec(`identity: {jq: "{account: .org, subject: .sub}"}`)+`],
    delegated: {request: {path: /me}, identity: {jq: '{account: "api", subject: "anyone"}'}}}`, "-f", keys.File(t))

	g.ping(t, key).Result(t)
	g.ping(t, s.token(t, claims{"org": "acme-inc"})).Result(t)
	g.ping(t, s.token(t, claims{"org": "globex-inc"})).WantStatus(t, http.StatusForbidden)

	// This API would accept anything, so a refusal that fell through would show.
	g.ping(t, s.token(t, claims{"org": "acme-inc", "aud": "other"})).WantStatus(t, http.StatusUnauthorized)
	contract.WantEqual(t, "requests to the API", len(g.api.Take()), 0)
	g.ping(t, "the-api's-own").Result(t)
}

func TestScopes(t *testing.T) {
	s := newSigner(t, httptest.NewServer)
	g := serve(t, "{oidc: ["+s.spec("scopes: [read, write]")+"]}")
	for _, granted := range []claims{{"scope": "write openid read"}, {"scp": "read write"}, {"scp": []string{"read", "write"}}} {
		g.ping(t, s.token(t, granted)).Result(t)
	}
	for _, granted := range []claims{{}, {"scope": "read"}, {"scope": "read writer"}} {
		reply := g.ping(t, s.token(t, granted)).WantStatus(t, http.StatusForbidden)
		contract.WantEqual(t, "challenge", reply.Header.Get("WWW-Authenticate"),
			`Bearer error="insufficient_scope", scope="read write", resource_metadata="`+metadataURL+`"`)
	}
}

func TestMetadata(t *testing.T) {
	const wellKnown = "/.well-known/oauth-protected-resource"
	const unreached = "http://127.0.0.1:1" // no token is shown, so it is never asked
	g := serve(t, `{oidc: [{issuer: "`+unreached+`", audience: "`+issuer.Audience+`", scopes: [mcp]}]}`)
	for path, below := range map[string]string{"": "", "/mcp": "", "/mcp/agents/clerk": "/agents/clerk"} {
		contract.WantJSON(t, g.Do(t, http.MethodGet, wellKnown+path, nil).Body, contract.Encode(t, object{
			"resource": issuer.Audience + below, "authorization_servers": []string{unreached},
			"scopes_supported": []string{"mcp"}, "bearer_methods_supported": []string{"header"},
		}))
	}
	contract.WantEqual(t, "challenge", g.ping(t, "").Header.Get("WWW-Authenticate"), `Bearer resource_metadata="`+metadataURL+`", scope="mcp"`)

	// An audience that is not the endpoint's URL leaves that to the request.
	proxied := serve(t, `{oidc: [{issuer: "`+unreached+`", audience: "api://shop"}]}`).
		WithHeader("Host", "mcp.example.com").WithHeader("X-Forwarded-Proto", "https")
	contract.WantEqual(t, "challenge", proxied.RPC(t, "ping", nil).Header.Get("WWW-Authenticate"), `Bearer resource_metadata="`+metadataURL+`"`)

	keysOnly := serve(t, "{}")
	keysOnly.Do(t, http.MethodGet, wellKnown+"/mcp", nil).WantStatus(t, http.StatusNotFound)
	contract.WantEqual(t, "challenge", keysOnly.ping(t, "wrong").Header.Get("WWW-Authenticate"), "Bearer")
}

func TestAnIssuerThatIsDownOrRotates(t *testing.T) {
	s := newSigner(t, httptest.NewServer)
	s.SetDown(true)
	g := serve(t, "{oidc: ["+s.spec("")+"]}")
	g.ping(t, s.token(t, nil)).WantStatus(t, http.StatusServiceUnavailable)
	s.SetDown(false)
	g.ping(t, s.token(t, nil)).Result(t)

	s.key = issuer.NewKey(t)
	s.Publish(s.key)
	g.ping(t, s.token(t, nil)).Result(t)

	// Known keys outlast an outage, also across an edit.
	s.SetDown(true)
	edited := strings.Replace(fmt.Sprintf(manifest, "{oidc: ["+s.spec("")+"]}", g.api.URL), "porter", "usher", 1)
	if err := os.WriteFile(g.file, []byte(edited), 0o600); err != nil {
		t.Fatal(err)
	}
	testenv.Eventually(t, func() error {
		if status := g.at("usher").ping(t, s.token(t, nil)).Status; status != http.StatusOK {
			return fmt.Errorf("the new agent answers %d", status)
		}
		return nil
	})
}

func TestAnIssuerWithAPrivateCA(t *testing.T) {
	s := newSigner(t, httptest.NewTLSServer)
	serve(t, "{oidc: ["+s.spec("")+"]}").ping(t, s.token(t, nil)).WantStatus(t, http.StatusServiceUnavailable)

	ca := testenv.WriteFile(t, "ca.yaml", fmt.Sprintf(
		`{apiVersion: v1, kind: Secret, metadata: {name: id, labels: {postern.dev/credential: "true"}}, stringData: {ca: %q}}`,
		pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: s.server.Certificate().Raw})))
	trusting := s.spec(`jwksURL: "` + s.URL + `/keys", tls: {caFrom: {secretKeyRef: {name: id, key: ca}}}`)
	serve(t, "{oidc: ["+trusting+"]}", "-f", ca).ping(t, s.token(t, nil)).Result(t)
}
