// Package testenv gives tests real parts: programs, Redis and Postern's own
// binary. The API server is in the subpackage kube, which is slower to link.
package testenv

import (
	"bytes"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

// Patience is how long tests wait for what should take a moment.
const Patience = 60 * time.Second

// Root returns the folder that holds go.mod.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..")
}

// Eventually calls check until it returns nil, and fails the test with its
// last error once Patience has run out.
func Eventually(t testing.TB, check func() error) {
	t.Helper()
	deadline := time.Now().Add(Patience)
	for pause := time.Millisecond; ; pause = min(2*pause, 50*time.Millisecond) {
		err := check()
		if err == nil {
			return
		}
		if time.Now().After(deadline) {
			t.Fatalf("still after %s: %v", Patience, err)
		}
		time.Sleep(pause)
	}
}

// FreeAddress returns a loopback address that nothing listened on just now,
// for programs that cannot pick their own port.
func FreeAddress(t testing.TB) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	return listener.Addr().String()
}

// WriteFile writes content to a file in a folder of its own, and returns its path.
func WriteFile(t testing.TB, name, content string) string {
	t.Helper()
	file := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(file, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return file
}

// Tool returns the path of a program in the table of hack/tools, fetching it if need be.
func Tool(t testing.TB, name string) string {
	t.Helper()
	return once(t, "tool "+name, func() (string, error) {
		return output(exec.Command(filepath.Join(Root(), "hack", "tools"), name))
	})
}

// Build returns the binary of a main package, such as "./cmd/postern". It is
// kept in .tools/bin, where the go command links it anew only if it is out of
// date, so all test packages share one link.
func Build(t testing.TB, pkg string) string {
	t.Helper()
	return once(t, "build "+pkg, func() (string, error) {
		dir := filepath.Join(Root(), ".tools", "bin", filepath.FromSlash(pkg))
		if err := os.MkdirAll(dir, 0o755); err != nil {
			return "", err
		}
		lock, err := os.Open(dir)
		if err != nil {
			return "", err
		}
		defer lock.Close()
		if err := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX); err != nil {
			return "", err
		}
		binary := filepath.Join(dir, path.Base(pkg))
		build := exec.Command("go", "build", "-buildvcs=false", "-ldflags=-s -w", "-o", binary, pkg)
		build.Dir = Root()
		build.Env = append(os.Environ(), "CGO_ENABLED=0")
		if _, err := output(build); err != nil {
			return "", err
		}
		return binary, touchSources(pkg)
	})
}

// touchSources looks at pkg's sources. The go command notes which files a test
// looks at, and would otherwise report a cached pass after they had changed.
func touchSources(pkg string) error {
	list := exec.Command("go", "list", "-deps", "-f", "{{if and .Module .Module.Main}}{{.Dir}}{{end}}", pkg)
	list.Dir = Root()
	dirs, err := output(list)
	if err != nil {
		return err
	}
	for dir := range strings.Lines(dirs) {
		if _, err := os.ReadDir(strings.TrimSpace(dir)); err != nil {
			return err
		}
	}
	return nil
}

var results sync.Map

func once(t testing.TB, key string, compute func() (string, error)) string {
	t.Helper()
	stored, _ := results.LoadOrStore(key, sync.OnceValues(compute))
	result, err := stored.(func() (string, error))()
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func output(cmd *exec.Cmd) (string, error) {
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	stdout, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%s", cmd, err, &stderr)
	}
	return strings.TrimSpace(string(stdout)), nil
}
