package controllers_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	eventsv1 "k8s.io/api/events/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/postern-mcp/postern/api/v1alpha1"
	"github.com/postern-mcp/postern/controllers/render"
	"github.com/postern-mcp/postern/internal/bundle"
	"github.com/postern-mcp/postern/test/testenv"
)

func TestABadEditLeavesTheOldToolsServingAndCredentialsRotating(t *testing.T) {
	w := operated(t)
	w.credential("api", "first\n")
	w.shop(tokenUpstream, tools("orders"))
	w.pods()
	awaitReason[v1alpha1.MCPGateway](w, "shop", "Serving", "http://shop-postern."+w.namespace+".svc:8080/mcp")
	w.awaitConfig(hasToken("first"))
	pods := await[appsv1.Deployment](w, server).Generation

	w.shop(tokenUpstream, brokenTools)
	gateway := awaitReason[v1alpha1.MCPGateway](w, "shop", "InvalidSpec", "broken", "response.jq", "last good config")
	if conditions := gateway.Status.Conditions; !meta.IsStatusConditionFalse(conditions, "Accepted") || !meta.IsStatusConditionTrue(conditions, "Programmed") {
		t.Errorf("conditions after a bad edit: %+v", conditions)
	}
	w.eventually(func() error {
		var events eventsv1.EventList
		testenv.Check(w, w.List(t.Context(), &events, client.InNamespace(w.namespace)))
		return testenv.Equal("a warning", slices.ContainsFunc(events.Items, func(e eventsv1.Event) bool { return e.Reason == "InvalidSpec" && e.Type == "Warning" }), true)
	})

	// The last good spec is in the Secret, not in the operator's memory.
	w.stop()
	w.start()
	patch[corev1.Secret](w, "api", "stringData: {token: second}")
	w.awaitConfig(func(config *bundle.Bundle) error {
		return errors.Join(hasToken("second")(config), hasTools("orders")(config))
	})

	w.shop(tokenUpstream, tools("orders", "refunds"))
	w.awaitConfig(hasTools("orders refunds"))
	awaitReason[v1alpha1.MCPGateway](w, "shop", "Serving")
	testenv.Want(w, "the Deployment's generation", await[appsv1.Deployment](w, server).Generation, pods)
}

func TestAMalformedRedisURLStopsNoOtherCredential(t *testing.T) {
	w := operated(t)
	w.credential("api", "first")
	w.credential("redis", "redis://redis:6379")
	w.shop(tokenUpstream, tools("orders"), "redis: {urlFrom: {secretKeyRef: {name: redis, key: token}}}")
	w.awaitConfig(hasToken("first"))

	patch[corev1.Secret](w, "redis", "stringData: {token: 'myredis:6379'}")
	gateway := awaitReason[v1alpha1.MCPGateway](w, "shop", "SecretNotResolved", `key "token" of Secret "redis"`, "not of the form", "last good config")
	testenv.Want(w, "the value in status", strings.Contains(fmt.Sprint(gateway.Status), "myredis"), false)
	patch[corev1.Secret](w, "api", "stringData: {token: second}")
	w.awaitConfig(func(config *bundle.Bundle) error {
		return errors.Join(hasToken("second")(config), testenv.Equal("the URL", config.RedisURL.Reveal(), "redis://redis:6379"))
	})
}

func TestAConfigSecretLostDuringABadEditIsExplained(t *testing.T) {
	w := operated(t)
	w.shop(plainUpstream, tools("orders"))
	w.pods()
	awaitReason[v1alpha1.MCPGateway](w, "shop", "Serving")
	w.shop(plainUpstream, brokenTools)
	awaitReason[v1alpha1.MCPGateway](w, "shop", "InvalidSpec", "goes on serving")
	remove[corev1.Secret](w, configName)
	awaitReason[v1alpha1.MCPGateway](w, "shop", "InvalidSpec", configName, "only in the running pods")
	w.shop(plainUpstream, tools("orders"))
	w.awaitConfig(hasTools("orders"))
}

