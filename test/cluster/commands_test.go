package cluster_test

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/postern-mcp/postern/internal/inspect"
	"github.com/postern-mcp/postern/test/contract"
	"github.com/postern-mcp/postern/test/testenv"
	"github.com/postern-mcp/postern/test/testenv/kube"
)

func (w *world) wantMatch(text string, patterns ...string) {
	w.Helper()
	for _, pattern := range patterns {
		if !regexp.MustCompile(pattern).MatchString(text) {
			w.Fatalf("no %s in:\n%s", pattern, text)
		}
	}
}

func (w *world) create(kind, name, spec string) {
	w.Helper()
	text := fmt.Sprintf("apiVersion: postern.dev/v1alpha1\nkind: %s\nmetadata: {name: %s}\nspec: {%s}\n", kind, name, spec)
	w.kubectl("create", "-f", testenv.WriteFile(w, "object.yaml", text))
}

// shows waits until a command line's output matches.
func (w *world) shows(line, pattern string) testenv.Result {
	w.Helper()
	var result testenv.Result
	testenv.Eventually(w, func() error {
		if result = testenv.Run(w, w.command(strings.Fields(line)...)); !regexp.MustCompile(pattern).MatchString(result.Stdout) {
			return errors.New("no " + pattern + " in:\n" + result.Stdout + result.Stderr)
		}
		return nil
	})
	return result
}

func TestARaceForTheLastSlotsLeavesNothingBehind(t *testing.T) {
	t.Parallel()
	w := newWorld(t).serve()
	var racers []*testenv.Process
	for range 12 {
		racers = append(racers, testenv.Start(t, w.command("key", "create", "--account", "acme")))
	}
	winners := 0
	for _, racer := range racers {
		if racer.Wait(t) == 0 {
			winners++
			w.await(strings.TrimSpace(racer.Stdout.String()), 200)
		} else {
			w.wantMatch(racer.Stdout.String()+racer.Stderr.String(), `^postern: KeyLimitReached: Account "acme" has all of its 8 keys`)
		}
	}
	names := strings.Fields(w.kubectl("get", "apikeys", "-o", "jsonpath={.items[*].metadata.name}"))
	contract.WantEqual(t, "winners and ApiKeys", []int{winners, len(names)}, []int{8, 8})
	w.shows("account list", `acme +Active +8/8 +0 `)

	w.create("ApiKey", "waiting", "accountRef: {name: acme}, gatewayRef: {name: shop}, keyHash: 'sha256:"+strings.Repeat("a", 64)+"'")
	w.wantMatch(w.refuses("key rotate waiting", "KeyLimitReached").Stderr, "neither the old key nor the new one works")

	w.postern("key revoke waiting " + names[0])
	w.await(w.postern("key create --account acme"), 200)
}

func TestARefusedKeyIsExplainedAndRemoved(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.refuses("key create --account acne", `Account "acne" does not exist`)
	w.refuses("key create --account acme --gateway ship", `"ship" not found`)
	w.refuses("key create --account acme -n kube-system", `namespace "kube-system" has no MCPGateway`)
	w.refuses("key create --account acme --expires 2020-01-01", "--expires must be in the future")
	w.refuses("key create --account acme --requests-per-minute=-1", "must be at least 1")
	w.refuses("key create --account acme --requests-per-minute=0", "must be at least 1")
	w.refuses("key list --account nope", `Account "nope" does not exist`)
	w.refuses("key list -A --gateway nope", `MCPGateway "nope" does not exist`)
	w.refuses("key creat", `unknown command "creat"`)
	w.operator.Kill()
	w.refuses("key create --account acme --timeout 200ms", "check that it is running")
	contract.WantEqual(t, "keys", w.postern("key list -o json"), "[]")
	w.wantMatch(w.refuses("account pause acne acme", `"acne" not found`).Stdout, "^Account acme paused\n$")
	w.wantMatch(w.postern("account list -A"), w.namespace+` +acme +Paused`)
	w.wantMatch(w.succeeded(testenv.Run(t, w.command("__complete", "account", "resume", ""))), "^acme\n:4$")
}

