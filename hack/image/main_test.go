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
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestThePushedImageIsTheArchivedOneAndRuns(t *testing.T) {
	server := httptest.NewServer(registry.New(registry.Logger(log.New(io.Discard, "", 0))))
	defer server.Close()
	o := options{tag: server.Listener.Addr().String() + "/team/gofmt:1", pkg: "cmd/gofmt", arch: runtime.GOARCH, output: filepath.Join(t.TempDir(), "a", "b.tar")}
	archived := must(tarball.ImageFromPath(must(run(o)), nil))
	o.push = true
	pushed := must(remote.Image(must(name.NewTag(must(run(o))))))
	if a, b := must(archived.ConfigName()), must(pushed.ConfigName()); a != b {
		t.Errorf("two builds differ: %s, %s", a, b)
	}

	config := must(pushed.ConfigFile()).Config
	files := tar.NewReader(mutate.Extract(pushed))
	if file := must(files.Next()); "/"+file.Name != config.Entrypoint[0] || config.User != "65532:65532" {
		t.Errorf("the image holds %s, and runs %+v", file.Name, config)
	}
	binary := filepath.Join(t.TempDir(), "gofmt")
	if err := os.WriteFile(binary, must(io.ReadAll(files)), 0o700); err != nil {
		t.Fatal(err)
	}
	if extra, err := files.Next(); err == nil {
		t.Errorf("the image also holds %s", extra.Name)
	}
	if runtime.GOOS == "linux" {
		must(exec.Command(binary, "main.go").Output())
	}
}
