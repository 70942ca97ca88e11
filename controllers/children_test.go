package controllers_test

import (
	"fmt"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	autoscalingv1 "k8s.io/api/autoscaling/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	policyv1 "k8s.io/api/policy/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	"github.com/postern-mcp/postern/api/v1alpha1"
	"github.com/postern-mcp/postern/test/testenv"
	"github.com/postern-mcp/postern/test/testenv/kube"
)

const everyChild = `deployment: {
	labels: {a: "1", b: "2", c: "3", d: "4", e: "5", f: "6"}, annotations: {g: "", h: "8"},
	env: [{name: EMPTY}, {name: PRICE, value: "$5"}], resources: {requests: {cpu: "0.1", memory: 1000Ki}, limits: {memory: 1073741824}},
	tolerations: [{operator: Exists}], spread: [{topologyKey: rack, required: true}]},
	expose: {ingress: {host: shop.test, tlsSecretName: tls}, networkPolicy: {from: [{namespaceSelector: {}}]}}`

func TestNothingIsWrittenWhenNothingChanged(t *testing.T) {
	w := operated(t)
	w.shop(plainUpstream, tools("orders"), everyChild)
	w.apply("MCPToolSet", "billing", "gatewayRef: {name: shop}, "+tools("invoices"))
	w.apply("Account", "acme", "")
	w.generatedKey("ci", "acme")
	w.pods()
	awaitReason[v1alpha1.ApiKey](w, "ci", "Admitted")

	w.awaitConfig(hasTools("orders invoices"))
	awaitReason[v1alpha1.MCPToolSet](w, "billing", "Accepted")
	w.eventually(func() error {
		mirror := await[v1alpha1.Account](w, "acme").Annotations[v1alpha1.AdmittedKeysAnnotation]
		return testenv.Equal("mirrored", strings.Contains(mirror, "ci=sha256"), true)
	})
	awaitReason[v1alpha1.MCPGateway](w, "shop", "Serving")
	writes := w.settle()
	gateway := awaitReason[v1alpha1.MCPGateway](w, "shop", "Serving", "https://shop.test/mcp")
	testenv.Want(w, "the gateway's generation", gateway.Generation, 1)

	for i := range 20 {
		patch[appsv1.Deployment](w, server, fmt.Sprintf("spec: {template: {metadata: {annotations: {foreign: '%d'}}}}", i))
	}
	w.stop()
	w.start()
	// A new account shows when the restarted operator is at work. It costs its status, twice if the cache lags.
	w.apply("Account", "globex", "")
	awaitReason[v1alpha1.Account](w, "globex", "Active")
	if extra := w.settle() - writes; extra > 3 {
		t.Errorf("%d writes after the first pass", extra)
	}
	testenv.Want(w, "the gateway's version", await[v1alpha1.MCPGateway](w, "shop").ResourceVersion, gateway.ResourceVersion)
	writes = w.settle()
	patch[appsv1.Deployment](w, server, "spec: {template: {metadata: {annotations: {foreign: last}}}}")
	testenv.Want(w, "writes", w.settle(), writes)

	w.shop(plainUpstream, tools("orders"))
	w.eventually(func() error {
		return testenv.Equal("annotations", fmt.Sprint(await[appsv1.Deployment](w, server).Spec.Template.Annotations), "map[foreign:last]")
	})
}

func TestDriftIsRepaired(t *testing.T) {
	w := operated(t)
	w.shop(plainUpstream, tools("orders"), everyChild)
	await[networkingv1.Ingress](w, server)

	deployment := await[appsv1.Deployment](w, server)
	deployment.Spec.Template.Spec.Containers[0].Image = "other"
	deployment.Labels = nil
	testenv.Check(w, w.Update(t.Context(), deployment))
	role := await[rbacv1.Role](w, server)
	rules := len(role.Rules)
	role.Rules = append(role.Rules, rbacv1.PolicyRule{APIGroups: []string{""}, Resources: []string{"secrets"}, Verbs: []string{"get"}})
	testenv.Check(w, w.Update(t.Context(), role))
	patch[corev1.Secret](w, configName, "stringData: {bundle.json.gz: garbage}")
	remove[policyv1.PodDisruptionBudget](w, server)
	remove[corev1.Service](w, server)

	w.awaitConfig(hasTools("orders"))
	await[policyv1.PodDisruptionBudget](w, server)
	await[corev1.Service](w, server)
	w.eventually(func() error { return testenv.Equal("rules", len(await[rbacv1.Role](w, server).Rules), rules) })
	w.eventually(func() error {
		return testenv.Equal("image", await[appsv1.Deployment](w, server).Spec.Template.Spec.Containers[0].Image, "postern:test")
	})
}

