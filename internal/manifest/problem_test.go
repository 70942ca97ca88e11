package manifest_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/postern-mcp/postern/internal/manifest"
	"github.com/postern-mcp/postern/test/testenv"
)

func validate(t *testing.T, text string) string {
	t.Helper()
	path := testenv.WriteFile(t, "m.yaml", text)
	_, problems := manifest.Validate([]string{path}, 0, time.Now())
	return strings.ReplaceAll(problems.String(), filepath.Dir(path)+"/", "")
}

func TestOneSlipGivesOneMessageWithItsPlace(t *testing.T) {
	valid := stream(gateway, secret, account, key(1))
	for _, c := range []struct{ old, new, want string }{
		{"      request:", "      role: [a]\n      request:", "m.yaml:22: MCPGateway/shop: spec.tools[0].role: unknown field; the fields here are "},
		{"  keyHash:", "  keyhash:", "m.yaml:44: ApiKey/key-1: spec.keyhash: unknown field; write keyHash"},
		{"url: http://api.test", "url: api.test", "m.yaml:8: MCPGateway/shop: spec.upstreams[0].url: should match '^https?://'"},
		{"      url: http://api.test\n", "", "m.yaml:7: MCPGateway/shop: spec.upstreams[0].url: Required value"},
		{"spec:\n  upstreams", "spec:\n  server: {version: 1.0}\n  upstreams", "m.yaml:6: MCPGateway/shop: spec.server.version: must be a string; put the value in quotes"},
		{"name: Authorization", "name: Authorization\n          value: x", "m.yaml:10: MCPGateway/shop: spec.upstreams[0].headers[0]: set exactly one of value, secretKeyRef and accountCredential"},
		{"  name: shop", "  name: 1shop", "m.yaml:1: MCPGateway/1shop: metadata.name must be a DNS label"},
		{"  name: acme\n", "  name: Acme\n", "m.yaml:36: Account/Acme: metadata.name: a lowercase RFC 1123 subdomain"},
		{"  name: acme\n", "  name: 42\n", "m.yaml:36: Account/42: metadata.name: must be a string"},
		{"  name: acme\n", "  name: acme\n  label: {}\n", "m.yaml:37: Account/acme: metadata.label: unknown field"},
		{"/orders/{id}", "/orders/{order}", `m.yaml:22: MCPGateway/shop: spec.tools[0].request.path: tool "get_order"`},
		{"id: {type: string}", "id: {type: string, enum: [SE, NO]}", "m.yaml:20: MCPGateway/shop: spec.tools[0].input.properties.id.enum[1]: kubectl reads NO as false; put it in quotes"},
		{"id: {type: string}", "id: {type: string}\n          n: {}", "m.yaml:21: MCPGateway/shop: spec.tools[0].input.properties.n: kubectl reads the key n as false"},
		{"id: {type: string}", "id: {enum: [0123]}", "spec.tools[0].input.properties.id.enum[0]: kubectl reads a number that starts with 0"},
		{"id: {type: string}", "id: {maximum: .inf}", "maximum: is not a number that JSON can hold"},
		{`"/orders/{id}"}`, "\"/orders/{id}\"}\n      request: {path: /}", "m.yaml:22: MCPGateway/shop: spec.tools[0].request: is set again on line 23"},
		{"  keyHash:", "  roles: [a, a]\n  keyHash:", `m.yaml:44: ApiKey/key-1: spec.roles[1]: Duplicate value: "a"`},
		{`"/orders/{id}"}`, "\"/orders/{id}\"}\n      roles:", "spec.tools[0].roles: is empty, which a cluster takes for absent"},
		{`"/orders/{id}"}`, "\"/orders/{id}\"}\n      timeout: 30", "spec.tools[0].timeout: must be a length of time with its unit"},
		{"kind: ApiKey", "kind: APIKey", "m.yaml:39: ApiKey/key-1: kind: must be written ApiKey"},
		{"kind: ApiKey", "kind: Key", "m.yaml:39: Key/key-1: kind: must be one of MCPGateway, "},
		{"kind: ApiKey", "Kind: ApiKey", "m.yaml:39: ApiKey/key-1: Kind: unknown field; write kind"},
		{"postern.dev/v1alpha1\nkind: ApiKey", "postern.io/v1\nkind: ApiKey", "m.yaml:38: ApiKey/key-1: apiVersion: must be postern.dev/v1alpha1"},
		{"apiVersion: postern.dev/v1alpha1\nkind: ApiKey", "kind: ApiKey", "m.yaml:38: ApiKey/key-1: apiVersion: must be postern.dev/v1alpha1"},
		{`credential: "true"`, "credential: true", "m.yaml:29: Secret/api: metadata.labels[postern.dev/credential]: must be a string"},
		{`credential: "true"`, `credential: "false"`, `m.yaml:11: MCPGateway/shop: spec.upstreams[0].headers[0].secretKeyRef: Secret "api" does not exist or lacks the label`},
		{"  token: hunter2", "  other: hunter2", `m.yaml:11: MCPGateway/shop: spec.upstreams[0].headers[0].secretKeyRef: Secret "api" has no key "token"`},
		{"token: hunter2", `token: "hun\nter2"`, `m.yaml:11: MCPGateway/shop: spec.upstreams[0].headers[0].secretKeyRef: key "token" of Secret "api": a header cannot hold line breaks`},
		{"spec:\n  upstreams", "spec:\n  redis: {urlFrom: {secretKeyRef: {name: api, key: token}}}\n  upstreams", `m.yaml:6: MCPGateway/shop: spec.redis.urlFrom.secretKeyRef: key "token" of Secret "api": the Redis URL is not of the form`},
		{"stringData:", "data:", "m.yaml:31: Secret/api: data[token]: is not base64; plain text belongs under stringData"},
		{"stringData:", "stringdata:", "m.yaml:30: Secret/api: stringdata: unknown field; write stringData"},
		{"  tools:", "\ttools:", "m.yaml:12: not valid YAML or JSON: found character that cannot start any token; indent with spaces"},
		{valid, "```yaml\n" + valid + "```\n", "m.yaml: not valid YAML or JSON: the file starts with a code fence"},
		{valid, "// Shop\n{\n  \"kind\": \"Account\"\n}", "JSON has no comments"},
		{"  keyHash:", "  expiresAt: 2030-01-31 12:00:00\n  keyHash:", "m.yaml:44: ApiKey/key-1: spec.expiresAt: must be an RFC 3339 time"},
		{"  keyHash:", "  requestsPerMinute: '60'\n  keyHash:", "m.yaml:44: ApiKey/key-1: spec.requestsPerMinute: must be a whole number, without quotes"},
		{"naïve", "na\xefve", "save the file as UTF-8"},
		{account, stream(account, account), "m.yaml:41: Account/acme: metadata.name: is already defined at m.yaml:36"},

		{secret, "", `m.yaml:11: warning: MCPGateway/shop: spec.upstreams[0].headers[0].secretKeyRef: Secret "api" is not in these files`},
		{"accountRef: {name: acme}", "accountRef: {name: acne}", `warning: ApiKey/key-1: spec.accountRef.name: Account "acne" is not in these files`},
		{"gatewayRef: {name: shop}", "gatewayRef: {name: ship}", `warning: ApiKey/key-1: spec.gatewayRef.name: MCPGateway "ship" is not in these files`},
		{key(1), stream(key(1), strings.Replace(key(1), "key-1", "key-2", 1)), `warning: ApiKey/key-2: spec.keyHash: ApiKey "key-1" has the same hash`},
		{account, stream(account+"spec: {externalID: a}\n", strings.Replace(account, "acme", "globex", 1)+"spec: {externalID: a}\n"), `warning: Account/globex: spec.externalID: Account "acme" has the same externalID`},
		{key(1), stream(key(9), key(1), key(2), key(3), key(4), key(5), key(6), key(7), key(8)), `warning: ApiKey/key-9: Account "acme" has all of its 8 keys`},
		{"spec:\n  upstreams", "spec:\n  rateLimit: {requestsPerMinute: 2}\n  upstreams", "m.yaml:6: warning: MCPGateway/shop: spec.rateLimit: MCP clients cannot connect under a limit of 2"},
	} {
		if !strings.Contains(valid, c.old) {
			t.Fatalf("the manifests lack %q", c.old)
		}
		got := validate(t, strings.Replace(valid, c.old, c.new, 1))
		if !strings.Contains(got, c.want) || strings.Contains(got, "\n") {
			t.Errorf("with %.60q\n got: %s\nwant: %s", c.new, got, c.want)
		}
	}
}

