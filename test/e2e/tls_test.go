//go:build e2e

package e2e

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net/http"
	"os"
	"testing"

	"k8s.io/client-go/util/cert"

	"github.com/postern-mcp/postern/test/contract"
	"github.com/postern-mcp/postern/test/testenv"
	"github.com/postern-mcp/postern/test/testenv/live"
)

func ingressTLS(t *testing.T, g *live.Gateway, key string) {
	chain, private, err := cert.GenerateSelfSignedCertKey(g.Host, nil, nil)
	testenv.Check(t, err)
	g.Kubectl(t, "create", "secret", "tls", "host", "--cert", testenv.WriteFile(t, "tls.crt", string(chain)), "--key", testenv.WriteFile(t, "tls.key", string(private)))
	g.Patch(t, g.Object, "spec: {expose: {ingress: {tlsSecretName: host}}}")
	g.AwaitReady(t, g.Object)
	contract.WantEqual(t, "status.url", g.Get(t, "{.status.url}", g.Object), "https://"+g.Host+"/api/mcp")

	trusted := x509.NewCertPool()
	trusted.AppendCertsFromPEM(chain)
	client := &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: trusted, ServerName: g.Host}}}
	request, err := http.NewRequest(http.MethodGet, cmp.Or(os.Getenv("INGRESS_TLS_URL"), "https://127.0.0.1")+"/api/v1/dossiers", nil)
	testenv.Check(t, err)
	request.Host = g.Host
	request.Header.Set("Authorization", "Bearer "+key)
	testenv.Eventually(t, func() error {
		response, err := client.Do(request)
		if err != nil {
			return err
		}
		defer response.Body.Close()
		return mentions(fmt.Sprint(response.StatusCode), "200")
	})
}
