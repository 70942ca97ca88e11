package openapi

import (
	"encoding/base64"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/postern-mcp/postern/test/contract"
	"github.com/postern-mcp/postern/test/testenv"
)

// startGitea returns a caller of a fresh Gitea, with the token of its user, demo.
func startGitea(t *testing.T) contract.Caller {
	t.Helper()
	testenv.Tool(t, "gitea")
	// Not t.TempDir, whose parent is closed to the user that Gitea runs as under root.
	dir, err := os.MkdirTemp("", "gitea")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { os.RemoveAll(dir) })
	address := testenv.FreeAddress(t)
	_, port, _ := net.SplitHostPort(address)
	process := testenv.Start(t, exec.Command(filepath.Join(testenv.Root(), "examples", "gitea", "start.sh"), dir, port))
	testenv.Eventually(t, func() error {
		if process.Exited() {
			t.Fatal("Gitea ended")
		}
		connection, err := net.Dial("tcp", address)
		if err != nil {
			return err
		}
		return connection.Close()
	})
	token, err := os.ReadFile(filepath.Join(dir, "token"))
	if err != nil {
		t.Fatal(err)
	}
	return contract.Caller{Server: "http://" + address, Token: strings.TrimSpace(string(token))}
}

func TestGitea(t *testing.T) {
	gitea := startGitea(t)
	document := testenv.WriteFile(t, "gitea.json", gitea.Do(t, http.MethodGet, "/swagger.v1.json", nil).Body)
	t.Run("imports", func(t *testing.T) { wantAcceptedTools(t, document, 467, 467) })
	t.Run("requests are valid", func(t *testing.T) { wantValidRequests(t, document, 2) })
	t.Run("in one line", func(t *testing.T) {
		g := serveDocument(t, gitea.Server+"/swagger.v1.json", "--header", "Authorization: token "+gitea.Token)
		wantContains(t, g.Tool(t, "userGetCurrent", nil).Text(t), `"login":"demo"`)
	})
	t.Run("the example does real work", func(t *testing.T) {
		keys := contract.Keys{Gateway: "gitea", Prefix: "pst_"}
		key := keys.Add("demo", "")
		secret := testenv.WriteFile(t, "secret.yaml", secretWith(t, "demo-gitea", map[string]string{"token": gitea.Token}))
		g := callerOf(testenv.Serve(t, "-f", contract.Manifests(t, "gitea"), "-f", keys.File(t), "-f", secret, "--upstream", "gitea="+gitea.Server+"/api/v1"), key)
		if names := namesOf(g.tools(t)); slices.Contains(names, "repoMergePullRequest") || !slices.Contains(names, "repoCreatePullRequest") {
			t.Errorf("a caller without roles sees %v", names)
		}
		workInGitea(t, g.ConnectGoSDK(t), gitea)
	})
}

func workInGitea(t *testing.T, session *mcp.ClientSession, gitea contract.Caller) {
	call := func(tool string, arguments object) string {
		t.Helper()
		if tool != "createCurrentUserRepo" {
			arguments["owner"], arguments["repo"] = "demo", "notes"
		}
		result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: tool, Arguments: arguments})
		if err == nil && result.IsError {
			err = errors.New(contract.Encode(t, result.Content))
		}
		if err != nil {
			t.Fatalf("%s: %v", tool, err)
		}
		return result.Content[0].(*mcp.TextContent).Text
	}
	direct := func(path string) string {
		t.Helper()
		return gitea.Do(t, http.MethodGet, path, nil).WantStatus(t, http.StatusOK).Body
	}

	contract.WantJSON(t, call("createCurrentUserRepo", object{"name": "notes", "auto_init": true}),
		`{"full_name":"demo/notes","private":true,"default_branch":"main","html_url":"`+gitea.Server+`/demo/notes"}`)

	const plan = "# Plan\n\nCafé at 9.\n"
	call("repoCreateFile", object{"filepath": "docs/q1 2027/plan.md", "content": base64.StdEncoding.EncodeToString([]byte(plan))})
	contract.WantEqual(t, "the file in Gitea", direct("/api/v1/repos/demo/notes/raw/docs/q1%202027/plan.md"), plan)
	contract.WantEqual(t, "the file read back", call("repoGetRawFile", object{"filepath": "docs/q1 2027/plan.md"}), plan)

	var labels []int
	for _, name := range []string{"bug", "urgent"} {
		labels = append(labels, contract.Decode[struct{ ID int }](t, call("issueCreateLabel", object{"name": name, "color": "#ee0701"})).ID)
	}
	call("issueCreateIssue", object{"title": "Issue 1", "body": "See the plan.", "labels": labels})

	const picture = "\x89PNG\r\n\x1a\n\x00\xff\xfe"
	attachment := contract.Decode[struct{ UUID string }](t, call("issueCreateIssueAttachment", object{
		"index": 1, "attachment": object{"filename": "screen.png", "base64": base64.StdEncoding.EncodeToString([]byte(picture))},
	}))
	contract.WantEqual(t, "the attachment in Gitea", direct("/attachments/"+attachment.UUID), picture)
	contract.WantJSON(t, call("issueListIssues", object{"labels": "bug,urgent"}),
		`[{"number":1,"title":"Issue 1","state":"open","labels":[{"name":"bug"},{"name":"urgent"}],"assets":[{"name":"screen.png"}]}]`)

	for n := 2; n <= 5; n++ {
		call("issueCreateIssue", object{"title": fmt.Sprint("Issue ", n)})
	}
	var pages []string
	for page := 1; page <= 4; page++ {
		pages = append(pages, fmt.Sprint(contract.Decode[[]struct{ Number int }](t, call("issueListIssues", object{"page": page, "limit": 2}))))
	}
	contract.WantEqual(t, "pages", pages, []string{"[{5} {4}]", "[{3} {2}]", "[{1}]", "[]"})
}