func TestRotationKeepsTheQuotaAndListShowsIt(t *testing.T) {
	t.Parallel()
	w := newWorld(t).serve().asPods()
	created := w.fields(w.postern("key create ci --account acme --role a,b --expires 2100-01-01 --requests-per-minute 100 -o json"))
	first := created["key"]
	w.wantMatch(first+" "+created["name"], `^shop_[0-9a-f]{64} ci$`)
	w.postern("key create idle --account acme")
	w.await(first, 200)
	second := w.postern("key rotate ci --overlap 1h")
	w.await(second, 200)
	w.await(first, 200)
	// Unless the machine is so slow that a minute has passed, six calls count.
	w.wantMatch(w.postern("key list"),
		`ci +acme +shop +Admitted +a,b +2100-01-01T00:00:00Z +\S+ ago +9[4-9]/100\n`, `idle +acme +shop +Admitted +- +never +(never|not in \S+) +all`)
	w.create("Account", "globex", "")
	contract.WantEqual(t, "another account's keys", w.postern("key list --account globex -o json"), "[]")

	third := w.postern("key rotate ci --overlap 0")
	w.await(third, 200)
	w.await(second, 401)
	w.await(first, 401)
	w.postern("key revoke ci")
	w.refuses("key rotate ci", "revoked or expired")

	w.servers[1].Kill()
	result := testenv.Run(t, w.command("key", "list"))
	w.wantMatch(w.succeeded(result), `ci +acme +shop +Revoked .* unknown +-\n`)
	w.wantMatch(result.Stderr, "warning: .* is unknown: pod shop-1")
}

func TestRotatingTwiceWithoutAnOperatorKeepsTheKeyInUse(t *testing.T) {
	t.Parallel()
	w := newWorld(t).serve()
	key, other := w.postern("key create ci --account acme"), w.postern("key create other --account acme")
	w.await(other, 200)
	w.operator.Kill()
	for range 2 {
		w.refuses("key rotate ci --timeout 2s", "does not work yet")
	}
	// Changes arrive in order, so once this one has, the rotations have too.
	w.postern("key revoke other")
	w.await(other, 401)
	w.await(key, 200)
}

func TestEndingADuplicateSaysThatItsKeyMayLiveOn(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.postern("key create ci --account acme")
	hash := w.kubectl("get", "apikey", "ci", "-o", "jsonpath={.spec.keyHash}")
	for verb, says := range map[string]string{"revoke": "ApiKey revoke: It was a duplicate", "rotate": "has stopped. It was a duplicate"} {
		w.create("ApiKey", verb, "accountRef: {name: acme}, gatewayRef: {name: shop}, keyHash: '"+hash+"'")
		w.shows("key list", verb+" +acme +shop +DuplicateKeyHash")
		w.wantMatch(testenv.Run(t, w.command("key", verb, verb)).Stderr, says)
	}
}

func TestAKeyIsRequestedApprovedAndCollected(t *testing.T) {
	t.Parallel()
	w := newWorld(t).serve()
	key := w.postern("key create --account acme --subject ada --role reader")
	w.await(key, 200)
	name := w.fields(w.caller(0, key).Tool(t, "request_key", contract.Object{"purpose": "CI"}).Text(t))["request"]
	w.kubectl("patch", "apikeyrequest", name, "--subresource=status", "--type=merge",
		"--patch=status: {conditions: [{type: Approved, status: Unknown, reason: InReview, message: '', lastTransitionTime: '2020-01-01T00:00:00Z'}]}")
	w.shows("status", `"ada" of Account "acme" asks for a key with the roles \["reader"\], for "CI"\n +Next: postern key approve -n \S+ `+name)
	w.postern("key approve " + name)
	w.await(w.fields(w.caller(1, key).Tool(t, "collect_key", nil).Text(t))["key"], 200)
	again := w.fields(w.caller(0, key).Tool(t, "collect_key", nil).Text(t))
	contract.WantEqual(t, "a second collection", again["state"]+again["key"], "Collected")
	w.shows("key list", name+`-\w+ +acme +shop +Admitted +reader `)
}

func TestStatusNamesTheFaultAndTheNextStep(t *testing.T) {
	t.Parallel()
	w := newWorld(t).serve().asPods()
	// No pods start here, which is a fault of its own.
	result := w.shows("status shop", `Fault +Progressing: .*\n +Next: kubectl -n \S+ describe pods -l `)
	w.wantMatch(fmt.Sprint(result.Code, result.Stdout), `^1MCPGateway `+w.namespace+`/shop`, "It has no keys")
	w.refuses("status ship", `no MCPGateway "ship"`)
	w.refuses("status -n kube-system", "no MCPGateways;")

	w.postern("key create --account acme")
	w.shows("status", "Keys +1 working")
	w.postern("account pause acme")
	w.shows("status", `(?s)Keys +0 working.*paused or disabled: 1`)
	w.kubectl("scale", "mcpgateway", "shop", "--replicas=0")
	w.shows("status", `Fault +ScaledToZero: .*\n +Next: kubectl -n \S+ scale mcpgateway shop --replicas 2`)

	w.redis.Kill()
	w.shows("status", "Fault +Pod shop-0 cannot reach Redis")
	w.kubectl("patch", "mcpgateway", "shop", "--type=json", `--patch=[{"op":"replace","path":"/spec/tools/0/request/path","value":"/{id}"}]`)
	w.shows("status", `Fault +InvalidSpec: .*tools\[0\].request.path.*\n +Next: Correct the spec`)
	w.kubectl("label", "secret", "redis", "postern.dev/credential-")
	w.shows("status", `Fault +SecretNotResolved: .*\n +Next: Create the Secret, or label it: kubectl .* secret redis postern`)

	w.operator.Kill()
	w.kubectl("patch", "mcpgateway", "shop", "--type=merge", `--patch={"spec":{"server":{"version":"2"}}}`)
	gateways := contract.Decode[[]inspect.Gateway](t, w.refuses("status -o json", "found faults").Stdout)
	w.wantMatch(gateways[0].Faults[0].Next, "^Check that the operator runs")
}

