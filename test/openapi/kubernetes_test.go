package openapi

import (
	"encoding/json"
	"io"
	"os/exec"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"

	"github.com/postern-mcp/postern/api/v1alpha1"
	"github.com/postern-mcp/postern/internal/importer"
	"github.com/postern-mcp/postern/test/clients"
	"github.com/postern-mcp/postern/test/contract"
	"github.com/postern-mcp/postern/test/testenv"
	"github.com/postern-mcp/postern/test/testenv/kube"
)

func TestAClientListsPodsOverTLSWithAPrivateCA(t *testing.T) {
	cluster := kube.Shared(t)
	namespace := cluster.Namespace(t)
	for name, tier := range map[string]string{"web-1": "web", "web-2": "web", "db-1": "db"} {
		if err := cluster.Client.Create(t.Context(), &corev1.Pod{
			ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name, Labels: map[string]string{"tier": tier}},
			Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "main", Image: "app"}}},
		}); err != nil {
			t.Fatal(err)
		}
	}
	config := cluster.Config
	g := serveManifests(t, secretWith(t, "credentials", map[string]string{"ca": string(config.CAData), "certificate": string(config.CertData), "key": string(config.KeyData)})+
		gatewayWith(`upstreams: [{name: kubernetes, url: "`+config.Host+`",
  tls: {caFrom: `+from("ca")+`, certificateFrom: `+from("certificate")+`, keyFrom: `+from("key")+`},
  openapi: {url: /openapi/v3/api/v1, include: ["list*Pod"], overrides: [{name: listCoreV1NamespacedPod, fields: [items.metadata.name], hiddenArguments: [watch]}]}}]`))

	transcript := clients.Session{Client: clients.V1, URL: g.URL(), Token: g.Token}.Run(t,
		clients.Tool("listCoreV1NamespacedPod", object{"namespace": namespace, "labelSelector": "tier in (web)"}))
	text, _ := transcript.Outcomes[0].Text(t)
	contract.WantJSON(t, text, `{"items":[{"metadata":{"name":"web-1"}},{"metadata":{"name":"web-2"}}]}`)
}

func TestTheAPIServersDocumentsImport(t *testing.T) {
	client, err := rest.HTTPClientFor(kube.Shared(t).Config)
	if err != nil {
		t.Fatal(err)
	}
	for _, path := range []string{"/openapi/v2", "/openapi/v3/apis/apps/v1"} {
		t.Run(path, func(t *testing.T) {
			response, err := client.Get(strings.TrimSuffix(kube.Shared(t).Config.Host, "/") + path)
			if err != nil {
				t.Fatal(err)
			}
			defer response.Body.Close()
			document, err := io.ReadAll(response.Body)
			if err != nil {
				t.Fatal(err)
			}
			operations := strings.Count(string(document), `"operationId":`)
			wantAcceptedTools(t, testenv.WriteFile(t, "kubernetes.json", string(document)), operations, operations)
		})
	}
}

// accidents holds what YAML 1.1 would turn into booleans, nulls, dates and other numbers.
const accidents = `{"openapi": "3.1.0", "paths": {"/no": {"post": {"operationId": "on", "summary": "null", "description": " y\n\tn ",
"parameters": [{"name": "n", "in": "query", "schema": {"enum": ["NO", "~", "1e3", "010", "12:30", "2024-01-01", "", null, true]}}],
"requestBody": {"content": {"application/json": {"schema": {"required": ["y"], "properties": {
"y": {"type": ["integer", "null"], "maximum": 9223372036854775807, "enum": [9007199254740993], "default": 9007199254740993},
"<<": {"const": null}, "null": {"minimum": 0.1, "default": null}}}}}}}}}}`

func TestWhatImportPrintsGoesThroughKubectlUnchanged(t *testing.T) {
	cluster := kube.Shared(t)
	for name, document := range map[string]string{"GitHub": gitHubDocument(t), "accidents": testenv.WriteFile(t, "api.json", accidents)} {
		t.Run(name, func(t *testing.T) {
			kubeconfig := kube.Kubeconfig(t, cluster.Config, cluster.Namespace(t))
			kubectl := func(args ...string) string {
				result := testenv.Run(t, exec.Command(testenv.Tool(t, "kubectl"), append(args, "--kubeconfig", kubeconfig, "--cache-dir", t.TempDir())...))
				if result.Code != 0 {
					t.Fatalf("kubectl %s: %s", args[0], result.Stderr)
				}
				return result.Stdout
			}
			printed := runImport(t, document, "--name=api", "--upstream", noAPI).Stdout
			kubectl("apply", "-f", testenv.WriteFile(t, "api.yaml", printed))

			converted, err := importer.Import(t.Context(), importer.Options{Document: document, Upstream: noAPI, Methods: []string{"all"}})
			if err != nil {
				t.Fatal(err)
			}
			var stored []v1alpha1.Tool
			for _, set := range contract.Decode[v1alpha1.MCPToolSetList](t, kubectl("get", "mcptoolsets", "-o", "json")).Items {
				stored = append(stored, set.Spec.Tools...)
			}
			contract.WantEqual(t, "the stored tools", exactly(t, contract.Encode(t, stored)), exactly(t, contract.Encode(t, converted.API.Tools)))

			list := func(g gateway) any { return exactly(t, g.RPC(t, "tools/list", nil).Result(t)) }
			contract.WantEqual(t, "the tools served from files", list(serveManifests(t, printed)), list(serveDocument(t, document, "--methods=all", "--upstream", noAPI)))
		})
	}
}

// exactly decodes JSON without rounding its numbers.
func exactly(t *testing.T, text string) (value any) {
	t.Helper()
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	if err := decoder.Decode(&value); err != nil {
		t.Fatal(err)
	}
	return value
}