func TestALabelAddedToASelectorIsRemoved(t *testing.T) {
	w := operated(t)
	w.shop(plainUpstream, tools("orders"), everyChild)
	service, policy := await[corev1.Service](w, server), await[networkingv1.NetworkPolicy](w, server)
	patch[corev1.Service](w, server, "spec: {selector: {foreign: label}}")
	patch[networkingv1.NetworkPolicy](w, server, "spec: {podSelector: {matchLabels: {foreign: label}}}")
	w.eventually(func() error {
		return testenv.Equal("selectors", fmt.Sprint(await[corev1.Service](w, server).Spec.Selector, await[networkingv1.NetworkPolicy](w, server).Spec.PodSelector.MatchLabels),
			fmt.Sprint(service.Spec.Selector, policy.Spec.PodSelector.MatchLabels))
	})
}

func TestChildrenGoWhenNoLongerWanted(t *testing.T) {
	w := operated(t)
	w.shop(plainUpstream, tools("orders"), everyChild)
	await[networkingv1.Ingress](w, server)
	w.credential("redis", "redis://redis:6379")
	w.shop(plainUpstream, tools("orders"), "redis: {urlFrom: {secretKeyRef: {name: redis, key: token}}}")
	awaitGone[networkingv1.Ingress](w, server)
	awaitGone[networkingv1.NetworkPolicy](w, server)
	awaitGone[networkingv1.NetworkPolicy](w, valkey)
	awaitGone[appsv1.Deployment](w, valkey)
	awaitGone[corev1.Service](w, valkey)
	awaitGone[corev1.Secret](w, valkey)
}

func TestScaleSurvivesApplyingTheManifestAgain(t *testing.T) {
	w := operated(t)
	w.shop(plainUpstream, tools("orders"))
	gateway := awaitReason[v1alpha1.MCPGateway](w, "shop", "Progressing")
	var scale autoscalingv1.Scale
	testenv.Check(w, w.SubResource("scale").Get(t.Context(), gateway, &scale))
	if scale.Spec.Replicas != 2 || !strings.Contains(scale.Status.Selector, "postern.dev/gateway=shop") {
		t.Fatalf("scale: %+v", scale)
	}
	scale.Spec.Replicas, scale.ResourceVersion = 5, ""
	testenv.Check(w, w.SubResource("scale").Update(t.Context(), gateway, client.WithSubResourceBody(&scale)))

	// Even a spec that does not compile scales.
	w.shop(plainUpstream, brokenTools)
	awaitReason[v1alpha1.MCPGateway](w, "shop", "InvalidSpec")
	testenv.Want(w, "replicas", *await[appsv1.Deployment](w, server).Spec.Replicas, 5)
}

func TestSomeoneElsesObjectIsNeitherOverwrittenNorUsed(t *testing.T) {
	w := operated(t)
	w.create(&corev1.Secret{ObjectMeta: w.named(configName), StringData: map[string]string{"private": "yes"}})
	w.create(&corev1.ServiceAccount{ObjectMeta: w.named(server)})
	w.shop(plainUpstream, tools("orders"))
	awaitReason[v1alpha1.MCPGateway](w, "shop", "NameConflict", `Secret "shop-postern-config"`)
	testenv.Want(w, "the Secret's keys", len(await[corev1.Secret](w, configName).Data), 1)

	remove[corev1.Secret](w, configName)
	awaitReason[v1alpha1.MCPGateway](w, "shop", "NameConflict", `ServiceAccount "shop-postern"`)
	awaitGone[rbacv1.Role](w, server)
	awaitGone[appsv1.Deployment](w, server)
}

