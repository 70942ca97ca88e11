package bundle_test

import (
	"strings"
	"testing"

	"k8s.io/client-go/util/cert"

	"github.com/postern-mcp/postern/api/v1alpha1"
	"github.com/postern-mcp/postern/internal/bundle"
	"github.com/postern-mcp/postern/internal/secret"
)

func TestAValueThatAServerWouldRejectIsMissing(t *testing.T) {
	const from = "{secretKeyRef: {name: s, key: bad}}"
	for _, c := range []struct{ spec, value, field, why string }{
		{"redis: {urlFrom: FROM}", "hunter2:6379", "spec.redis.urlFrom", "not of the form"},
		{"redis: {urlFrom: FROM}", "redis:hunter2:6380", "spec.redis.urlFrom", "not of the form"},
		{"redis: {urlFrom: FROM, topology: Sentinel}", "redis://hunter2", "spec.redis.urlFrom", "master_name"},
		{"redis: {urlFrom: FROM, tls: {caFrom: {secretKeyRef: {name: s, key: absent}}}}", "redis://hunter2", "spec.redis.urlFrom", "rediss://"},
		{"redis: {urlFrom: {secretKeyRef: {name: s, key: absent}}, tls: {caFrom: FROM}}", "hunter2", "spec.redis.tls.caFrom", "no PEM"},
		{"auth: {oidc: [{tls: {caFrom: FROM}}]}", "hunter2", "spec.auth.oidc[0].tls.caFrom", "no PEM"},
		{"upstreams: [{tls: {caFrom: FROM}}]", "hunter2", "spec.upstreams[0].tls.caFrom", "no PEM"},
		{"upstreams: [{tls: {certificateFrom: FROM, keyFrom: FROM}}]", "hunter2", "spec.upstreams[0].tls.certificateFrom", "do not load"},
		{"upstreams: [{headers: [FROM]}]", "hunter2\nmore", "spec.upstreams[0].headers[0]", "line breaks"},
		{"deployment: {env: [{name: A, valueFrom: FROM}]}", "hunter2\x00", "spec.deployment.env[0].valueFrom", "NUL"},
		{"cache: {envPrefix: C_}, deployment: {env: [{name: C_REDIS_URL, valueFrom: FROM}]}", "hunter2:6379", "spec.deployment.env[0].valueFrom", "not of the form"},
	} {
		gateway := parse[v1alpha1.MCPGateway]("spec: {" + strings.ReplaceAll(c.spec, "FROM", from) + "}")
		b, errs := bundle.Resolve(gateway, nil, nil, holding(map[string]string{"bad": c.value}))
		if len(errs) == 0 {
			t.Errorf("%s takes %q", c.spec, c.value)
			continue
		}
		last := errs[len(errs)-1]
		if last.Field != c.field+".secretKeyRef" || !strings.HasPrefix(last.Detail, `key "bad" of Secret "s"`) || !strings.Contains(last.Detail, c.why) || strings.Contains(last.Error(), "hunter2") {
			t.Errorf("%s: %v", c.spec, errs)
		}
		ref := v1alpha1.SecretKeyRef{Name: "s", Key: "bad"}
		b.FillFrom(&bundle.Bundle{Secrets: map[v1alpha1.SecretKeyRef]secret.Value{ref: secret.New("last good")}})
		if got := b.Secrets[ref].Reveal(); got != "last good" {
			t.Errorf("%s keeps %q", c.spec, got)
		}
	}
}

func TestACertificateAndItsKeyRotateTogether(t *testing.T) {
	gateway := parse[v1alpha1.MCPGateway](`spec: {upstreams: [{tls: {
  certificateFrom: {secretKeyRef: {name: s, key: crt}}, keyFrom: {secretKeyRef: {name: s, key: key}}}}]}`)
	pair := func() map[string]string {
		certificate, key, err := cert.GenerateSelfSignedCertKey("client", nil, nil)
		if err != nil {
			t.Fatal(err)
		}
		return map[string]string{"crt": string(certificate), "key": string(key)}
	}
	old, fresh := pair(), pair()
	last, errs := bundle.Resolve(gateway, nil, nil, holding(old))
	if len(errs) > 0 {
		t.Fatal(errs)
	}
	for name, halfway := range map[string]map[string]string{"no key": {"crt": fresh["crt"]}, "the old key": {"crt": fresh["crt"], "key": old["key"]}} {
		b, errs := bundle.Resolve(gateway, nil, nil, holding(halfway))
		b.FillFrom(last)
		if _, err := b.TLSConfig(b.Spec.Upstreams[0].TLS); err != nil || len(errs) != 1 {
			t.Errorf("a new certificate with %s: %v, %v", name, errs, err)
		}
	}
}
