//go:build soak

package gateway

import (
	"context"
	"flag"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/postern-mcp/postern/test/contract"
	"github.com/postern-mcp/postern/test/testenv"
)

var soakTime = flag.Duration("soak", 15*time.Minute, "how long to soak")

// TestSoak keeps every path busy, faults and reloads included, and holds memory and goroutines flat.
func TestSoak(t *testing.T) {
	crm, wiki := newPeer(t, "crm", false), newPeer(t, "wiki", true)
	g := serve(t, fmt.Sprintf(`  server: {version: "1."}
  upstreams:
  - {name: api, url: %s/v1, timeout: 10s}
  - {name: paged, url: %s/v1}
  - {name: crm, url: %s, mcp: {}}
  - {name: wiki, url: %s, mcp: {}}
  tools:
  - {name: get, upstream: api, input: &x {properties: {x: {type: string}}}, request: {path: "/{x}"}, response: {fields: [id]}, rest: {path: "/get/{x}"}}
  - {name: post, upstream: api, input: *x, request: {method: POST, path: /fine}}
  - {name: sum, upstream: paged, input: *x, cache: {ttl: 5s}, steps: [{name: rows, request: {path: /rows}, paginate: {items: {jq: .items}, linkHeader: {}}}], response: {jq: .rows | add}}
`, listen(t, http.HandlerFunc(misbehave)), listen(t, http.StripPrefix("/v1", http.HandlerFunc(pages))), crm.url, wiki.url), "--redis", testenv.Redis(t).URL)

	ctx, stop := context.WithTimeout(t.Context(), *soakTime)
	defer stop()
	var load sync.WaitGroup
	var rounds atomic.Int64
	for _, c := range []contract.Caller{g.Caller, g.admin} {
		load.Go(func() {
			for ; ctx.Err() == nil; time.Sleep(20 * time.Millisecond) {
				round := fmt.Sprint("round", rounds.Add(1))
				for _, tool := range []string{"get", "post", "sum"} {
					want(t, c.Tool(t, tool, object{"x": round}).Body, `"isError":false`)
				}
				want(t, c.Tool(t, "wiki_find", nil).Body+modern(t, c, "tools/call", object{"name": "crm_find"}).Body, "wiki find", "crm find")
				want(t, c.Tool(t, "get", object{"x": "reset"}).Body+c.RPC(t, "tools/list", nil).Body, `"isError":true`, "crm_find")
				want(t, c.WithToken("pst_"+round).RPC(t, "ping", nil).Body, "credentials")
				g.stranger.RPC(t, "ping", nil) // mostly over its limit
				impatient, leave := context.WithTimeout(ctx, 10*time.Millisecond)
				<-start(impatient, c, "GET", "/get/hang")
				leave()
			}
		})
	}
	const samples = 30
	series := map[string][]float64{"go_goroutines": nil, "go_memstats_next_gc_bytes": nil, "process_resident_memory_bytes": nil, "process_open_fds": nil}
	for range samples {
		time.Sleep(*soakTime / (samples + 1))
		metrics := contract.Admin(t, g.Server, "/metrics").Body
		for name := range series {
			series[name] = append(series[name], contract.Decode[float64](t, regexp.MustCompile(`(?m)^` + name + ` (\S+)`).FindStringSubmatch(metrics)[1]))
		}
		g.edit(t, `version: "1.`, `version: "1.1`)
	}
	load.Wait()
	t.Logf("%d rounds of 10 requests", rounds.Load())
	for name, values := range series {
		median := func(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }
		early, late := median(values[3:10]), median(values[samples-7:])
		if t.Logf("%s: %.0f early, %.0f late", name, early, late); late > early*1.15+5 {
			t.Errorf("%s grows: %.0f", name, values)
		}
	}
}