func TestOnlyLabelledSecretsAreRead(t *testing.T) {
	w := operated(t)
	w.create(&corev1.Secret{ObjectMeta: w.named("api"), StringData: map[string]string{"token": "private"}})
	env := "deployment: {env: [{name: TOKEN, valueFrom: {secretKeyRef: {name: api, key: token}}}]}"
	w.shop(tokenUpstream, tools("orders"), env)
	awaitReason[v1alpha1.MCPGateway](w, "shop", "SecretNotResolved", "spec.upstreams[0].headers[0]", "spec.deployment.env[0]", v1alpha1.CredentialLabel)
	awaitGone[corev1.Secret](w, configName)
	awaitGone[appsv1.Deployment](w, server)

	patch[corev1.Secret](w, "api", "metadata: {labels: {postern.dev/credential: 'true'}}")
	w.awaitConfig(hasToken("private"))
	started := await[appsv1.Deployment](w, server).Generation

	// A variable is read only at the start, so its Secret does restart the pods.
	patch[corev1.Secret](w, "api", "stringData: {token: rotated}")
	w.eventually(func() error {
		return testenv.Equal("generation", await[appsv1.Deployment](w, server).Generation, started+1)
	})

	patch[corev1.Secret](w, "api", "{metadata: {labels: null}, stringData: {token: private-again}}")
	awaitReason[v1alpha1.MCPGateway](w, "shop", "SecretNotResolved", "last good config")
	w.awaitConfig(hasToken("rotated"))
	testenv.Want(w, "the variable", string(await[corev1.Secret](w, configName).Data["env.TOKEN"]), "rotated")
}

func TestAnAccountsCredentialStopsOnlyThatAccount(t *testing.T) {
	w := operated(t)
	w.shop("upstreams: [{name: api, url: 'http://api', headers: [{name: Authorization, accountCredential: api}]}]", tools("orders"))
	w.pods()
	hasCredentials := func(wanted string) func(*bundle.Bundle) error {
		return func(config *bundle.Bundle) error {
			var got []string
			for name, value := range config.AccountCredentials {
				got = append(got, fmt.Sprint(name.Account, "/", name.Name, "=", value.Reveal()))
			}
			slices.Sort(got)
			return testenv.Equal("credentials", strings.Join(got, " "), wanted)
		}
	}
	w.credential("acme", "a")
	w.apply("Account", "acme", "credentials: [{name: api, secretKeyRef: {name: acme, key: token}}, {name: unused, secretKeyRef: {name: acme, key: token}}]")
	w.apply("Account", "globex", "credentials: [{name: api, secretKeyRef: {name: globex, key: token}}]")
	awaitReason[v1alpha1.Account](w, "globex", "SecretNotResolved", `Secret "globex"`)
	w.awaitConfig(hasCredentials("acme/api=a"))
	awaitReason[v1alpha1.MCPGateway](w, "shop", "Serving")

	w.credential("globex", "g")
	awaitReason[v1alpha1.Account](w, "globex", "Active")
	w.awaitConfig(hasCredentials("acme/api=a globex/api=g"))
	w.apply("Account", "acme", "")
	w.awaitConfig(hasCredentials("globex/api=g"))
	remove[corev1.Secret](w, "globex")
	w.awaitConfig(hasCredentials(""))
}

