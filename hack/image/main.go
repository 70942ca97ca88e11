// Command image builds a container image of one Go program, with no container
// engine: a static binary that runs as a user other than root, and nothing else.
package main

import (
	"archive/tar"
	"bytes"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"runtime"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
)

const (
	binDir = "/usr/local/bin"
	// user is numeric, so that the kubelet can tell that it is not root.
	user = "65532:65532"
)

type options struct {
	tag, pkg, arch, output string
	push                   bool
}

func main() {
	var o options
	flag.StringVar(&o.tag, "tag", "postern:dev", "name of the image")
	flag.StringVar(&o.pkg, "package", "./cmd/postern", "main package to build")
	flag.StringVar(&o.arch, "arch", runtime.GOARCH, "architecture of the cluster's nodes")
	flag.StringVar(&o.output, "output", "", "archive to write (default: dist/NAME.tar)")
	flag.BoolVar(&o.push, "push", false, "push to the tag's registry, with Docker's credentials, instead")
	flag.Parse()
	made, err := run(o)
	if err != nil {
		fmt.Fprintln(os.Stderr, "image:", err)
		os.Exit(1)
	}
	fmt.Println(made)
}

// run returns the archive's path, or the pushed image's name.
func run(o options) (string, error) {
	tag, err := name.NewTag(o.tag)
	if err != nil {
		return "", err
	}
	binary, err := compile(o.pkg, o.arch)
	if err != nil {
		return "", err
	}
	image, err := assemble(path.Join(binDir, path.Base(o.pkg)), binary, o.arch)
	if err != nil {
		return "", err
	}
	if o.push {
		return o.tag, remote.Write(tag, image, remote.WithAuthFromKeychain(authn.DefaultKeychain))
	}
	if o.output == "" {
		o.output = filepath.Join("dist", path.Base(tag.RepositoryStr())+".tar")
	}
	if err := os.MkdirAll(filepath.Dir(o.output), 0o755); err != nil {
		return "", err
	}
	return o.output, tarball.WriteToFile(o.output, tag, image)
}

func compile(pkg, arch string) ([]byte, error) {
	dir, err := os.MkdirTemp("", "image")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	binary := filepath.Join(dir, "main")
	build := exec.Command("go", "build", "-ldflags=-s -w", "-o", binary, pkg)
	build.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS=linux", "GOARCH="+arch)
	build.Stderr = os.Stderr
	if err := build.Run(); err != nil {
		return nil, fmt.Errorf("build %s: %w", pkg, err)
	}
	return os.ReadFile(binary)
}

// assemble sets no times, so the same binary gives the same digest.
func assemble(entrypoint string, binary []byte, arch string) (v1.Image, error) {
	var files bytes.Buffer
	archive := tar.NewWriter(&files)
	headerErr := archive.WriteHeader(&tar.Header{Name: entrypoint[1:], Mode: 0o555, Size: int64(len(binary))})
	_, writeErr := archive.Write(binary)
	if err := errors.Join(headerErr, writeErr, archive.Close()); err != nil {
		return nil, err
	}
	open := func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(files.Bytes())), nil }
	layer, err := tarball.LayerFromOpener(open, tarball.WithCompressedCaching)
	if err != nil {
		return nil, err
	}
	base, err := mutate.ConfigFile(empty.Image, &v1.ConfigFile{
		OS:           "linux",
		Architecture: arch,
		RootFS:       v1.RootFS{Type: "layers"},
		Config:       v1.Config{Entrypoint: []string{entrypoint}, User: user, Env: []string{"PATH=" + binDir}},
	})
	if err != nil {
		return nil, err
	}
	return mutate.AppendLayers(base, layer)
}