func TestAChildThatIsRefusedIsExplained(t *testing.T) {
	w := operated(t)
	w.shop(plainUpstream, tools("orders"), "deployment: {labels: {team: 'not a label'}}")
	awaitReason[v1alpha1.MCPGateway](w, "shop", "ApplyFailed", `Deployment "shop-postern"`, "not a label")
}

func TestPodsAreRestricted(t *testing.T) {
	w := operated(t)
	patch[corev1.Namespace](w, w.namespace, "metadata: {labels: {pod-security.kubernetes.io/enforce: restricted}}")
	w.shop(plainUpstream, tools("orders"))
	for _, name := range []string{server, valkey} {
		w.create(&corev1.Pod{ObjectMeta: w.named(name), Spec: await[appsv1.Deployment](w, name).Spec.Template.Spec})
	}
	lax := &corev1.Pod{ObjectMeta: w.named("lax"), Spec: corev1.PodSpec{Containers: []corev1.Container{{Name: "a", Image: "a"}}}}
	if err := w.Create(t.Context(), lax); err == nil {
		t.Error("the namespace admits any pod, so this test shows nothing")
	}
}

func TestAServersRights(t *testing.T) {
	w := operated(t)
	can := func(wanted bool, verb, group, resource, name string) {
		t.Helper()
		resource, subresource, _ := strings.Cut(resource, "/")
		w.eventually(func() error {
			review := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
				User: "system:serviceaccount:" + w.namespace + ":" + server,
				ResourceAttributes: &authorizationv1.ResourceAttributes{
					Namespace: w.namespace, Verb: verb, Group: group, Resource: resource, Subresource: subresource, Name: name,
				},
			}}
			w.create(review)
			return testenv.Equal(fmt.Sprintln(verb, resource, subresource, name), review.Status.Allowed, wanted)
		})
	}
	w.shop(plainUpstream, tools("orders"))
	can(true, "watch", "", "secrets", configName)
	can(true, "watch", "postern.dev", "apikeys", "")
	can(false, "list", "", "secrets", "")
	can(false, "get", "", "secrets", valkey)
	can(false, "create", "postern.dev", "apikeys", "")
	can(false, "create", "postern.dev", "apikeyrequests", "")

	w.apply("MCPToolSet", "keys", "gatewayRef: {name: shop}, tools: [{name: request_key, builtin: RequestKey}]")
	can(true, "create", "postern.dev", "apikeyrequests", "")
	can(false, "update", "postern.dev", "apikeyrequests/status", "")
}

func TestHTTPRoutesWithAndWithoutTheirCRD(t *testing.T) {
	t.Parallel()
	w := newWorldOn(t, kube.APIServer(t))
	testenv.Check(w, gatewayv1.Install(w.Scheme()))
	w.start()
	w.shop(plainUpstream, tools("orders"), "expose: {httpRoute: {host: shop.test, parentRefs: [{name: edge, namespace: infra}]}}")
	w.pods()
	awaitReason[v1alpha1.MCPGateway](w, "shop", "GatewayAPIMissing")

	_, err := envtest.InstallCRDs(w.cluster.Config, envtest.CRDInstallOptions{Paths: []string{kube.HTTPRouteCRD(t)}})
	testenv.Check(w, err)
	awaitReason[v1alpha1.MCPGateway](w, "shop", "Serving", "https://shop.test/mcp")

	route := await[gatewayv1.HTTPRoute](w, server)
	route.Status.Parents = []gatewayv1.RouteParentStatus{{
		ParentRef: route.Spec.ParentRefs[0], ControllerName: "example.com/edge",
		Conditions: []metav1.Condition{{
			Type: "Accepted", Status: metav1.ConditionFalse, Reason: "NotAllowedByListeners", ObservedGeneration: route.Generation, LastTransitionTime: metav1.Now(),
		}},
	}}
	testenv.Check(w, w.Status().Update(t.Context(), route))
	awaitReason[v1alpha1.MCPGateway](w, "shop", "RouteNotAccepted", "NotAllowedByListeners")
	writes := w.settle()
	patch[gatewayv1.HTTPRoute](w, server, "metadata: {annotations: {foreign: x}}")
	testenv.Want(w, "writes, with the route's defaults filled in", w.settle(), writes)

	w.shop(plainUpstream, tools("orders"))
	awaitGone[gatewayv1.HTTPRoute](w, server)
}
