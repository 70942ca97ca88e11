package importer

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	"pgregory.net/rapid"
	"sigs.k8s.io/yaml"

	_ "github.com/postern-mcp/postern/test/testenv/seeded"
)

const document = `openapi: 3.0.3
info: {title: "3D Print & Ship API"}
servers: [{url: /v2}]
paths:
  /jobs: {get: {operationId: listJobs}, post: {operationId: createJob}}
  /odd: {get: {operationId: odd, parameters: [{name: "no spaces", in: header}]}}
`

func write(t *testing.T, dir, name, content string) string {
	t.Helper()
	file := filepath.Join(dir, name)
	if err := os.WriteFile(file, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return file
}

func mustImport(t *testing.T, options Options) *Result {
	t.Helper()
	result, err := Import(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestWhatIsPrintedAndSaid(t *testing.T) {
	result := mustImport(t, Options{
		Document: write(t, t.TempDir(), "api.yaml", document), Upstream: "http://jobs:8080", Namespace: "print",
		Headers: []string{"Authorization: Bearer s3cret"},
	})
	var out bytes.Buffer
	if err := result.Print(&out); err != nil {
		t.Fatal(err)
	}
	out.WriteString(strings.Join(append(result.Notes(), result.SecretNotes()...), "\n"))
	const want = `apiVersion: postern.dev/v1alpha1
kind: MCPGateway
metadata: {name: d-print-ship-api, namespace: print}
spec:
  upstreams:
    - name: api
      url: http://jobs:8080
      headers:
        - name: Authorization
          prefix: 'Bearer '
          secretKeyRef:
            name: d-print-ship-api-credentials
            key: authorization
---
apiVersion: postern.dev/v1alpha1
kind: MCPToolSet
metadata:
  name: d-print-ship-api-001
  namespace: print
spec:
  gatewayRef: {name: d-print-ship-api}
  tools:
    - name: listJobs
      description: GET /jobs
      input:
        type: object
        properties: {}
      request: {method: GET, path: /jobs}
1 of 3 operations are tools; 1 left out by --methods (default: GET), --tags, --include or --exclude.
Skipped odd: "no spaces" is not a header name.
The document puts the API under /v2, but --upstream has no path; add it if calls answer 404.
Calls go to http://jobs:8080
The headers' values are not printed. Put them in a Secret, without a prefix such as Bearer:
  kubectl create secret generic d-print-ship-api-credentials -n print --from-literal=authorization=VALUE
  kubectl label secret d-print-ship-api-credentials -n print postern.dev/credential=true`
	if diff := cmp.Diff(want, out.String()); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestKubectlReadsEveryTextBackUnchanged(t *testing.T) {
	tricky := rapid.SampledFrom([]string{"n", "NO", "on", "Y", "null", "~", "", "<<", "=", "1e3", "0x1F", "1_000", "12:30", "2024-01-01", ".inf",
		"a", " ", "\n", "\t", "\r", ": ", " #", "'", `"`, "---", "?", ",", "\u0085", "\u2028", "\ufeff", "😀"})
	texts := rapid.OneOf(rapid.String(), rapid.Map(rapid.SliceOfN(tricky, 1, 5), func(parts []string) string { return strings.Join(parts, "") }))
	rapid.Check(t, func(t *rapid.T) {
		want := &corev1.ConfigMap{Data: rapid.MapOfN(texts, texts, 1, 6).Draw(t, "data")}
		var out bytes.Buffer
		if err := printObject(&out, want); err != nil {
			t.Fatal(err)
		}
		// Without a target type, as kubectl reads it: nothing turns a boolean back into text.
		var got corev1.ConfigMap
		data, err := yaml.YAMLToJSON(out.Bytes())
		if err == nil {
			err = json.Unmarshal(data, &got)
		}
		if diff := cmp.Diff(want, &got); err != nil || diff != "" {
			t.Fatalf("%v\n%s\n%s", err, diff, &out)
		}
	})
}

func TestMistakenFlagsAreNamed(t *testing.T) {
	file := write(t, t.TempDir(), "api.yaml", document)
	for want, options := range map[string]Options{
		`--methods: "fetch"`:                        {Methods: []string{"get", " fetch"}},
		"--header must be written as 'Name: value'": {Headers: []string{"Bearer s3cret"}},
		"a name but no value":                       {Headers: []string{"Authorization: Bearer "}},
		"is a variable unset":                       {Headers: []string{"X-Key: "}},
		"--header: header Host is set by Postern":   {Headers: []string{"Host: s3cret"}},
		"--upstream: not an http or https URL":      {Upstream: "jobs:8080"},
		"--upstream: a password does not belong":    {Upstream: "http://me:s3cret@jobs"},
		"--name must be":                            {Name: "My API"},
		"--prefix must be":                          {Prefix: "a.b"},
		"--max-name-length must be":                 {MaxNameLength: 8},
	} {
		options.Document = file
		if _, err := Import(t.Context(), options); !strings.Contains(fmt.Sprint(err), want) || strings.Contains(fmt.Sprint(err), "s3cret") {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestALinkCannotLeadAReferenceOutOfTheFolder(t *testing.T) {
	dir := t.TempDir()
	write(t, dir, "inside.yaml", "get: {operationId: inside}")
	if err := os.Symlink(write(t, t.TempDir(), "outside.yaml", "get: {operationId: outside}"), filepath.Join(dir, "link.yaml")); err != nil {
		t.Fatal(err)
	}
	api := mustImport(t, Options{Document: write(t, dir, "api.yaml", "openapi: 3.0.3\npaths: {/a: {$ref: inside.yaml}, /b: {$ref: link.yaml}}")}).API
	if len(api.Tools) != 1 || api.Tools[0].Name != "inside" || len(api.Skipped) != 1 {
		t.Errorf("got %v, and skipped %v", api.Tools, api.Skipped)
	}
}

func TestHeadersAndRedirectsStayOnTheUpstreamsHost(t *testing.T) {
	var strayed atomic.Bool
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { strayed.Store(true) }))
	defer elsewhere.Close()
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.Path == "/moved":
			http.Redirect(w, r, elsewhere.URL, http.StatusFound)
		case r.Header.Get("X-Key") != "s3cret":
			w.WriteHeader(http.StatusUnauthorized)
		default:
			fmt.Fprint(w, document)
		}
	}))
	defer api.Close()
	headers := []string{"X-Key: s3cret"}
	mustImport(t, Options{Document: api.URL + "/openapi", Upstream: api.URL + "/v2", Headers: headers})
	for want, options := range map[string]Options{
		"only if --upstream is on the same host": {Document: api.URL + "/openapi?token=s3cret", Upstream: elsewhere.URL, Headers: headers},
		"it redirects to " + elsewhere.URL:       {Document: api.URL + "/moved", Upstream: api.URL, Headers: headers},
	} {
		if _, err := Import(t.Context(), options); !strings.Contains(fmt.Sprint(err), want) || strings.Contains(fmt.Sprint(err), "s3cret") {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	if strayed.Load() {
		t.Error("a request went to another host")
	}
}
