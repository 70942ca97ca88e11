package gateway

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/postern-mcp/postern/test/contract"
	"github.com/postern-mcp/postern/test/testenv"
)

func reset(w http.ResponseWriter) {
	conn, _, _ := http.NewResponseController(w).Hijack()
	_ = conn.(*net.TCPConn).SetLinger(0)
	conn.Close()
}

func misbehave(w http.ResponseWriter, r *http.Request) {
	switch fault := strings.TrimPrefix(r.URL.Path, "/v1/"); fault {
	case "hang":
		_, _ = io.Copy(io.Discard, r.Body)
		<-r.Context().Done()
	case "reset":
		reset(w)
	case "html":
		fmt.Fprint(w, "<!DOCTYPE html><p>private")
	case "cut":
		answer(w, 200, `{"id":1,"note":"private`)
	case "short":
		w.Header().Set("Content-Length", "100")
		answer(w, 200, `{"note":"private"}`)
	case "huge", "announced", "bomb":
		var out io.Writer = w
		switch fault {
		case "announced":
			w.Header().Set("Content-Length", "104857600")
		case "bomb":
			w.Header().Set("Content-Encoding", "gzip")
			out, _ = gzip.NewWriterLevel(w, gzip.BestSpeed)
		}
		for range 100 {
			if _, err := out.Write(bytes.Repeat([]byte(" "), 1<<20)); err != nil {
				return
			}
		}
	case "elsewhere":
		http.Redirect(w, r, "http://127.0.0.1:1/private", http.StatusFound)
	case "outside":
		http.Redirect(w, r, "/private", http.StatusFound)
	case "loop":
		http.Redirect(w, r, "/v1/loop", http.StatusFound)
	case "moved":
		http.Redirect(w, r, "/v1/fine", http.StatusMovedPermanently)
	case "500":
		answer(w, 500, `{"trace":"private"}`)
	case "422":
		answer(w, 422, `{"reason":"too late","note":"private","echo":"%s at http://%s/v1"}`, r.Header.Get("Authorization"), r.Host)
	case "latin1":
		w.Header().Set("Content-Type", "application/json; charset=ISO-8859-1")
		fmt.Fprint(w, "{\"id\":\"\xe9\"}")
	case "scalar":
		answer(w, 200, `"private"`)
	default:
		answer(w, 200, `{"id":1,"note":"private"}`)
	}
}

func TestUpstreamFaults(t *testing.T) {
	t.Parallel()
	address := listen(t, http.HandlerFunc(misbehave))
	g := serve(t, fmt.Sprintf(`  upstreams:
  - {name: api, url: %s/v1, headers: [{name: Authorization, prefix: "Bearer ", secretKeyRef: {name: api, key: token}}]}
  - {name: hasty, url: %[1]s/v1, timeout: 300ms}
  - {name: gone, url: "http://%s"}
  tools:
  - {name: plain, upstream: api, input: &fault {properties: {fault: {type: string}}}, request: &get {path: "/{fault}"}}
  - {name: narrow, upstream: api, input: *fault, request: *get, response: {fields: [id]}, rest: {path: "/narrow/{fault}"}}
  - {name: mapped, upstream: api, input: *fault, request: *get, response: {fields: [id], errors: [{status: 422, jq: .reason}, {status: 500, jq: '{error: ., status: $status}'}]}}
  - {name: computed, upstream: api, input: *fault, request: *get, response: {jq: '.note[]', fields: [id]}}
  - {name: slow_write, upstream: hasty, request: {method: POST, path: /hang}, rest: {method: POST, path: /slow}}
  - {name: gone, upstream: gone, request: {method: POST, path: /}}
`, address, testenv.FreeAddress(t)))
	host := strings.TrimPrefix(address, "http://")
	for fault, cause := range map[string]string{
		"reset": "closed the connection", "short": "closed the connection", "html": "HTML page", "cut": "JSON, which it is not",
		"huge": "more than 16777216 bytes", "announced": "more than 16777216 bytes", "bomb": "more than 16777216 bytes",
		"elsewhere": "another host", "outside": "base path", "loop": "without end", "500": "answered 500",
	} {
		arguments := object{"fault": fault}
		for _, text := range []string{g.Tool(t, "plain", arguments).ErrorText(t), g.Tool(t, "narrow", arguments).ErrorText(t), g.Do(t, "GET", "/narrow/"+fault, nil).WantStatus(t, 502).Body} {
			want(t, text, cause)
			wantNot(t, text, "private", host)
		}
	}
	contract.WantEqual(t, "after a redirect", g.Tool(t, "narrow", object{"fault": "moved"}).Text(t), `{"id":1}`)
	contract.WantEqual(t, "in Latin-1", g.Tool(t, "narrow", object{"fault": "latin1"}).Text(t), `{"id":"é"}`)

	explained := g.Tool(t, "plain", object{"fault": "422"}).ErrorText(t)
	want(t, explained, "answered 422", "too late")
	wantNot(t, explained, "upstream-token", host)
	wantNot(t, g.Do(t, "GET", "/narrow/422", nil).WantStatus(t, 422).Body+g.Tool(t, "narrow", object{"fault": "scalar"}).ErrorText(t)+
		g.Tool(t, "computed", object{"fault": "fine"}).ErrorText(t), "private", "too late")
	contract.WantEqual(t, "mapped 422", g.Tool(t, "mapped", object{"fault": "422"}).ErrorText(t), "too late")
	contract.WantJSON(t, g.Tool(t, "mapped", object{"fault": "500"}).ErrorText(t), `{"error":null,"status":500}`)

	want(t, g.Do(t, "POST", "/slow", nil).WantStatus(t, 504).Body, "did not answer within 300ms")
	g.audited(t, `"tool":"slow_write"`, `"outcome":"unknown"`)
	want(t, g.Tool(t, "gone", nil).ErrorText(t), "refused the connection")
	g.audited(t, `"tool":"gone"`, `"outcome":"error"`)
	if status := contract.Report(t, g.Server).Upstreams[2]; status.Healthy || status.Message != "it refused the connection" {
		t.Errorf("status of the dead upstream: %+v", status)
	}
}