func TestYesIsABooleanWhereOneBelongs(t *testing.T) {
	set, problems := manifest.Load(testenv.WriteFile(t, "m.yaml", account+"spec: {paused: yes}\n"))
	if len(problems) > 0 || !set.Accounts[0].Spec.Paused {
		t.Errorf("not paused: %s", problems)
	}
}

func TestAToolSetsFaultIsPlacedInItsOwnFile(t *testing.T) {
	got := validate(t, stream(`apiVersion: postern.dev/v1alpha1
kind: MCPToolSet
metadata: {name: extra}
spec:
  gatewayRef: {name: shop}
  tools:
    - {name: get_order, description: Again., request: {path: /}}
`, gateway, secret))
	if !strings.HasPrefix(got, "m.yaml:7: MCPToolSet/extra: spec.tools[0]") {
		t.Error(got)
	}
}

func TestAToolSetsWarningNamesIt(t *testing.T) {
	got := validate(t, stream(gateway, secret, `apiVersion: postern.dev/v1alpha1
kind: MCPToolSet
metadata: {name: extra}
spec:
  gatewayRef: {name: shop}
  tools:
    - {name: find, input: {properties: {q: {pattern: "(?=a)"}}}, request: {path: /}}
`))
	if !strings.Contains(got, `warning: MCPGateway/shop: MCPToolSet[extra].spec.tools[0].input: tool "find": the pattern`) {
		t.Error(got)
	}
}

