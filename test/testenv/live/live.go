// Package live drives the cluster that KUBECONFIG names as a user would, with
// helm, kubectl and postern. docs/cluster-tests.md lists its variables.
package live

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/postern-mcp/postern/test/testenv"
)

// The release that the tests install.
const (
	release           = "postern-test"
	OperatorNamespace = "postern-test-system"
	operator          = "deployment/" + release + "-operator"
	patience          = "--timeout=5m"
)

// run returns what a program printed. Its error holds the standard error.
func run(input, program string, args ...string) (string, error) {
	var stderr bytes.Buffer
	cmd := exec.Command(program, args...)
	cmd.Stdin, cmd.Stderr = strings.NewReader(input), &stderr
	// Away from the checkout, as on a user's machine.
	cmd.Dir = os.TempDir()
	output, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("%s %s: %w: %s", filepath.Base(program), strings.Join(args, " "), err, &stderr)
	}
	return strings.TrimSpace(string(output)), err
}

// Run fails the test unless the program succeeds.
func Run(t testing.TB, program string, args ...string) string {
	t.Helper()
	output, err := run("", program, args...)
	if err != nil {
		t.Fatal(err)
	}
	return output
}

// Release is an installed chart.
type Release struct {
	chart  string
	values []string
}

// Install packages the chart, installs the package, and uninstalls it after the test.
func Install(t *testing.T, values ...string) *Release {
	t.Helper()
	dir := t.TempDir()
	Run(t, testenv.Tool(t, "helm"), "package", filepath.Join(testenv.Root(), "charts", "postern"), "--version=0.0.0", "--destination", dir)
	image := cmp.Or(os.Getenv("IMAGE"), "postern:dev")
	tag := strings.LastIndex(image, ":")
	r := &Release{filepath.Join(dir, "postern-0.0.0.tgz"), []string{"image.repository=" + image[:tag], "image.tag=" + image[tag+1:]}}
	t.Cleanup(func() { r.Uninstall(t) })
	r.Upgrade(t, values...)
	return r
}

// Upgrade sets values beside the earlier ones, and waits for the operator.
func (r *Release) Upgrade(t testing.TB, values ...string) {
	t.Helper()
	r.values = append(r.values, values...)
	Run(t, testenv.Tool(t, "helm"), "upgrade", "--install", release, r.chart, "--namespace", OperatorNamespace, "--create-namespace", "--set", strings.Join(r.values, ","))
	Namespace(OperatorNamespace).Kubectl(t, "rollout", "status", operator, patience)
}

// Uninstall may be repeated.
func (r *Release) Uninstall(t testing.TB) {
	t.Helper()
	Run(t, testenv.Tool(t, "helm"), "uninstall", release, "--namespace", OperatorNamespace, "--ignore-not-found")
	r.awaitNoOperator(t)
}

// StopOperator returns once no operator runs.
func (r *Release) StopOperator(t testing.TB) {
	t.Helper()
	r.Upgrade(t, "replicas=0")
	r.awaitNoOperator(t)
}

func (r *Release) awaitNoOperator(t testing.TB) {
	t.Helper()
	Namespace(OperatorNamespace).AwaitNone(t, "pods")
}

// Namespace is where commands act.
type Namespace string

// NewNamespace admits only restricted pods. It is deleted after the test, and described first if that failed.
func NewNamespace(t *testing.T) Namespace {
	t.Helper()
	n := Namespace("postern-test-" + strings.ToLower(rand.Text()[:6]))
	n.Kubectl(t, "create", "namespace", string(n))
	n.Kubectl(t, "label", "namespace", string(n), "pod-security.kubernetes.io/enforce=restricted")
	t.Cleanup(func() {
		if t.Failed() {
			state, _ := n.try(t, "", "get", "postern,pods")
			logs, _ := Namespace(OperatorNamespace).try(t, "", "logs", operator, "--tail=20")
			t.Logf("%s\n%s", state, logs)
		}
		n.Kubectl(t, "delete", "namespace", string(n), "--ignore-not-found", "--wait=false")
	})
	return n
}

func (n Namespace) try(t testing.TB, input string, args ...string) (string, error) {
	return run(input, testenv.Tool(t, "kubectl"), append([]string{"--namespace", string(n)}, args...)...)
}

// Kubectl returns what kubectl printed.
func (n Namespace) Kubectl(t testing.TB, args ...string) string {
	t.Helper()
	return Run(t, testenv.Tool(t, "kubectl"), append([]string{"--namespace", string(n)}, args...)...)
}

// Postern runs the binary that POSTERN names, else one built from the checkout.
func (n Namespace) Postern(t testing.TB, args ...string) string {
	t.Helper()
	binary := os.Getenv("POSTERN")
	if binary == "" {
		binary = testenv.Build(t, "./cmd/postern")
	}
	return Run(t, binary, append(args, "--namespace", string(n))...)
}

// Apply applies YAML.
func (n Namespace) Apply(t testing.TB, manifest string) {
	t.Helper()
	if _, err := n.try(t, manifest, "apply", "--filename=-"); err != nil {
		t.Fatal(err)
	}
}

// Get returns a JSONPath of what args name.
func (n Namespace) Get(t testing.TB, path string, args ...string) string {
	t.Helper()
	return n.Kubectl(t, append([]string{"get", "--output=jsonpath=" + path}, args...)...)
}

// Patch merges YAML into an object.
func (n Namespace) Patch(t testing.TB, object, merge string) {
	t.Helper()
	n.Kubectl(t, "patch", object, "--type=merge", "--patch", merge)
}

// AwaitReady waits until an object's present generation is Ready.
func (n Namespace) AwaitReady(t testing.TB, object string) {
	t.Helper()
	n.Kubectl(t, "wait", object, "--for=condition=Ready", patience)
}

// AwaitNone waits until args name nothing.
func (n Namespace) AwaitNone(t testing.TB, args ...string) {
	t.Helper()
	n.Kubectl(t, append([]string{"wait", "--for=delete", "--all", patience}, args...)...)
}
