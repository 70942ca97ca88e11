package gateway

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/postern-mcp/postern/test/contract"
)

// pages serves the numbers 1 to 5, two to a page, and says in each way where the next page is.
func pages(w http.ResponseWriter, r *http.Request) {
	page, _ := strconv.Atoi(r.URL.Query().Get("page"))
	page = max(page, 1)
	items := []string{"[1,2]", "[3,4]", "[5]", "[]"}[min(page, 4)-1]
	next, cursor := "null", "null"
	if page < 3 {
		next, cursor = fmt.Sprintf(`"?page=%d"`, page+1), strconv.Itoa(page+1)
		w.Header().Set("Link", fmt.Sprintf(`<http://%s/v1/rows?page=1>; title="a, <b>"; rel="prev", </v1/rows?page=%d>; rel="next last"`, r.Host, page+1))
	}
	switch r.URL.Path {
	case "/cycle":
		next = `"/v1/cycle?page=1"`
	case "/elsewhere":
		next = `"http://127.0.0.1:1/v1/rows"`
	case "/outside":
		next = `"/v1/../admin"`
	case "/stuck":
		items, next, cursor = "[1]", "null", strconv.Itoa(page)
	case "/failing":
		if page == 2 {
			answer(w, 500, `{}`)
			return
		}
	}
	answer(w, 200, `{"items":%s,"next":%s,"cursor":%s}`, items, next, cursor)
}

func TestPagination(t *testing.T) {
	t.Parallel()
	spec := "  tools:\n"
	for name, paging := range map[string]string{
		"link": "nextLink: {jq: .next}", "header": "linkHeader: {}", "cursor": "cursor: {parameter: page, jq: .cursor}", "number": "page: {}, maxPages: 3",
		"few_pages": "nextLink: {jq: .next}, maxPages: 2", "few_items": "page: {}, maxItems: 4",
	} {
		spec += fmt.Sprintf(`  - name: %s
    input: {properties: {path: {type: string}}}
    steps: [{name: rows, request: {path: "/{path}"}, paginate: {items: {jq: .items}, %s}}]
`, name, paging)
	}
	g := serveAPI(t, pages, spec)
	for _, tool := range []string{"link", "header", "cursor", "number"} {
		contract.WantEqual(t, tool, g.Tool(t, tool, object{"path": "rows"}).Text(t), `{"rows":[1,2,3,4,5]}`)
	}
	for _, c := range []struct{ tool, path, cause string }{
		{"link", "cycle", "cycle"}, {"number", "stuck", "cycle"}, {"link", "elsewhere", "another host"}, {"link", "outside", "base path"},
		{"link", "failing", "answered 500"}, {"few_pages", "rows", "maxPages of 2"}, {"few_items", "rows", "maxItems of 4"},
	} {
		want(t, g.Tool(t, c.tool, object{"path": c.path}).ErrorText(t), c.cause)
	}
	events := g.WithHeader("Accept", "application/json, text/event-stream").RPC(t, "tools/call", object{"name": "link", "arguments": object{"path": "rows"}, "_meta": object{"progressToken": "p"}})
	want(t, events.Body, `"params":{"progressToken":"p","progress":1}`, `"progress":2`, `"isError":false}}`+"\n\n")
}

