package main

import (
	"bytes"
	_ "embed"
	"encoding/base64"
	"os"
	"text/template"

	"github.com/postern-mcp/postern/test/bench/internal/job"
)

//go:embed manifests.yaml.tmpl
var manifestsSource string

const keysPerAccount = 8

var manifestsTemplate = template.Must(template.New("").Funcs(template.FuncMap{
	"accountOf":    func(key int) int { return key / keysPerAccount },
	"opensAccount": func(key int) bool { return key%keysPerAccount == 0 },
}).Parse(manifestsSource))

// manifestsFor sets Postern up for the work, with defaults for all else.
func manifestsFor(setup job.Setup) ([]byte, error) {
	certificate, err := os.ReadFile(setup.CAFile)
	if err != nil {
		return nil, err
	}
	var manifests bytes.Buffer
	err = manifestsTemplate.Execute(&manifests, struct {
		job.Setup
		CA, Audience, Role, Description, InputSchema string
		AsREST, AsResource                           bool
	}{
		setup, base64.StdEncoding.EncodeToString(certificate), job.Audience, job.CallerRole, job.Description, job.InputSchema,
		setup.Face == job.REST, setup.Face == job.Resource,
	})
	return manifests.Bytes(), err
}
