package source_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/postern-mcp/postern/internal/keys"
	"github.com/postern-mcp/postern/internal/secret"
	"github.com/postern-mcp/postern/server/source"
	"github.com/postern-mcp/postern/test/testenv"
)

func document(kind, name, spec string) string {
	return fmt.Sprintf("---\n{apiVersion: postern.dev/v1alpha1, kind: %s, metadata: {name: %s}, spec: {%s}}\n", kind, name, spec)
}

func gatewayText(version, more string) string {
	return document("MCPGateway", "shop", "server: {version: "+version+"}, upstreams: [{name: api, url: 'http://api.test'}], "+more)
}

func keyText(name, more string) string {
	return document("ApiKey", name, fmt.Sprintf("accountRef: {name: acme}, gatewayRef: {name: shop}, keyHash: '%s', %s", keys.Hash(name), more))
}

var accountText = document("Account", "acme", "")

type folder struct {
	t    *testing.T
	path string
}

func (f folder) write(name, text string) {
	// As editors do.
	testenv.Check(f.t, os.WriteFile(filepath.Join(f.path, ".new"), []byte(text), 0o600))
	testenv.Check(f.t, os.Rename(filepath.Join(f.path, ".new"), filepath.Join(f.path, name)))
}

// inFolder runs a test by a clock that does not depend on the machine's speed.
func inFolder(t *testing.T, test func(t *testing.T, f folder)) {
	synctest.Test(t, func(t *testing.T) { test(t, folder{t, t.TempDir()}) })
}

func TestEditsArriveAndABadOneHoldsUpNothingElse(t *testing.T) {
	inFolder(t, func(t *testing.T, f folder) {
		f.write("gateway.yaml", gatewayText("v1", ""))
		f.write("keys.yaml", accountText+keyText("a", "")+keyText("b", ""))
		s := follow(t, source.Files{Paths: []string{f.path}, Logger: quiet})
		await(t, s, func() string { return s.atSync }, "v1 acme[a b]")

		edited := time.Now()
		f.write("more.yaml", keyText("c", ""))
		s.await(t, "v1 acme[a b c]")
		if took := time.Since(edited); took > time.Second || s.bundles != 1 {
			t.Errorf("a new key took %s, and %d bundles", took, s.bundles)
		}
		f.write("gateway.yaml", gatewayText("v2", ""))
		s.await(t, "v2 acme[a b c]")

		for i, bad := range []string{"{ not yaml", gatewayText("v3", "typo: 1"), gatewayText("v3", "definitions: {jq: 'def ('}"), gatewayText("refused", ""), ""} {
			name := fmt.Sprint("k", i)
			f.write("gateway.yaml", bad)
			f.write("keys.yaml", accountText+keyText("a", "revoked: true")+keyText(name, ""))
			s.await(t, "v2 acme[c "+name+"] stale")
		}
		f.write("gateway.yaml", gatewayText("v4", ""))
		testenv.Check(t, os.Remove(filepath.Join(f.path, "more.yaml")))
		s.await(t, "v4 acme[k4]")
		f.write("keys.yaml", keyText("k4", ""))
		s.await(t, "v4")
	})
}

func TestTheCapHoldsInFiles(t *testing.T) {
	inFolder(t, func(t *testing.T, f folder) {
		otherGateways := strings.Replace(keyText("c", ""), "name: shop", "name: other", 1)
		expiring := keyText("d", "expiresAt: "+time.Now().Add(time.Minute).UTC().Format(time.RFC3339))
		f.write("m.yaml", gatewayText("v1", "")+accountText+keyText("z", "")+otherGateways+expiring+keyText("e", ""))
		s := follow(t, source.Files{Paths: []string{f.path}, MaxKeys: 3, Logger: quiet})
		s.await(t, "v1 acme[d e]")

		f.write("newcomer.yaml", keyText("a", ""))
		time.Sleep(58 * time.Second)
		if got := s.summary(); got != "v1 acme[d e]" {
			t.Fatalf("a newcomer displaced a holder: %s", got)
		}
		s.await(t, "v1 acme[a e]")
	})
}

func TestFlagsReplaceWhatTheFilesSay(t *testing.T) {
	const inCluster = "redis: {urlFrom: {secretKeyRef: {name: redis, key: url}}, topology: Cluster}"
	const redisSecret = "---\n{apiVersion: v1, kind: Secret, metadata: {name: redis, labels: {postern.dev/credential: 'true'}}, stringData: {url: 'redis://filed'}}"
	for _, c := range []struct{ secret, flag, want string }{
		{"", "", " false"},
		{redisSecret, "", "redis://filed true"},
		{redisSecret, "redis://flag", "redis://flag false"},
	} {
		path := testenv.WriteFile(t, "m.yaml", gatewayText("v1", inCluster)+document("MCPGateway", "other", "")+c.secret)
		s := follow(t, source.Files{
			Paths: []string{path}, Gateway: "shop", Upstreams: map[string]string{"api": "http://local.test"}, RedisURL: secret.New(c.flag), Logger: quiet,
		})
		s.await(t, "v1")
		b := s.bundle
		if got := fmt.Sprint(b.RedisURL.Reveal(), " ", b.Spec.Redis != nil); got != c.want || b.Spec.Upstreams[0].URL != "http://local.test" {
			t.Errorf("got Redis %q, want %q; upstream %s", got, c.want, b.Spec.Upstreams[0].URL)
		}
	}
}

func TestAnyFaultStopsTheStart(t *testing.T) {
	const needsSecret = "redis: null, auth: {oidc: [{issuer: 'https://id.test', audience: a, tls: {caFrom: {secretKeyRef: {name: ca, key: pem}}}}]}"
	for _, c := range []struct {
		text      string
		upstreams map[string]string
		want      string
	}{
		{accountText, nil, "the files hold no MCPGateway"},
		{gatewayText("v1", "") + document("MCPGateway", "other", ""), nil, "name one of default/shop, default/other with --gateway"},
		{gatewayText("v1", "") + keyText("a", "typo: 1"), nil, "m.yaml:4: ApiKey/a: spec.typo: unknown field"},
		{gatewayText("v1", needsSecret), nil, `Secret "ca" is not in these files`},
		{gatewayText("v1", ""), map[string]string{"apo": "http://x"}, `has no upstream "apo"`},
		{gatewayText("v1", ""), map[string]string{"api": "localhost:80"}, "spec.upstreams[0].url"},
		{gatewayText("refused", ""), nil, "refused"},
	} {
		s := &sink{working: map[string][]string{}}
		err := source.Files{Paths: []string{testenv.WriteFile(t, "m.yaml", c.text)}, Upstreams: c.upstreams}.Run(t.Context(), s)
		if err == nil || !strings.Contains(err.Error(), c.want) || s.atSync != "" {
			t.Errorf("got %v, want %s; synced: %q", err, c.want, s.atSync)
		}
	}
}