func TestSteps(t *testing.T) {
	t.Parallel()
	var both sync.WaitGroup
	both.Add(2)
	g := serveAPI(t, func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/left", "/right":
			both.Done()
			both.Wait() // passes only if the steps run side by side
			answer(w, 200, `["a/b","c"]`)
		case "/broken":
			answer(w, 400, `{}`)
		default:
			echo(w, r)
		}
	}, `  definitions: {jq: 'def lines: map(.line);'}
  tools:
  - name: joined
    steps:
    - {name: each, needs: [left], forEach: {jq: $steps.left}, request: {path: "/items/{id}", parameters: [{name: id, in: path, jq: $item}]}}
    - {name: left, request: {path: /left}}
    - {name: right, request: {path: /right}}
    response: {jq: '{each: (.each | lines), right, note: "private"}', omit: [note], wrap: all}
  - name: too_many
    steps: [{name: each, forEach: {jq: '[1,2,3]', maxItems: 2}, request: {path: /}}]
  - name: half_done
    steps: [{name: first, request: {method: POST, path: /}}, {name: second, needs: [first], request: {method: POST, path: /broken}}]
  - {name: endless, timeout: 200ms, steps: [{name: one, request: {path: /}}], response: {jq: 'def f: f; f'}}
  - {name: greedy, request: {path: /}, response: {jq: '[repeat("x" * 9999)]'}}
  - {name: picky, request: {path: /, parameters: [{name: q, jq: 'error("pick a date first")'}]}}
`)
	want(t, g.Tool(t, "too_many", nil).ErrorText(t), "forEach.maxItems of 2")
	want(t, g.Tool(t, "endless", nil).ErrorText(t), "timeout of 200ms")
	want(t, g.Tool(t, "greedy", nil).ErrorText(t), "was stopped")
	want(t, g.Tool(t, "picky", nil).ErrorText(t), "pick a date first")
	want(t, g.Tool(t, "half_done", nil).ErrorText(t), "answered 400")
	g.audited(t, `"tool":"half_done"`, `"outcome":"unknown"`)
	contract.WantJSON(t, g.Tool(t, "joined", nil).Text(t), `{"all":{"each":["GET /v1/items/a%2Fb","GET /v1/items/c"],"right":["a/b","c"]}}`)
}

func TestManyLargeComputationsTakeTurns(t *testing.T) {
	t.Parallel()
	page := "[" + strings.Repeat(`{"id":1,"name":"abcdefghij","place":{"city":"Gent","zip":"9000"},"tags":["a","b"]},`, 12_000) + `{"id":1}]`
	const step = `request: {path: /rows}, paginate: {items: {jq: 'map({id})'}, page: {}}}`
	g := serveAPI(t, func(w http.ResponseWriter, r *http.Request) {
		if number := r.URL.Query().Get("page"); number == "1" || number == "2" {
			answer(w, http.StatusOK, `%s,{"id":%s}]`, page[:len(page)-1], number)
		} else {
			answer(w, http.StatusOK, "[]")
		}
	}, "  tools: [{name: count, steps: [{name: a, "+step+", {name: b, "+step+"], response: {jq: '.a + .b | length'}, rest: {path: /count}}]\n")
	var open []<-chan int
	for range 24 {
		open = append(open, start(t.Context(), g.Caller, "GET", "/count"))
	}
	contract.WantEqual(t, "another account's count", g.stranger.Tool(t, "count", nil).Text(t), "48008")
	for _, status := range open {
		contract.WantEqual(t, "status", <-status, 200)
	}
	// All at once would take over a gigabyte.
	g.wantHeapBelow(t, 750e6)
}

func TestManyLargeArgumentsTakeTurns(t *testing.T) {
	t.Parallel()
	g := serveAPI(t, func(w http.ResponseWriter, r *http.Request) {
		time.Sleep(20 * time.Millisecond)
		echo(w, r)
	}, `  tools:
  - name: count
    input: {properties: {rows: {type: array, minItems: 1}}}
    request: {method: POST, path: /, body: {jq: '.rows | length'}}
`)
	rows := json.RawMessage("[" + strings.Repeat(`{"a":1},`, 50_000) + "{}]")
	var calls sync.WaitGroup
	for range 60 {
		calls.Go(func() { want(t, g.Tool(t, "count", object{"rows": rows}).Body, "50001") })
	}
	calls.Wait()
	g.wantHeapBelow(t, 450e6)
}

func TestArgumentsTooLargeToDecodeAreRefusedAndAudited(t *testing.T) {
	t.Parallel()
	g := serveAPI(t, echo, `  server: {maxBodyBytes: 4000000}
  tools: [{name: save, input: {properties: {rows: {type: array}}}, request: {method: POST, path: /}}]
`)
	rows := json.RawMessage("[" + strings.Repeat("{},", 800_000) + "{}]")
	want(t, g.Tool(t, "save", object{"rows": rows}).ErrorText(t), "more than 256 MiB once decoded")
	g.audited(t, `"tool":"save"`, `"outcome":"denied"`, "no room for the arguments")
}
