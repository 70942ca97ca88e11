package render_test

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/postern-mcp/postern/api/v1alpha1"
	"github.com/postern-mcp/postern/controllers/render"
	"github.com/postern-mcp/postern/internal/bundle"
	"github.com/postern-mcp/postern/internal/secret"
	"github.com/postern-mcp/postern/test/testenv"
)

var update = flag.Bool("update", false, "rewrite the golden files")

// TestGolden renders each testdata/NAME.in.yaml, and compares with NAME.out.yaml.
func TestGolden(t *testing.T) {
	inputs := testenv.Must(filepath.Glob("testdata/*.in.yaml"))
	if len(inputs) == 0 {
		t.Fatal("no cases")
	}
	for _, input := range inputs {
		t.Run(filepath.Base(input), func(t *testing.T) {
			var gateway v1alpha1.MCPGateway
			testenv.Must(0, yaml.UnmarshalStrict(testenv.Must(os.ReadFile(input)), &gateway))
			got := rendered(&gateway)
			golden := strings.Replace(input, ".in.", ".out.", 1)
			if *update {
				testenv.Must(0, os.WriteFile(golden, []byte(got), 0o644))
			}
			if diff := cmp.Diff(string(testenv.Must(os.ReadFile(golden))), got); diff != "" {
				t.Errorf("if this is meant, run with -update:\n%s", diff)
			}
		})
	}
}

func rendered(gateway *v1alpha1.MCPGateway) string {
	config, errs := bundle.Resolve(gateway, nil, nil, func(string) *corev1.Secret {
		found := &corev1.Secret{StringData: map[string]string{"value": "redis://confidential"}}
		found.Labels = map[string]string{v1alpha1.CredentialLabel: "true"}
		return found
	})
	testenv.Must(0, errs.ToAggregate())
	desired := render.Gateway{
		Settings:    render.Settings{Image: "postern:1", ValkeyImage: "valkey:1", ImagePullPolicy: "IfNotPresent", ImagePullSecrets: []string{"pull"}, OperatorNamespace: "postern-system"},
		Object:      gateway,
		Bundle:      config,
		Secrets:     render.GeneratedSecrets{Salt: secret.New("salt"), ValkeyPassword: secret.New("password")},
		PublicPaths: []string{"/api", "/mcp"},
	}
	documents := []string{"# " + render.URL(gateway.Namespace, gateway.Name, &gateway.Spec) + "\n"}
	for _, child := range testenv.Must(desired.Children()) {
		// Readable, and free of gzip's bytes, which differ between Go releases.
		if stored, isSecret := child.(*corev1.Secret); isSecret {
			delete(stored.Data, bundle.SecretKey)
			stored.StringData = map[string]string{}
			for key, value := range stored.Data {
				stored.StringData[key] = string(value)
			}
			stored.Data = nil
		}
		documents = append(documents, string(testenv.Must(yaml.Marshal(testenv.Must(render.Applied(child))))))
	}
	return strings.Join(documents, "---\n")
}
