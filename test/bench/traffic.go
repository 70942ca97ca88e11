package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/postern-mcp/postern/test/bench/internal/job"
)

const itemPath = "/items/42"

// traffic is one request, sent over and over with each token in turn.
type traffic struct {
	method, path, body string
	header             map[string]string
	tokens             []string
	connections        int
	status             int
	// check says what is wrong with a reply's body.
	check func(body []byte) error
}

const modernMeta = `,"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}}`

func rpcTraffic(revision, method, params string, tokens []string) *traffic {
	return &traffic{
		method: http.MethodPost, path: "/mcp", tokens: tokens, connections: 32, status: http.StatusOK,
		body: fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":%q,"params":{%s}}`, method, params),
		header: map[string]string{
			"Content-Type": "application/json", "Accept": "application/json, text/event-stream", "MCP-Protocol-Version": revision,
		},
	}
}

func newTraffic(work job.Work, tokens []string) *traffic {
	const legacy = "2025-06-18"
	tool, arguments := work.Offered()[0].Name, `{"id":"42"}`
	if work.Post {
		arguments = `{"id":"42","note":"Wanted for the quarterly report."}`
	}
	call := fmt.Sprintf(`"name":%q,"arguments":%s`, tool, arguments)

	var t *traffic
	switch {
	case work.Face == job.REST:
		t = &traffic{method: http.MethodGet, path: itemPath, tokens: tokens}
	case work.Face == job.List:
		t = rpcTraffic(legacy, "tools/list", "", tokens)
	case work.Face == job.Resource:
		t = rpcTraffic(legacy, "resources/read", `"uri":"`+itemPath+`"`, tokens)
	case work.Modern:
		t = rpcTraffic("2026-07-28", "tools/call", call+modernMeta, tokens)
		t.header["Mcp-Method"], t.header["Mcp-Name"] = "tools/call", tool
	default:
		t = rpcTraffic(legacy, "tools/call", call, tokens)
	}
	t.connections, t.status, t.check = cmp.Or(work.Connections, 32), cmp.Or(work.Refusal, http.StatusOK), checkFor(work)
	return t
}

// rpcResult holds the members of every result that is checked.
type rpcResult struct {
	Content, Contents []struct{ Text string }
	Tools             []json.RawMessage
	ResultType        string
	IsError           bool
}

func resultOf(body []byte) (rpcResult, error) {
	var reply struct{ Result *rpcResult }
	if json.Unmarshal(body, &reply) != nil || reply.Result == nil || reply.Result.IsError {
		return rpcResult{}, fmt.Errorf("no result: %.300s", body)
	}
	return *reply.Result, nil
}

func (r rpcResult) text() string {
	var text strings.Builder
	for _, part := range append(r.Content, r.Contents...) {
		text.WriteString(part.Text)
	}
	return text.String()
}

func checkFor(work job.Work) func([]byte) error {
	want := payload(work.Bytes)
	if work.Fields {
		var kept job.Kept
		_ = json.Unmarshal(want, &kept) // a failure would leave nothing that a reply could equal
		want, _ = json.Marshal(kept)
	}
	listed := len(work.Offered())
	if work.Roles {
		listed /= 2
	}
	return func(body []byte) error {
		if work.Refusal != 0 || work.Face == job.REST && string(body) == string(want) {
			return nil
		}
		result, err := resultOf(body)
		switch {
		case err != nil:
			return err
		case work.Modern && result.ResultType != "complete":
			return fmt.Errorf("not a reply of 2026-07-28: %.300s", body)
		case work.Face == job.List && len(result.Tools) != listed:
			return fmt.Errorf("%d tools are listed, not %d", len(result.Tools), listed)
		case work.Face != job.List && result.text() != string(want):
			return fmt.Errorf("not the upstream's JSON: %.300s", body)
		}
		return nil
	}
}

// send makes the nth request, and returns its checked reply.
func (t *traffic) send(address string, nth int) ([]byte, error) {
	return t.sendBy(http.DefaultClient, address, nth)
}

func (t *traffic) sendBy(client *http.Client, address string, nth int) ([]byte, error) {
	request, err := http.NewRequest(t.method, "http://"+address+t.path, strings.NewReader(t.body))
	if err != nil {
		return nil, err
	}
	for name, value := range t.header {
		request.Header.Set(name, value)
	}
	request.Header.Set("Authorization", "Bearer "+t.tokens[nth%len(t.tokens)])
	response, err := client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		return nil, err
	}
	if response.StatusCode != t.status {
		return nil, fmt.Errorf("got HTTP %d, not %d: %.300s", response.StatusCode, t.status, body)
	}
	return body, t.check(body)
}
