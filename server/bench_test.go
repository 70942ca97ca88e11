package server

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/postern-mcp/postern/api/v1alpha1"
	"github.com/postern-mcp/postern/internal/bundle"
	"github.com/postern-mcp/postern/internal/keys"
)

const testKey = "pst_test"

// newTestServer serves a spec, to anyone who brings testKey.
func newTestServer(t testing.TB, spec string) *Server {
	config := &bundle.Bundle{Name: "shop"}
	if err := yaml.UnmarshalStrict([]byte("rateLimit: {requestsPerMinute: 1000000000}\n"+spec), &config.Spec); err != nil {
		t.Fatal(err)
	}
	s := New(Options{Audit: io.Discard, Logger: slog.New(slog.DiscardHandler)})
	if err := s.SetBundle(config); err != nil {
		t.Fatal(err)
	}
	account, key := &v1alpha1.Account{}, &v1alpha1.ApiKey{}
	account.Name, key.Name, key.Spec.AccountRef.Name, key.Spec.KeyHash = "acme", "ci", "acme", keys.Hash(testKey)
	account.Status.Keys = []v1alpha1.KeySlot{{Name: key.Name, KeyHash: key.Spec.KeyHash}}
	s.SetAccount(account.Name, account, []*v1alpha1.ApiKey{key})
	s.SetSynced()
	return s
}

// cannedUpstream answers every request without a body with the same JSON, and allocates nothing.
func cannedUpstream(b *testing.B, body string) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() { listener.Close() })
	reply := fmt.Appendf(nil, "HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n%s", len(body), body)
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go func() {
				for lines := bufio.NewScanner(conn); lines.Scan(); {
					if len(lines.Bytes()) == 0 {
						_, _ = conn.Write(reply)
					}
				}
			}()
		}
	}()
	return "http://" + listener.Addr().String()
}

type lastReply struct {
	header http.Header
	body   []byte
}

func (r *lastReply) Header() http.Header { return r.header }
func (r *lastReply) WriteHeader(int)     {}
func (r *lastReply) Write(p []byte) (int, error) {
	r.body = append(r.body[:0], p...)
	return len(p), nil
}

// BenchmarkRequest is Postern's own share of a call, without net/http's server or Redis. `make bench` has the whole.
func BenchmarkRequest(b *testing.B) {
	row := `{"id":12345,"name":"a name of some length","open":true,"place":{"city":"Gent","zip":"9000"}}`
	s := newTestServer(b, `upstreams: [{name: api, url: "`+cannedUpstream(b, "["+strings.Repeat(row+",", 10)+row+"]")+`"}]
tools:
- {name: get, input: &id {properties: {id: {type: string}}}, request: &get {path: "/{id}"}, rest: {path: "/rows/{id}"}}
- {name: fields, input: *id, request: *get, response: {fields: [id, place.city]}}
resourceGroups: [{name: rows, resources: [{uri: /rows}]}]`)
	const call = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"%s","arguments":{"id":"7"}%s}}`
	const meta = `,"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}}`
	for _, c := range []struct{ name, method, path, body string }{
		{"legacy", http.MethodPost, "/mcp", fmt.Sprintf(call, "get", "")},
		{"modern", http.MethodPost, "/mcp", fmt.Sprintf(call, "get", meta)},
		{"fields", http.MethodPost, "/mcp", fmt.Sprintf(call, "fields", "")},
		{"resource", http.MethodPost, "/mcp", `{"jsonrpc":"2.0","id":1,"method":"resources/read","params":{"uri":"/rows/7"}}`},
		{"rest", http.MethodGet, "/rows/7", ""},
	} {
		b.Run(c.name, func(b *testing.B) {
			body, w := strings.NewReader(c.body), &lastReply{header: http.Header{}}
			request, _ := http.NewRequestWithContext(b.Context(), c.method, c.path, body)
			request.RemoteAddr, request.Header = "127.0.0.1:1", http.Header{"Authorization": {"Bearer " + testKey}}
			if c.name == "modern" {
				request.Header["Mcp-Protocol-Version"], request.Header["Mcp-Method"], request.Header["Mcp-Name"] = []string{"2026-07-28"}, []string{"tools/call"}, []string{"get"}
			}
			b.ReportAllocs()
			for b.Loop() {
				body.Reset(c.body)
				s.ServeHTTP(w, request)
			}
			if !bytes.Contains(w.body, []byte("Gent")) {
				b.Fatalf("got %s", w.body)
			}
		})
	}
}
