// Package contract runs an example as its users would, from its manifests and
// in front of its real backend. Each subpackage holds one example to its promises.
package contract

import (
	"crypto/rand"
	"crypto/sha256"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"

	_ "modernc.org/sqlite" // registers the driver

	"github.com/postern-mcp/postern/test/testenv"
)

// GatewayToken is the credential in each example's Secret.
const GatewayToken = "sample-gateway-token"

// Backend is an example's running backend.
type Backend struct {
	URL string
	DB  *sql.DB
}

var servingAddress = regexp.MustCompile(`"address":"([^"]+)"`)

// StartBackend runs an example's backend on fresh sample data.
func StartBackend(t testing.TB, example string, args ...string) *Backend {
	t.Helper()
	file := filepath.Join(t.TempDir(), "backend.db")
	binary := testenv.Build(t, "./examples/"+example+"/backend")
	cmd := exec.Command(binary, append(args, "--listen=127.0.0.1:0", "--db="+file)...)
	cmd.Env = append(os.Environ(), "GATEWAY_TOKEN="+GatewayToken)
	process := testenv.Start(t, cmd)
	var match []string
	testenv.Eventually(t, func() error {
		if process.Exited() {
			t.Fatal("the backend ended")
		}
		if match = servingAddress.FindStringSubmatch(process.Stderr.String()); match == nil {
			return errors.New("the backend is starting")
		}
		return nil
	})
	db, err := sql.Open("sqlite", file+"?_pragma=busy_timeout(10000)")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { db.Close() })
	return &Backend{URL: "http://" + match[1], DB: db}
}

// Query returns the one value that a query of the backend's database gives.
func (b *Backend) Query(t testing.TB, query string, args ...any) string {
	t.Helper()
	var value string
	if err := b.DB.QueryRow(query, args...).Scan(&value); err != nil {
		t.Fatalf("%s: %v", query, err)
	}
	return value
}

// Manifests returns the folder of an example's manifests.
func Manifests(t testing.TB, example string) string {
	t.Helper()
	dir := filepath.Join(testenv.Root(), "examples", example, "manifests")
	// The go command reruns a cached test when a folder that it listed has changed.
	if _, err := os.ReadDir(dir); err != nil {
		t.Fatal(err)
	}
	return dir
}

// ReadFile returns a file as text.
func ReadFile(t testing.TB, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// Keys makes keys for one gateway, and gathers their manifests.
type Keys struct {
	Gateway, Prefix string

	manifests string
	count     int
}

// Add returns a new key of the account. spec holds further members in flow
// style, such as "revoked: true".
func (k *Keys) Add(account, spec string) string {
	key := k.Prefix + rand.Text() + rand.Text()
	k.count++
	k.manifests += fmt.Sprintf(`---
apiVersion: postern.dev/v1alpha1
kind: ApiKey
metadata: {name: key-%02d}
spec: {accountRef: {name: %s}, gatewayRef: {name: %s}, keyHash: "sha256:%x", %s}
`, k.count, account, k.Gateway, sha256.Sum256([]byte(key)), spec)
	return key
}

// AddAccount adds an Account with the given members of its spec.
func (k *Keys) AddAccount(name, spec string) {
	k.manifests += fmt.Sprintf("---\napiVersion: postern.dev/v1alpha1\nkind: Account\nmetadata: {name: %s}\nspec: {%s}\n", name, spec)
}

// File writes the manifests to a file, and returns its path.
func (k *Keys) File(t testing.TB) string {
	t.Helper()
	return testenv.WriteFile(t, "keys.yaml", k.manifests)
}
