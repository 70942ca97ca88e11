package openapi

import (
	"fmt"
	"io/fs"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/postern-mcp/postern/test/clients"
	"github.com/postern-mcp/postern/test/contract"
)

// counts reads the first line that import says.
func counts(t *testing.T, said string) (converted, present int) {
	t.Helper()
	if _, err := fmt.Sscanf(said, "%d of %d operations", &converted, &present); err != nil {
		t.Fatalf("%v in %q", err, said)
	}
	return converted, present
}

// wantAcceptedTools imports a document, and wants both official clients to accept its tools.
func wantAcceptedTools(t *testing.T, document string, wantConverted, wantPresent int) {
	t.Helper()
	said := runImport(t, document, "--upstream", noAPI).Stderr
	converted, present := counts(t, said)
	if converted != wantConverted || present != wantPresent || present == 0 {
		t.Errorf("want %d of %d operations, got:\n%s", wantConverted, wantPresent, said)
	}
	t.Logf("%d of %d operations", converted, present)
	wantClientsToAccept(t, serveDocument(t, document, "--methods=all", "--upstream", noAPI), converted)
}

var toolName = regexp.MustCompile(`^[A-Za-z0-9_-]{1,64}$`)

func wantClientsToAccept(t *testing.T, g gateway, count int) {
	t.Helper()
	for _, client := range []clients.Client{clients.V1, clients.V2} {
		listed := clients.Session{Client: client, URL: g.URL(), Token: g.Token}.Run(t, clients.Call{Method: "tools/list"})
		contract.WantEqual(t, "tools that client "+string(client)+" lists", len(listed.Outcomes[0].Names(t, "tools")), count)
	}
	schemas, distinct := map[string]object{}, map[string]bool{}
	for _, tool := range g.tools(t) {
		schema := tool.InputSchema
		if !toolName.MatchString(tool.Name) || schema["type"] != "object" || schema["properties"] == nil || schema["oneOf"] != nil || schema["anyOf"] != nil || schema["allOf"] != nil {
			t.Errorf("some clients refuse the name or the schema of %s", tool.Name)
		}
		if text := contract.Encode(t, schema); !distinct[text] {
			distinct[text], schemas[tool.Name] = true, schema
		}
	}
	var faults map[string]string
	clients.RunJob(t, "schemas.ts", schemas, &faults)
	contract.WantEqual(t, "schemas that Ajv refuses", faults, map[string]string{})
}

func TestGitHubImports(t *testing.T) {
	// The one that is skipped uploads to another host.
	wantAcceptedTools(t, gitHubDocument(t), 1233, 1234)
}

func exampleDocuments(t *testing.T) []string {
	t.Helper()
	var documents []string
	for _, version := range []string{"2.0", "3.0", "3.1"} {
		if err := filepath.WalkDir(npmFile(t, "@readme/oas-examples/"+version), func(path string, _ fs.DirEntry, err error) error {
			if extension := filepath.Ext(path); extension == ".json" || extension == ".yaml" {
				documents = append(documents, path)
			}
			return err
		}); err != nil {
			t.Fatal(err)
		}
	}
	return documents
}

func TestEveryExampleDocumentImports(t *testing.T) {
	documents := exampleDocuments(t)
	manifests := gatewayWith(`upstreams: [{name: api, url: "` + noAPI + `"}]`)
	wantSkipped := map[string]int{"a server of its own": 16, "a GET request cannot have": 2}
	converted, present, skipped := 0, 0, map[string]int{}
	for i, document := range documents {
		result := runImport(t, document, "--name=api", fmt.Sprintf("--prefix=d%d_", i))
		some, all := counts(t, result.Stderr)
		converted, present = converted+some, present+all
		for reason := range wantSkipped {
			skipped[reason] += strings.Count(result.Stderr, reason)
		}
		// All go into one gateway, so that the clients start only once.
		if _, sets, found := strings.Cut(result.Stdout, "\n---\n"); found {
			manifests += "---\n" + strings.ReplaceAll(sets, "{name: api-0", fmt.Sprintf("{name: d%d-0", i))
		}
	}
	t.Logf("%d of %d operations in %d documents; skipped: %v", converted, present, len(documents), skipped)
	contract.WantEqual(t, "documents, operations and tools", []int{len(documents), present, converted}, []int{129, 1337, 1319})
	contract.WantEqual(t, "skipped", skipped, wantSkipped)
	wantClientsToAccept(t, serveManifests(t, manifests), converted)
}
