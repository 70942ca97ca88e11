package controllers_test

import (
	"strings"
	"testing"

	"github.com/postern-mcp/postern/internal/keys"
)

func TestTheAPIServerRefuses(t *testing.T) {
	w := newWorld(t)
	const (
		refs      = "accountRef: {name: a}, gatewayRef: {name: g}"
		requester = refs + ", source: oidc, subject: ann"
		secretRef = "{secretKeyRef: {name: s, key: k}}"
	)
	hash, other := string(keys.Hash("one")), string(keys.Hash("other"))
	upstream := func(fields string) string { return "upstreams: [{name: u, url: 'http://u', " + fields + "}]" }
	tool := func(fields string) string { return "tools: [{name: t, " + fields + "}]" }

	// Each case applies a valid spec, and then the same with one change.
	for name, c := range map[string]struct{ kind, valid, changed, message string }{
		"account-moved":       {"ApiKey", refs, "accountRef: {name: b}, gatewayRef: {name: g}", "accountRef is immutable"},
		"gateway-moved":       {"ApiKey", refs, "accountRef: {name: a}, gatewayRef: {name: h}", "gatewayRef is immutable"},
		"unrevoked":           {"ApiKey", refs + ", revoked: true", refs + ", revoked: false", "stays revoked"},
		"revocation-removed":  {"ApiKey", refs + ", revoked: true", refs, "stays revoked"},
		"hash-removed":        {"ApiKey", refs + ", keyHash: '" + hash + "'", refs, "replaced but not removed"},
		"key-for-hash":        {"ApiKey", refs, refs + ", keyHash: pst_123", "spec.keyHash"},
		"previous-alone":      {"ApiKey", refs, refs + ", previous: {keyHash: '" + other + "', expiresAt: '2030-01-01T00:00:00Z'}", "previous needs keyHash"},
		"time-in-lower-case":  {"ApiKey", refs + ", expiresAt: '2030-01-01T00:00:00.5+02:00'", refs + ", expiresAt: '2030-01-01t00:00:00z'", "spec.expiresAt"},
		"time-of-no-zone":     {"ApiKey", refs, refs + ", expiresAt: '2030-01-01T00:00:00+99:99'", "spec.expiresAt"},
		"roles-grown":         {"ApiKeyRequest", requester + ", roles: [a]", requester + ", roles: [a, admin]", "only keyHash can change"},
		"roles-added":         {"ApiKeyRequest", requester, requester + ", roles: [admin]", "only keyHash can change"},
		"subject-changed":     {"ApiKeyRequest", requester, refs + ", source: oidc, subject: bob", "only keyHash can change"},
		"hash-unapproved":     {"ApiKeyRequest", requester, requester + ", keyHash: '" + hash + "'", "only after approval"},
		"two-routes":          {"MCPGateway", "expose: {ingress: {host: a.test}}", "expose: {ingress: {host: a.test}, httpRoute: {host: a.test, parentRefs: [{name: p}]}}", "at most one of ingress and httpRoute"},
		"url-for-host":        {"MCPGateway", "expose: {baseURL: 'https://[::1]:8443'}", "expose: {ingress: {host: 'https://a.test'}}", "expose.ingress.host"},
		"ingress-snippet":     {"MCPGateway", "expose: {ingress: {host: a.test, annotations: {cert-manager.io/issuer: ca}}}", "expose: {ingress: {host: a.test, annotations: {x.io/server-snippet: z}}}", "ingress controller's rights"},
		"env-of-two-values":   {"MCPGateway", "deployment: {env: [{name: A, value: b}]}", "deployment: {env: [{name: A, value: b, valueFrom: " + secretRef + "}]}", "at most one of value and valueFrom"},
		"env-moves-the-token": {"MCPGateway", "", "deployment: {env: [{name: KUBERNETES_SERVICE_HOST, value: b}]}", "cannot be set"},
		"two-discoveries":     {"MCPGateway", upstream("mcp: {}"), upstream("mcp: {}, openapi: {url: 'http://u/doc'}"), "at most one of openapi and mcp"},
		"two-sign-ins":        {"MCPGateway", "", upstream("basicAuth: {username: a, passwordFrom: " + secretRef + "}, oauth2: {tokenURL: 'http://t', clientID: c, clientSecretFrom: " + secretRef + "}"), "at most one of basicAuth and oauth2"},
		"header-of-no-value":  {"MCPGateway", upstream("headers: [{name: A, value: b}]"), upstream("headers: [{name: A}]"), "exactly one of value"},
		"certificate-alone":   {"MCPGateway", "", upstream("tls: {certificateFrom: " + secretRef + "}"), "together"},
		"error-of-no-text":    {"MCPGateway", upstream("errors: [{status: 404, text: gone}]"), upstream("errors: [{status: 404}]"), "exactly one of text and jq"},
		"tool-of-nothing":     {"MCPGateway", tool("request: {path: /}"), tool("title: t"), "exactly one of request, steps and builtin"},
		"body-of-two-values":  {"MCPGateway", "", tool("request: {path: /, body: {argument: a, jq: b}}"), "at most one of argument and jq"},
		"paging-of-no-kind":   {"MCPGateway", "", tool("steps: [{name: s, request: {path: /}, paginate: {maxPages: 2}}]"), "exactly one of nextLink"},
	} {
		w.apply(c.kind, name, c.valid)
		if err := w.tryApply(c.kind, name, c.changed); err == nil || !strings.Contains(err.Error(), c.message) {
			t.Errorf("%s: got %v, want %q", name, err, c.message)
		}
	}

	for _, c := range []struct{ kind, name, spec, message string }{
		{"MCPGateway", strings.Repeat("a", 41), "", "at most 40 characters"},
		{"MCPGateway", "1st", "", "starts with a letter"},
		{"MCPGateway", "a.b", "", "DNS label"},
		{"ApiKey", strings.Repeat("a", 247), refs, "at most 246 characters"},
		{"ApiKeyRequest", "early", requester + ", keyHash: '" + hash + "'", "only after approval"},
	} {
		if err := w.tryApply(c.kind, c.name, c.spec); err == nil || !strings.Contains(err.Error(), c.message) {
			t.Errorf("%s %s: got %v, want %q", c.kind, c.name, err, c.message)
		}
	}
}
