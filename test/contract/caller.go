package contract

import (
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// TB is the part of testing.TB that property tests have too.
type TB interface {
	Helper()
	Errorf(format string, args ...any)
	Fatalf(format string, args ...any)
}

// Object is a JSON object.
type Object = map[string]any

// Caller speaks plain HTTP, as curl does: no handshake and no Accept header.
type Caller struct {
	// Server is the URL without a path, and Endpoint the path of the MCP endpoint.
	Server, Endpoint string
	Token            string
	Header           map[string]string
}

// Reply is an HTTP response.
type Reply struct {
	Status int
	Header http.Header
	Body   string
}

// WithToken returns the caller with another token.
func (c Caller) WithToken(token string) Caller {
	c.Token = token
	return c
}

// WithHeader returns the caller with one more header.
func (c Caller) WithHeader(name, value string) Caller {
	header := map[string]string{}
	maps.Copy(header, c.Header)
	header[name] = value
	c.Header = header
	return c
}

// URL is the MCP endpoint's.
func (c Caller) URL() string { return c.Server + c.Endpoint }

// RoundTrip sends a request with the caller's token and headers.
func (c Caller) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	if c.Token != "" {
		request.Header.Set("Authorization", "Bearer "+c.Token)
	}
	for name, value := range c.Header {
		request.Header.Set(name, value)
	}
	if host, ok := c.Header["Host"]; ok {
		request.Host = host
	}
	return http.DefaultTransport.RoundTrip(request)
}

// Do sends a request to a path of the server.
func (c Caller) Do(t TB, method, path string, body io.Reader) Reply {
	t.Helper()
	request, err := http.NewRequest(method, c.Server+path, body)
	if err != nil {
		t.Fatalf("%v", err)
	}
	response, err := c.RoundTrip(request)
	if err != nil {
		t.Fatalf("%v", err)
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if err != nil {
		t.Fatalf("%v", err)
	}
	return Reply{Status: response.StatusCode, Header: response.Header, Body: string(text)}
}

// Post sends text to the MCP endpoint.
func (c Caller) Post(t TB, body string) Reply {
	t.Helper()
	return c.Do(t, http.MethodPost, c.Endpoint, strings.NewReader(body))
}

// RPC sends a JSON-RPC request.
func (c Caller) RPC(t TB, method string, params Object) Reply {
	t.Helper()
	request := Object{"jsonrpc": "2.0", "id": 1, "method": method}
	if params != nil {
		request["params"] = params
	}
	return c.Post(t, Encode(t, request))
}

// Tool calls a tool.
func (c Caller) Tool(t TB, name string, arguments Object) Reply {
	t.Helper()
	if arguments == nil {
		arguments = Object{}
	}
	return c.RPC(t, "tools/call", Object{"name": name, "arguments": arguments})
}

// ConnectGoSDK connects the official Go client as this caller.
func (c Caller) ConnectGoSDK(t testing.TB) *mcp.ClientSession {
	t.Helper()
	client := mcp.NewClient(&mcp.Implementation{Name: "postern-tests", Version: "1.0.0"}, nil)
	transport := &mcp.StreamableClientTransport{Endpoint: c.URL(), HTTPClient: &http.Client{Transport: c}}
	session, err := client.Connect(t.Context(), transport, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { session.Close() })
	return session
}

// WantStatus fails the test unless the reply has this HTTP status.
func (r Reply) WantStatus(t TB, status int) Reply {
	t.Helper()
	if r.Status != status {
		t.Fatalf("got HTTP %d, want %d: %.500s", r.Status, status, r.Body)
	}
	return r
}

// RPCError is the error of a JSON-RPC response.
type RPCError struct {
	Code    int
	Message string
	Data    json.RawMessage
}

// WantError fails the test unless the reply is this JSON-RPC error.
func (r Reply) WantError(t TB, code int) RPCError {
	t.Helper()
	got := Decode[struct{ Error RPCError }](t, r.Body).Error
	if got.Code != code {
		t.Fatalf("want error %d, got HTTP %d: %.500s", code, r.Status, r.Body)
	}
	return got
}

// Result fails the test unless the reply is a JSON-RPC result, and returns that.
func (r Reply) Result(t TB) string {
	t.Helper()
	result := Decode[struct{ Result json.RawMessage }](t, r.WantStatus(t, http.StatusOK).Body).Result
	if result == nil {
		t.Fatalf("want a result, got %.500s", r.Body)
	}
	return string(result)
}

// Text returns the text of a tool's success.
func (r Reply) Text(t TB) string {
	t.Helper()
	return r.toolText(t, false)
}

// ErrorText returns the text of a tool's error.
func (r Reply) ErrorText(t TB) string {
	t.Helper()
	return r.toolText(t, true)
}

func (r Reply) toolText(t TB, isError bool) string {
	t.Helper()
	result := Decode[struct {
		Content []struct{ Type, Text string }
		IsError *bool
	}](t, r.Result(t))
	if result.IsError == nil || *result.IsError != isError || len(result.Content) != 1 || result.Content[0].Type != "text" {
		t.Fatalf("want one text and isError %t, got %.500s", isError, r.Body)
	}
	return result.Content[0].Text
}

// Decode parses JSON text.
func Decode[T any](t TB, text string) T {
	t.Helper()
	var value T
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		t.Fatalf("%v in %.500q", err, text)
	}
	return value
}

// Encode returns a value as JSON text.
func Encode(t TB, value any) string {
	t.Helper()
	text, err := json.Marshal(value)
	if err != nil {
		t.Fatalf("%v", err)
	}
	return string(text)
}

// WantJSON fails the test unless the texts hold the same value.
func WantJSON(t TB, got, want string, options ...cmp.Option) {
	t.Helper()
	if diff := cmp.Diff(Decode[any](t, want), Decode[any](t, got), options...); diff != "" {
		t.Errorf("JSON differs (-want +got):\n%s", diff)
	}
}

// WantEqual fails the test unless the values are equal.
func WantEqual[T any](t TB, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s differs (-want +got):\n%s", what, diff)
	}
}
