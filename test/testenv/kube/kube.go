// Package kube gives tests a real etcd and kube-apiserver with Postern's CRDs.
// No pods start there, and nothing is garbage-collected.
package kube

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"

	"github.com/postern-mcp/postern/api/v1alpha1"
	"github.com/postern-mcp/postern/test/testenv"
)

// Cluster is a running control plane, with RBAC on.
type Cluster struct {
	// Config and Client are an administrator's, and are not throttled.
	Config *rest.Config
	Client client.WithWatch
	// Env can add users and install more CRDs.
	Env *envtest.Environment
}

var shared struct {
	sync.Mutex
	inMain  bool
	cluster *Cluster
}

// Main runs a package's tests, which may then call Shared. Call it from TestMain.
func Main(m *testing.M) {
	shared.inMain = true
	code := m.Run()
	if shared.cluster != nil {
		if err := shared.cluster.Env.Stop(); err != nil {
			fmt.Fprintln(os.Stderr, err)
		}
	}
	os.Exit(code)
}

// Shared returns the one cluster of this test binary, and starts it on first
// use. Tests keep out of each other's way with Namespace.
func Shared(t testing.TB) *Cluster {
	t.Helper()
	shared.Lock()
	defer shared.Unlock()
	if !shared.inMain {
		t.Fatal("kube.Shared needs: func TestMain(m *testing.M) { kube.Main(m) }")
	}
	if shared.cluster == nil {
		shared.cluster = start(t, nil)
	}
	return shared.cluster
}

// APIServer starts a cluster for one test, with the CRDs in crdPaths beside Postern's.
func APIServer(t testing.TB, crdPaths ...string) *Cluster {
	t.Helper()
	c := start(t, crdPaths)
	t.Cleanup(func() {
		if err := c.Env.Stop(); err != nil {
			t.Log(err)
		}
	})
	return c
}

func start(t testing.TB, crdPaths []string) *Cluster {
	t.Helper()
	scheme := runtime.NewScheme()
	testenv.Check(t, clientgoscheme.AddToScheme(scheme))
	testenv.Check(t, v1alpha1.AddToScheme(scheme))
	env := &envtest.Environment{
		Scheme:                   scheme,
		UseExistingCluster:       new(false),
		CRDDirectoryPaths:        append([]string{filepath.Join(testenv.Root(), "config", "crd", "bases")}, crdPaths...),
		CRDInstallOptions:        envtest.CRDInstallOptions{MaxTime: testenv.Patience},
		ErrorIfCRDPathMissing:    true,
		ControlPlaneStartTimeout: 3 * testenv.Patience,
		ControlPlaneStopTimeout:  testenv.Patience,
		ControlPlane: envtest.ControlPlane{
			Etcd:        &envtest.Etcd{Path: testenv.Tool(t, "etcd")},
			APIServer:   &envtest.APIServer{Path: testenv.Tool(t, "kube-apiserver")},
			KubectlPath: testenv.Tool(t, "kubectl"),
		},
	}
	config, err := env.Start()
	if err != nil {
		_ = env.Stop() // whatever did start
		t.Fatal(err)
	}
	config.QPS = -1
	admin, err := client.NewWithWatch(config, client.Options{Scheme: scheme})
	testenv.Check(t, err)
	return &Cluster{Config: config, Client: admin, Env: env}
}

// Namespace creates a namespace with a fresh name.
func (c *Cluster) Namespace(t testing.TB) string {
	t.Helper()
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{GenerateName: "test-"}}
	testenv.Check(t, c.Client.Create(t.Context(), namespace))
	return namespace.Name
}

// Kubeconfig writes a file with which a program connects as config does.
func Kubeconfig(t testing.TB, config *rest.Config, namespace string) string {
	t.Helper()
	file := filepath.Join(t.TempDir(), "kubeconfig")
	testenv.Check(t, clientcmd.WriteToFile(clientcmdapi.Config{
		CurrentContext: "test",
		Contexts:       map[string]*clientcmdapi.Context{"test": {Cluster: "test", AuthInfo: "test", Namespace: namespace}},
		Clusters:       map[string]*clientcmdapi.Cluster{"test": {Server: config.Host, CertificateAuthorityData: config.CAData}},
		AuthInfos: map[string]*clientcmdapi.AuthInfo{"test": {
			ClientCertificateData: config.CertData,
			ClientKeyData:         config.KeyData,
			Token:                 config.BearerToken,
			Impersonate:           config.Impersonate.UserName,
		}},
	}, file))
	return file
}

// HTTPRouteCRD is the file of that CRD, which no API server here starts with.
func HTTPRouteCRD(t testing.TB) string {
	t.Helper()
	module, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", "sigs.k8s.io/gateway-api").Output()
	testenv.Check(t, err)
	return filepath.Join(strings.TrimSpace(string(module)), "config", "crd", "standard", "gateway.networking.k8s.io_httproutes.yaml")
}
