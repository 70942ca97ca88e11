// Package clients lets Go tests drive the official TypeScript MCP clients and
// the other npm programs of its package.json, which it installs on demand.
package clients

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"

	"github.com/postern-mcp/postern/test/testenv"
)

// Dir returns the folder with the scripts and node_modules.
func Dir() string { return filepath.Join(testenv.Root(), "test", "clients") }

var install = sync.OnceValues(func() ([]byte, error) {
	// The go command reruns a cached test when a folder that it listed has changed.
	if _, err := os.ReadDir(Dir()); err != nil {
		return nil, err
	}
	return exec.Command(filepath.Join(Dir(), "install")).CombinedOutput()
})

// Script returns a command that runs a file of this folder with Node.
func Script(t testing.TB, file string, args ...string) *exec.Cmd {
	t.Helper()
	if output, err := install(); err != nil {
		t.Fatalf("installing the npm packages: %v\n%s", err, output)
	}
	node := testenv.Tool(t, "node")
	cmd := exec.Command(node, append([]string{filepath.Join(Dir(), file)}, args...)...)
	cmd.Env = append(os.Environ(), "PATH="+filepath.Dir(node)+string(os.PathListSeparator)+os.Getenv("PATH"))
	return cmd
}

// Program returns a command that runs a package's program, such as
// mcp-inspector or conformance, with an empty home and working folder.
func Program(t testing.TB, name string, args ...string) *exec.Cmd {
	t.Helper()
	cmd := Script(t, filepath.Join("node_modules", ".bin", name), args...)
	cmd.Dir = t.TempDir()
	cmd.Env = append(cmd.Env, "HOME="+cmd.Dir)
	return cmd
}

// RunJob gives a script its job as JSON, and decodes what it prints into answer.
func RunJob(t testing.TB, file string, job, answer any) {
	t.Helper()
	input, err := json.Marshal(job)
	if err != nil {
		t.Fatal(err)
	}
	cmd := Script(t, file)
	cmd.Stdin = bytes.NewReader(input)
	result := testenv.Run(t, cmd)
	if result.Code != 0 {
		t.Fatalf("%s ended with %d", file, result.Code)
	}
	if err := json.Unmarshal([]byte(result.Stdout), answer); err != nil {
		t.Fatalf("%s printed %q: %v", file, result.Stdout, err)
	}
}