func TestStatusFollowsThePods(t *testing.T) {
	w := operated(t)
	w.shop(plainUpstream, tools("orders"))
	awaitReason[v1alpha1.MCPGateway](w, "shop", "Progressing", "servers to start")

	first, second := w.pod("a", render.ComponentServer), w.pod("b", render.ComponentServer)
	awaitReason[v1alpha1.MCPGateway](w, "shop", "Progressing", "Valkey")
	w.pod("valkey", render.ComponentValkey)
	awaitReason[v1alpha1.MCPGateway](w, "shop", "Serving")

	second.Store(&bundle.Report{Revision: "older"})
	awaitReason[v1alpha1.MCPGateway](w, "shop", "Progressing", "load the config")
	second.Store(&bundle.Report{Revision: "older", Error: "bad Redis URL"})
	awaitReason[v1alpha1.MCPGateway](w, "shop", "ConfigRejected", `Pod "b"`, "bad Redis URL")

	first.Store(&bundle.Report{Tools: 7, Upstreams: []v1alpha1.UpstreamStatus{{Name: "api", Healthy: true}}, Warnings: []string{"odd"}})
	second.Store(&bundle.Report{Tools: 7, Upstreams: []v1alpha1.UpstreamStatus{{Name: "api", Message: "refused"}}, RedisDown: true})
	w.eventually(func() error {
		status := awaitReason[v1alpha1.MCPGateway](w, "shop", "Serving").Status
		return testenv.Equal("status", fmt.Sprintf("%d tools, %d/%d, %v, %.30q", status.Tools, status.ReadyReplicas, status.Replicas, status.Upstreams, status.Warnings),
			`7 tools, 2/2, [{api false refused 0 0 []}], ["odd" "a server cannot reach Redis, a"]`)
	})

	pod := await[corev1.Pod](w, "b")
	pod.Status = corev1.PodStatus{ContainerStatuses: []corev1.ContainerStatus{{
		Name: "main", State: corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: "ImagePullBackOff", Message: "no such image"}},
	}}}
	testenv.Check(w, w.Status().Update(t.Context(), pod))
	awaitReason[v1alpha1.MCPGateway](w, "shop", "PodsFailing", "ImagePullBackOff", "no such image")

	w.shop(plainUpstream, tools("orders"), "deployment: {replicas: 0}")
	awaitReason[v1alpha1.MCPGateway](w, "shop", "ScaledToZero")
}

func TestALimitThatNoClientCanConnectUnderIsAWarning(t *testing.T) {
	w := operated(t)
	w.shop(plainUpstream, tools("orders"), "rateLimit: {requestsPerMinute: 2}")
	warnings := awaitReason[v1alpha1.MCPGateway](w, "shop", "Progressing").Status.Warnings
	if !strings.Contains(strings.Join(warnings, " "), "connect") {
		t.Errorf("warnings: %q", warnings)
	}
}

func TestToolSets(t *testing.T) {
	w := operated(t)
	set := func(name, tools string) { w.apply("MCPToolSet", name, "gatewayRef: {name: shop}, "+tools) }
	set("billing", tools("invoices"))
	awaitReason[v1alpha1.MCPToolSet](w, "billing", "GatewayNotFound")
	w.shop(plainUpstream, tools("orders"))
	w.pods()
	set("support", tools("tickets", "refunds"))
	w.awaitConfig(hasTools("orders invoices tickets refunds"))

	// A typo keeps the set's last good tools, and blocks neither another set nor the gateway.
	set("billing", brokenTools)
	billing := awaitReason[v1alpha1.MCPToolSet](w, "billing", "InvalidSpec", "broken", "last good tools")
	testenv.Want(w, "billing's tools", billing.Status.Tools, 1)
	set("support", tools("tickets", "refunds", "chats"))
	w.shop(plainUpstream, tools("orders", "stock"))
	w.awaitConfig(hasTools("orders stock invoices tickets refunds chats"))
	awaitReason[v1alpha1.MCPGateway](w, "shop", "Serving")

	// The older set wins a name, and the newer loses only that tool.
	set("billing", tools("invoices", "refunds"))
	awaitReason[v1alpha1.MCPToolSet](w, "billing", "Accepted")
	awaitReason[v1alpha1.MCPToolSet](w, "support", "InvalidSpec", "refunds")
	w.awaitConfig(hasTools("orders stock invoices refunds tickets chats"))

	remove[v1alpha1.MCPToolSet](w, "billing")
	awaitReason[v1alpha1.MCPToolSet](w, "support", "Accepted")
	w.awaitConfig(hasTools("orders stock tickets refunds chats"))

	patch[v1alpha1.MCPToolSet](w, "support", "spec: {gatewayRef: {name: other}}")
	w.awaitConfig(hasTools("orders stock"))
}