func TestMessagesQuoteNoSecret(t *testing.T) {
	const password = "20271234"
	for _, text := range []string{
		strings.Replace(secret, "hunter2", password, 1),
		strings.Replace(secret, "hunter2", "0"+password, 1),
		strings.Replace(secret, "hunter2", "*"+password, 1),
		strings.Replace(secret, "hunter2", "!"+password, 1),
		strings.Replace(secret, "hunter2", "!!int x"+password, 1),
		strings.Replace(secret, "stringData:\n  token: hunter2", "data:\n  token: _"+password, 1),
		strings.Replace(secret, "stringData:\n  token: hunter2", "stringData: x"+password, 1),
		strings.Replace(key(1), "sha256:", "pst_"+password, 1),
	} {
		if got := validate(t, text); got == "" || strings.Contains(got, password) {
			t.Errorf("%s\ngives %q", text, got)
		}
	}
}

func TestLimitsGiveAClearRefusal(t *testing.T) {
	bomb := account + "x0: &x0 [a, a, a, a, a, a, a, a]\n"
	for i := 1; i < 12; i++ {
		bomb += fmt.Sprintf("x%d: &x%[1]d [%s]\n", i, strings.Repeat(fmt.Sprintf("*x%d,", i-1), 8))
	}
	for _, c := range []struct{ text, want string }{
		{bomb, "aliases expand to more than 16 MiB"},
		{strings.Replace(bomb, account, "kind: List\n", 1) + "items: *x11\n", "aliases expand to more than 16 MiB"},
		{account + "spec: &self {again: *self}\n", "an alias contains itself"},
		{account + "spec: " + strings.Repeat("[", 5000) + strings.Repeat("]", 5000), "nested more than 200 deep"},
		{strings.Repeat("[", 1_000_000), "exceeded max depth"},
		{strings.Repeat("#", 32<<20+1), "larger than 32 MiB"},
		{"kind: Deployment\n", "the files hold no resource of postern.dev/v1alpha1"},
	} {
		if got := validate(t, c.text); !strings.Contains(got, c.want) {
			t.Errorf("%.50q gives %.200q, want %q", c.text, got, c.want)
		}
	}
	if _, problems := manifest.Load("absent.yaml"); problems.String() != "absent.yaml: no such file or directory" {
		t.Error(problems)
	}
}

func BenchmarkLoadKeys(b *testing.B) {
	for _, count := range []int{1000, 10_000} {
		var keys []string
		for n := range count {
			keys = append(keys, key(n))
		}
		path := testenv.WriteFile(b, "keys.yaml", stream(keys...))
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			for b.Loop() {
				if set, problems := manifest.Load(path); len(set.Keys) != count {
					b.Fatal(problems)
				}
			}
		})
	}
}
