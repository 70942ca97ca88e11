package openapi

import (
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/postern-mcp/postern/test/contract"
	"github.com/postern-mcp/postern/test/testenv"
)

func (g gateway) search(t testing.TB, query string) []listedTool {
	t.Helper()
	return contract.Decode[struct{ Tools []listedTool }](t, g.Tool(t, "search_tools", object{"query": query}).Text(t)).Tools
}

func TestSearchFindsGitHubsTools(t *testing.T) {
	g := serveDocument(t, gitHubDocument(t), "--methods=all", "--search", "--upstream", noAPI)
	for _, file := range []string{"search-tasks.tsv", "search-tasks-held-out.tsv"} {
		text, err := os.ReadFile("testdata/" + file)
		if err != nil {
			t.Fatal(err)
		}
		tasks, first, amongFive := 0, 0, 0
		for line := range strings.Lines(string(text)) {
			task, right, isTask := strings.Cut(line, "\t")
			if !isTask {
				continue
			}
			tasks++
			rank := slices.IndexFunc(g.search(t, task), func(tool listedTool) bool { return slices.Contains(strings.Fields(right), tool.Name) })
			if rank == 0 {
				first++
			}
			if rank >= 0 && rank < 5 {
				amongFive++
			}
		}
		t.Logf("%s: of %d tasks, the right tool is first for %d and among the first five for %d", file, tasks, first, amongFive)
		if tasks != 50 || amongFive < 45 {
			t.Errorf("%s: want 45 of 50 among the first five", file)
		}
	}
}

func TestSearchAndCallObeyRoles(t *testing.T) {
	api := startAPI(t, func(w http.ResponseWriter, r *http.Request) { http.ServeFile(w, r, warehouse) })
	keys := contract.Keys{Gateway: "api", Prefix: "pst_"}
	keys.AddAccount("acme", "")
	plain, manager := keys.Add("acme", ""), keys.Add("acme", "roles: [manager]")
	manifest := gatewayWith(`server: {toolSearch: true}, upstreams: [{name: api, url: "` + api.URL + `",
  openapi: {url: openapi.yaml, methods: [GET, DELETE], overrides: [{name: deleteBin, roles: [manager]}]}}]`)
	server := testenv.Serve(t, "-f", testenv.WriteFile(t, "api.yaml", manifest), "-f", keys.File(t))
	deletion := object{"name": "deleteBin", "arguments": object{"code": "A"}}
	api.take()

	g := callerOf(server, plain)
	contract.WantEqual(t, "listed", namesOf(g.tools(t)), []string{"search_tools", "call_tool"})
	contract.WantEqual(t, "found", namesOf(g.search(t, "remove a bin")), []string{"listBins"})
	g.Tool(t, "call_tool", deletion).ErrorText(t)
	contract.WantEqual(t, "requests", len(api.take()), 0)

	g = callerOf(server, manager)
	found := g.search(t, "remove a bin")
	contract.WantEqual(t, "found", namesOf(found), []string{"deleteBin", "listBins"})
	contract.WantJSON(t, contract.Encode(t, found[0].InputSchema), `{"type":"object","required":["code"],"properties":{"code":{"type":"string","minLength":1}}}`)
	g.Tool(t, "call_tool", deletion).Text(t)
	got := api.takeOne(t)
	contract.WantEqual(t, "request", got.Method+" "+got.RequestURI, "DELETE /bins/A")
}

// BenchmarkServeGitHub times the way from starting the process to a full tools/list,
// or to a first search, and reads the memory that is resident a few seconds later.
func BenchmarkServeGitHub(b *testing.B) {
	document := gitHubDocument(b)
	api := startAPI(b, func(w http.ResponseWriter, r *http.Request) { http.ServeFile(w, r, document) })
	imported := runImport(b, document, "--name=api", "--upstream", noAPI).Stdout
	listAll := func(b *testing.B, g gateway) gateway {
		contract.WantEqual(b, "tools", strings.Count(g.RPC(b, "tools/list", nil).Body, `"inputSchema"`), 1233)
		return g
	}
	for name, start := range map[string]func(*testing.B) gateway{
		"one-line": func(b *testing.B) gateway {
			return listAll(b, serveDocument(b, document, "--methods=all", "--upstream", noAPI))
		},
		"search": func(b *testing.B) gateway {
			g := serveDocument(b, document, "--methods=all", "--upstream", noAPI, "--search")
			g.search(b, "open an issue")
			return g
		},
		"imported": func(b *testing.B) gateway { return listAll(b, serveManifests(b, imported)) },
		"discovered": func(b *testing.B) gateway {
			return listAll(b, serveManifests(b, gatewayWith(`upstreams: [{name: api, url: "`+api.URL+`", openapi: {url: api.json, methods: [GET, POST, PUT, PATCH, DELETE]}}]`)))
		},
	} {
		b.Run(name, func(b *testing.B) {
			var g gateway
			for b.Loop() {
				if g.server != nil {
					g.server.Kill()
				}
				g = start(b)
			}
			time.Sleep(3 * time.Second)
			b.ReportMetric(megabytes(b, g.server.PID, "VmRSS:"), "MB-settled")
			b.ReportMetric(megabytes(b, g.server.PID, "VmHWM:"), "MB-peak")
		})
	}
}

func megabytes(b *testing.B, pid int, field string) float64 {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	if err != nil {
		b.Fatal(err)
	}
	_, value, _ := strings.Cut(string(status), field)
	var kibibytes float64
	if _, err := fmt.Sscan(value, &kibibytes); err != nil {
		b.Fatal(err)
	}
	return kibibytes * 1024 / 1e6
}
