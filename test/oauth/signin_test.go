package oauth_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/postern-mcp/postern/test/clients"
	"github.com/postern-mcp/postern/test/contract"
	"github.com/postern-mcp/postern/test/testenv"
)

func startProvider(t *testing.T) (issuer string) {
	t.Helper()
	provider := testenv.Start(t, clients.Script(t, "provider.ts"))
	testenv.Eventually(t, func() error {
		match := regexp.MustCompile(`issuer (\S+)\n`).FindStringSubmatch(provider.Stdout.String())
		if match == nil {
			return errors.New("the provider is starting")
		}
		issuer = match[1]
		return nil
	})
	return issuer
}

func TestTheTypeScriptClientSignsIn(t *testing.T) {
	address := testenv.FreeAddress(t)
	g := serve(t, fmt.Sprintf(`{oidc: [{issuer: %q, audience: "http://%s/mcp", scopes: [mcp], identity: {jq: "{account: .org, subject: .sub, roles}"}}]}`,
		startProvider(t), address), "--listen", address)

	signIn := func(url, tool string) (token string) {
		var answer struct {
			Result json.RawMessage
			Token  string
		}
		clients.RunJob(t, "signin.ts", object{"url": url, "tool": tool}, &answer)
		text, _ := clients.Outcome{Result: answer.Result}.Text(t)
		contract.WantJSON(t, text, `{"account":"acme-inc","subject":"ada","roles":"notary","authorization":""}`)
		return answer.Token
	}
	token := signIn(g.URL(), "sign")
	g.at("clerk").ping(t, token).Result(t)

	// A token for one agent's endpoint opens no other.
	narrow := signIn(g.at("clerk").URL(), "whoami")
	g.ping(t, narrow).WantStatus(t, http.StatusUnauthorized)
	g.at("porter").ping(t, narrow).WantStatus(t, http.StatusUnauthorized)
	g.WithToken(narrow).Do(t, http.MethodGet, "/api/whoami", nil).WantStatus(t, http.StatusUnauthorized)

	if seen := fmt.Sprint(g.api.Take(), g.server.Stdout.String(), g.server.Stderr.String()); strings.Contains(seen, token) || strings.Contains(seen, narrow) {
		t.Errorf("a token reached the upstream or a log: %s", seen)
	}
}