func TestOnlySafeRequestsAreSentAgain(t *testing.T) {
	t.Parallel()
	var arrivals atomic.Int32
	var dropNext atomic.Bool
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if arrivals.Add(1); dropNext.Swap(false) {
			reset(w)
			return
		}
		answer(w, 200, `{}`)
	}))
	defer api.Close()
	g := serve(t, fmt.Sprintf(`  upstreams: [{name: api, url: %s}]
  tools: [{name: get, request: {path: /}}, {name: put, request: {method: PUT, path: /}}]
`, api.URL))
	g.Tool(t, "get", nil).Text(t)
	dropNext.Store(true)
	g.Tool(t, "get", nil).Text(t)
	contract.WantEqual(t, "reads", arrivals.Swap(0), 3)
	dropNext.Store(true)
	g.Tool(t, "put", nil).ErrorText(t)
	contract.WantEqual(t, "writes", arrivals.Swap(0), 1)

	// A connection that was closed while idle fails no write.
	g.Tool(t, "put", nil).Text(t)
	api.CloseClientConnections()
	g.Tool(t, "put", nil).Text(t)
	contract.WantEqual(t, "writes around a closed connection", arrivals.Load(), 2)
}

func TestUpstreamLearnsTheCallerAndNothingElse(t *testing.T) {
	t.Parallel()
	seen := make(chan http.Header, 1)
	g := serveAPI(t, func(_ http.ResponseWriter, r *http.Request) { seen <- r.Header }, `  tools:
  - name: find
    input: {properties: {filter: {type: object}, lang: {type: string}}, additionalProperties: true}
    request: {path: /, parameters: [{name: tenant, jq: $caller.account}, {name: Accept-Language, in: header, argument: lang}]}
`)
	reply := g.admin.WithHeader("Cookie", "a=b").WithHeader("X-Postern-Roles", "root").WithHeader("X-Request-Id", "mine").Tool(t, "find", object{"lang": "nl"})
	contract.WantEqual(t, "headers", <-seen, http.Header{
		"Authorization": {"Bearer upstream-token"}, "X-Postern-Account": {"acme-7"}, "X-Postern-Subject": {"ada"}, "X-Postern-Roles": {"admin"},
		"X-Request-Id": {reply.Header.Get("X-Request-Id")}, "User-Agent": {"postern"}, "Accept": {"application/json, */*;q=0.8"}, "Accept-Language": {"nl"},
	})
	want(t, g.Tool(t, "find", object{"lang": "nl\r\nX-Postern-Roles: admin"}).ErrorText(t), "line break")
	for _, arguments := range []object{{"tenant": "globex"}, {"TENANT": "globex"}, {"filter": object{"tenant": "globex"}}, {"_method": "DELETE"}} {
		want(t, g.Tool(t, "find", arguments).ErrorText(t), "a caller cannot set it")
	}
}
