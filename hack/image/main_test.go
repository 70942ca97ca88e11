package main

import (
	"archive/tar"
	"io"
	"log"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/tarball"

	"github.com/postern-mcp/postern/test/testenv"
)

func TestThePushedImageIsTheArchivedOneAndRuns(t *testing.T) {
	server := httptest.NewServer(registry.New(registry.Logger(log.New(io.Discard, "", 0))))
	defer server.Close()
	o := options{tag: server.Listener.Addr().String() + "/team/gofmt:1", pkg: "cmd/gofmt", arch: runtime.GOARCH, output: filepath.Join(t.TempDir(), "a", "b.tar")}
	archived := testenv.Must(tarball.ImageFromPath(testenv.Must(run(o)), nil))
	o.push = true
	pushed := testenv.Must(remote.Image(testenv.Must(name.NewTag(testenv.Must(run(o))))))
	if a, b := testenv.Must(archived.ConfigName()), testenv.Must(pushed.ConfigName()); a != b {
		t.Errorf("two builds differ: %s, %s", a, b)
	}

	config := testenv.Must(pushed.ConfigFile()).Config
	files := tar.NewReader(mutate.Extract(pushed))
	if file := testenv.Must(files.Next()); "/"+file.Name != config.Entrypoint[0] || config.User != "65532:65532" {
		t.Errorf("the image holds %s, and runs %+v", file.Name, config)
	}
	binary := filepath.Join(t.TempDir(), "gofmt")
	if err := os.WriteFile(binary, testenv.Must(io.ReadAll(files)), 0o700); err != nil {
		t.Fatal(err)
	}
	if extra, err := files.Next(); err == nil {
		t.Errorf("the image also holds %s", extra.Name)
	}
	if runtime.GOOS == "linux" {
		testenv.Must(exec.Command(binary, "main.go").Output())
	}
}
