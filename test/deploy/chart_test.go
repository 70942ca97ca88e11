package deploy

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/postern-mcp/postern/api/v1alpha1"
	"github.com/postern-mcp/postern/test/testenv"
)

var chart = filepath.Join(testenv.Root(), "charts", "postern")

func template(t *testing.T, values string) testenv.Result {
	return testenv.Run(t, exec.Command(testenv.Tool(t, "helm"), "template", "postern", chart, "--set", values))
}

func TestTheChartRendersTheSameTwice(t *testing.T) {
	t.Parallel()
	const everything = "management.enabled=true,monitoring.serviceMonitor.enabled=true,monitoring.alerts.enabled=true,monitoring.dashboard.enabled=true"
	first := template(t, everything)
	if first.Code != 0 || first.Stdout != template(t, everything).Stdout {
		t.Fatalf("two renderings differ, or failed: %s", first.Stderr)
	}
	plain := template(t, "crds.install=false").Stdout
	for _, optional := range []string{"kind: CustomResourceDefinition", "--management-listen", "kind: ServiceMonitor", "kind: PrometheusRule", "grafana_dashboard"} {
		if !strings.Contains(first.Stdout, optional) || strings.Contains(plain, optional) {
			t.Errorf("%q does not follow its switch", optional)
		}
	}
}

func TestTheChartRefusesATypo(t *testing.T) {
	t.Parallel()
	if result := template(t, "watchNamespaces=prod"); result.Code == 0 || !strings.Contains(result.Stderr, "watchNamespaces") {
		t.Errorf("got %d: %s", result.Code, result.Stderr)
	}
}

func TestAnUpgradeBringsNewFieldsAndUninstallKeepsResources(t *testing.T) {
	t.Parallel()
	s, dir := newSite(t), t.TempDir()
	testenv.Check(s, os.CopyFS(filepath.Join(dir, "new"), os.DirFS(chart)))
	testenv.Check(s, os.CopyFS(filepath.Join(dir, "old"), os.DirFS(chart)))
	crd := filepath.Join(dir, "old", "files", "generated", "postern.dev_accounts.yaml")
	schema, err := os.ReadFile(crd)
	testenv.Check(s, err)
	testenv.Check(s, os.WriteFile(crd, []byte(strings.Replace(string(schema), " externalID:", " formerID:", 1)), 0o644))

	s.shell(dir, "kubectl delete crd --all")
	s.shell(dir, "helm install postern old --create-namespace --set watchNamespace=prod")
	testenv.Eventually(t, func() error { return s.Client.Create(t.Context(), &v1alpha1.Account{ObjectMeta: named("acme")}) })
	setField := func() string {
		return s.shell(dir, `kubectl patch account acme --type merge -p 'spec: {externalID: org-1}' -o jsonpath='{.spec.externalID}'`)
	}
	testenv.Want(s, "the field before the upgrade", setField(), "")
	testenv.Check(s, testenv.Equal("the operator's rights in its one namespace, and in another", s.shell(dir, `
		for namespace in prod default; do
			kubectl auth can-i list secrets --namespace $namespace --as system:serviceaccount:prod:postern-operator || true
		done`), "yes\nno\n"))

	s.shell(dir, "helm upgrade postern new")
	testenv.Eventually(t, func() error { return testenv.Equal("the field after the upgrade", setField(), "org-1") })
	s.shell(dir, "helm uninstall postern")
	testenv.Want(s, "the field after uninstall", s.shell(dir, "kubectl get account acme -o jsonpath='{.spec.externalID}'"), "org-1")
}

func TestAKustomizeOverlaySetsBothImages(t *testing.T) {
	t.Parallel()
	s, dir := newSite(t), t.TempDir()
	testenv.Check(s, os.CopyFS(filepath.Join(dir, "config"), os.DirFS(filepath.Join(testenv.Root(), "config"))))
	overlay := "resources: [config/default]\nimages: [{name: postern, newName: registry.test/postern, newTag: v1}]\n"
	testenv.Check(s, os.WriteFile(filepath.Join(dir, "kustomization.yaml"), []byte(overlay), 0o644))
	got := s.shell(dir, `
		kubectl apply -k . >&2
		kubectl -n postern-system get deployment postern-operator -o jsonpath='{..image} {.spec.template.metadata.annotations.*} '
		kubectl -n postern-system auth can-i update leases/postern-operator --as system:serviceaccount:postern-system:postern-operator
		kubectl auth can-i watch apikeys --as system:serviceaccount:postern-system:postern-operator`)
	testenv.Want(s, "the transcript", got, "registry.test/postern:v1 registry.test/postern:v1 yes\nyes\n")
}
