package deploy

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/postern-mcp/postern/api/v1alpha1"
	"github.com/postern-mcp/postern/internal/keys"
	"github.com/postern-mcp/postern/test/testenv"
)

func TestTheDocumentedRestoreKeepsEveryKeyAsItWas(t *testing.T) {
	t.Parallel()
	page, err := os.ReadFile(filepath.Join(testenv.Root(), "docs", "backup.md"))
	old, dir := newSite(t), t.TempDir()
	testenv.Check(old, err)
	steps := regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllStringSubmatch(string(page), -1)

	old.prepare(testenv.Redis(t))
	old.startOperator()
	tokens := old.populate()
	const working = "h1 h2 h3 h4 h5 h6 made rotated rotated-before"
	old.awaitWorking(old.serve("shop"), tokens, working)
	old.shell(dir, `
		echo '{apiVersion: postern.dev/v1alpha1, kind: MCPToolSet, metadata: {name: more}, spec: {gatewayRef: {name: shop}, tools: [{name: more, request: {path: /}}]}}' | sed '1i ---' | kubectl create -f -
		kubectl wait mcptoolset/more --for condition=Ready
		kubectl patch mcptoolset more --type json -p '[{op: add, path: /spec/tools/0/response, value: {jq: "|"}}]'
		kubectl wait mcptoolset/more --for condition=Ready=False
		kubectl patch mcpgateway shop --type json -p '[{op: add, path: /spec/tools/0/response, value: {jq: "|"}}]'
		kubectl wait mcpgateway/shop --for condition=Accepted=False
		until kubectl get account acme -o jsonpath='{.metadata.annotations}' | grep -q 'made=sha256.*rotated='; do sleep 0.1; done`)
	old.shell(dir, steps[0][1])

	// The file is in order of name, so the waiting keys arrive before every holder.
	restored := newSite(t)
	restored.startOperator()
	restored.shell(dir, steps[1][1])
	restored.awaitVerdicts(len(tokens) - 1)
	restored.awaitWorking(restored.serve("shop"), tokens, working)
	restored.shell(dir, "kubectl wait mcptoolset/more --for jsonpath={.status.tools}=1")
	testenv.Eventually(t, func() error {
		var adopted corev1.Secret
		testenv.Check(restored, restored.Client.Get(t.Context(), client.ObjectKey{Namespace: namespace, Name: "made-apikey"}, &adopted))
		return testenv.Equal("the generated Secret", fmt.Sprint(string(adopted.Data["key"]), len(adopted.OwnerReferences)), tokens["made"]+"1")
	})
}

// populate makes eight holders, then three keys that wait and one that is revoked. It returns the keys by name.
func (s *site) populate() map[string]string {
	tokens := map[string]string{"rotated-before": tokenOf("rotated-before")}
	create := func(names string) {
		for name := range strings.FieldsSeq(names) {
			key := newKey(name, "acme", "shop")
			switch name {
			case "made":
				key.Spec.KeyHash = ""
			case "a-revoked":
				key.Spec.Revoked = true
			case "rotated":
				key.Spec.Previous = &v1alpha1.PreviousKey{KeyHash: keys.Hash(tokens["rotated-before"]), ExpiresAt: metav1.NewTime(time.Now().Add(time.Hour))}
			}
			testenv.Check(s, s.Client.Create(s.Context(), key))
			tokens[name] = tokenOf(name)
		}
		s.awaitVerdicts(len(tokens) - 1)
	}
	testenv.Check(s, s.Client.Create(s.Context(), newGateway("shop")))
	testenv.Check(s, s.Client.Create(s.Context(), &v1alpha1.Account{ObjectMeta: named("acme")}))
	create("h1 h2 h3 h4 h5 h6 made rotated")
	create("a-revoked a-waiting-1 a-waiting-2 a-waiting-3")

	var made corev1.Secret
	testenv.Check(s, s.Client.Get(s.Context(), client.ObjectKey{Namespace: namespace, Name: "made-apikey"}, &made))
	tokens["made"] = string(made.Data["key"])
	return tokens
}

// awaitVerdicts waits until count keys have a status, and eight are Ready.
func (s *site) awaitVerdicts(count int) {
	testenv.Eventually(s, func() error {
		var all v1alpha1.ApiKeyList
		testenv.Check(s, s.Client.List(s.Context(), &all))
		var judged, ready int
		for _, key := range all.Items {
			judged += len(key.Status.Conditions)
			if isReady(key.Status.Conditions) {
				ready++
			}
		}
		return testenv.Equal("keys judged and ready", [2]int{judged, ready}, [2]int{count, keys.DefaultLimit})
	})
}

func (s *site) awaitWorking(server *testenv.Server, tokens map[string]string, wanted string) {
	s.Helper()
	testenv.Eventually(s, func() error {
		names := slices.DeleteFunc(slices.Sorted(maps.Keys(tokens)), func(name string) bool { return !works(s, server, tokens[name]) })
		return testenv.Equal("working keys", strings.Join(names, " "), wanted)
	})
}