func TestStatusNoticesAMissingOperator(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.postern("key create --account acme")
	w.shows("status", "shop: Progressing")
	w.operator.Kill()
	const missing = `Fault +The operator has not seen the present version of %s, so it may not be running\n +Next: Check that the operator runs`
	w.create("ApiKey", "new", "accountRef: {name: acme}, gatewayRef: {name: shop}")
	w.shows("status", fmt.Sprintf(missing, `ApiKey "new"`))
	w.postern("account pause acme")
	w.create("MCPToolSet", "more", "gatewayRef: {name: shop}, tools: [{name: more, request: {path: /}}]")
	w.shows("status", fmt.Sprintf(missing, `MCPToolSet "more", Account "acme", ApiKey "new"`))
	w.create("MCPGateway", "fresh", "")
	w.shows("status fresh", fmt.Sprintf(missing, `MCPGateway "fresh", Account "acme"`))
}

func TestStatusNoticesWhatAnIngressLacks(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	expose := func(ingress string) {
		w.kubectl("patch", "mcpgateway", "shop", "--type=merge", "--patch=spec: {expose: {ingress: {host: shop.test, "+ingress+"}}}")
	}
	expose("")
	w.shows("status", `Note +The Ingress names no class .*\n +Next: Install an ingress controller`)
	w.kubectl("create", "-f", testenv.WriteFile(t, "class.yaml", "apiVersion: networking.k8s.io/v1\nkind: IngressClass\nmetadata: {name: traefik}\nspec: {controller: a.test/b}"))
	t.Cleanup(func() { w.kubectl("delete", "ingressclass", "traefik") })
	expose("className: trafik, tlsSecretName: shop-tls")
	w.shows("status", `Fault +IngressClass "trafik" does not exist.*\n +Next: .*className to one of: traefik\n`+
		` +Fault +Secret "shop-tls", .* does not exist\n +Next: kubectl -n \S+ create secret tls shop-tls `)
	expose("className: traefik, annotations: {cert-manager.io/issuer: ca}")
	w.shows("status", `Next: kubectl -n \S+ describe certificate shop-tls`)
	w.kubectl("create", "secret", "generic", "shop-tls")
	if shown := w.shows("status", "MCPGateway").Stdout; strings.Contains(shown, "Ingress") || strings.Contains(shown, "shop-tls") {
		t.Errorf("nothing is lacking, but:\n%s", shown)
	}
}

func TestStatusNoticesWhatHasNoParent(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.create("MCPToolSet", "stray", "gatewayRef: {name: ship}, tools: [{name: more, request: {path: /}}]")
	w.shows("status", `Note +MCPToolSet "stray" belongs to no gateway: MCPGateway "ship"`)

	w.kubectl("apply", "--server-side", "-f", kube.HTTPRouteCRD(t))
	w.kubectl("wait", "--for=condition=Established", "crd/httproutes.gateway.networking.k8s.io")
	w.kubectl("patch", "mcpgateway", "shop", "--type=merge", "--patch=spec: {expose: {httpRoute: {host: shop.test, parentRefs: [{name: edge, namespace: infra}]}}}")
	w.shows("status", `Fault +Gateway infra/edge has not taken the HTTPRoute.*\n +Next: .*kubectl -n infra describe gateway edge`)
	w.kubectl("patch", "httproute", "shop-postern", "--subresource=status", "--type=merge", "--patch=status: {parents: [{parentRef: {name: edge}, controllerName: a.test/b, "+
		"conditions: [{type: Accepted, status: 'True', reason: Accepted, message: '', lastTransitionTime: '2020-01-01T00:00:00Z'}]}]}")
	if shown := w.shows("status", "MCPGateway").Stdout; strings.Contains(shown, "HTTPRoute") {
		t.Errorf("the route is taken, but:\n%s", shown)
	}
}
