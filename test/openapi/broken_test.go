package openapi

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/postern-mcp/postern/test/contract"
	"github.com/postern-mcp/postern/test/testenv"
)

const sound = `{"openapi": "3.0.3", "paths": {"/ping": {"get": {"operationId": "ping"}, "trace": {"operationId": "echo"}}}}`

// brokenDocuments maps the cause that each must be refused with to its text.
func brokenDocuments() map[string]string {
	return map[string]string{
		"is truncated":            sound[:len(sound)/2],
		"not an OpenAPI document": `{"message": "Please sign in"}`,
		"HTML":                    "<!doctype html><title>Swagger UI</title>",
		"nested deeper than":      strings.Repeat(`{"a":`, 100_000),
		"limit of 128 MiB":        strings.Repeat(" ", 128<<20) + sound,
	}
}

func TestTheCommandsNameWhatIsWrongWithADocument(t *testing.T) {
	for cause, text := range brokenDocuments() {
		file := testenv.WriteFile(t, "api.json", text)
		for _, args := range [][]string{{"import", file}, {"serve", "--listen=127.0.0.1:0", "--upstream", noAPI, "--openapi", file}} {
			result := testenv.Run(t, testenv.Postern(t, args...))
			if result.Code != 1 || result.Stdout != "" || !strings.Contains(result.Stderr, cause) || !strings.Contains(result.Stderr, file) {
				t.Errorf("%s: want %q, got %+v", args[0], cause, result)
			}
		}
	}
}

func TestTheOneLineNamesWhatIsMissing(t *testing.T) {
	for cause, args := range map[string][]string{
		"pass --upstream":            {"--openapi", warehouse},
		"operations is selected":     {"--openapi", warehouse, "--upstream", noAPI, "--tags=typo"},
		"no such file":               {"--openapi", "missing.yaml"},
		"--methods needs --openapi":  {"-f", warehouse, "--methods=POST"},
		"cannot be combined with -f": {"-f", warehouse, "--openapi", warehouse},
	} {
		result := testenv.Run(t, testenv.Postern(t, append([]string{"serve", "--listen=127.0.0.1:0"}, args...)...))
		if result.Code != 1 || !strings.Contains(result.Stderr, cause) {
			t.Errorf("want %q, got %+v", cause, result)
		}
	}
}

func TestARunningGatewayKeepsItsLastGoodTools(t *testing.T) {
	var document atomic.Value
	document.Store(sound)
	api := startAPI(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/openapi.json" {
			http.ServeContent(w, r, "openapi.json", time.Time{}, strings.NewReader(document.Load().(string)))
		}
	})
	g := serveManifests(t, gatewayWith(`upstreams: [{name: api, url: "`+api.URL+`", openapi: {url: openapi.json, refresh: 100ms}}]`))
	await := func(cause string) {
		t.Helper()
		testenv.Eventually(t, func() error {
			if status := g.status(t).Upstreams[0]; status.Healthy != (cause == "") || !strings.Contains(status.Message, cause) {
				return fmt.Errorf("want %q, got %+v", cause, status)
			}
			return nil
		})
	}
	contract.WantJSON(t, contract.Encode(t, g.status(t).Upstreams), `[{"name": "api", "healthy": true, "tools": 1, "skippedCount": 1,
		"skipped": [{"name": "echo", "reason": "TRACE /ping: the method TRACE is not supported"}]}]`)

	for cause, text := range brokenDocuments() {
		document.Store(text)
		await(cause)
		contract.WantEqual(t, "tools", namesOf(g.tools(t)), []string{"ping"})
		g.Tool(t, "ping", nil).Text(t)
	}
	document.Store(strings.Replace(sound, `"ping"`, `"pong"`, 1))
	await("")
	contract.WantEqual(t, "tools", namesOf(g.tools(t)), []string{"pong"})
}

func TestASpecCannotReadALocalFile(t *testing.T) {
	file := testenv.WriteFile(t, "api.json", sound)
	api := startAPI(t, http.NotFound)
	for _, address := range []string{file, "file://" + file} {
		g := serveManifests(t, gatewayWith(`upstreams: [{name: api, url: "`+api.URL+`", openapi: {url: "`+address+`"}}]`))
		if status := g.status(t); status.Tools != 0 || status.Upstreams[0].Healthy {
			t.Errorf("%s gives %+v", address, status)
		}
	}
}

func TestALargeAPIIsNarrowedOrWarnedOf(t *testing.T) {
	paths := object{}
	for i := range 600 {
		paths[fmt.Sprint("/things/", i)] = object{"get": object{"tags": []string{map[bool]string{true: "billing", false: "other"}[i%50 == 0]}}}
	}
	document := testenv.WriteFile(t, "api.json", contract.Encode(t, object{"openapi": "3.0.3", "paths": paths}))

	narrowed := serveDocument(t, document, "--upstream", noAPI, "--tags=billing").status(t)
	if narrowed.Tools != 12 || len(narrowed.Warnings) > 0 {
		t.Errorf("with a tag: %+v", narrowed)
	}
	wantContains(t, fmt.Sprint(serveDocument(t, document, "--upstream", noAPI).status(t).Warnings), "600 tools in")
}
