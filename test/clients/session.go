package clients

import (
	"encoding/json"
	"testing"
)

// Client is a major version of the official TypeScript client.
type Client string

// The two clients.
const (
	V1 Client = "1.x"
	V2 Client = "2.x"
)

// Session says how a TypeScript client connects.
type Session struct {
	Client Client `json:"client"`
	URL    string `json:"url"`
	Token  string `json:"token,omitempty"`
	// Host replaces the Host header, to reach an Ingress by its address.
	Host    string            `json:"host,omitempty"`
	Headers map[string]string `json:"headers,omitempty"`
	// Negotiate, for V2, is "auto" or a revision to pin. Empty: the legacy handshake.
	Negotiate string `json:"negotiate,omitempty"`
}

// Call is one standard MCP request.
type Call struct {
	Method string         `json:"method"`
	Params map[string]any `json:"params,omitempty"`
}

// Tool is the Call of a tool.
func Tool(name string, arguments map[string]any) Call {
	if arguments == nil {
		arguments = map[string]any{}
	}
	return Call{Method: "tools/call", Params: map[string]any{"name": name, "arguments": arguments}}
}

// Transcript is what a client saw.
type Transcript struct {
	ProtocolVersion string
	ServerName      string
	// Outcomes has one entry for each call.
	Outcomes []Outcome
}

// Outcome is a call's result, or what the client threw.
type Outcome struct {
	Result json.RawMessage
	Error  string
	Code   int
}

// Run connects, makes the calls in order and closes. It fails the test if the
// client cannot connect.
func (s Session) Run(t testing.TB, calls ...Call) Transcript {
	t.Helper()
	job := struct {
		Session
		Calls []Call `json:"calls"`
	}{s, calls}
	var transcript Transcript
	RunJob(t, "session.ts", job, &transcript)
	return transcript
}

// Decode fails the test unless the call gave a result, and decodes that.
func (o Outcome) Decode(t testing.TB, result any) {
	t.Helper()
	if o.Error != "" {
		t.Fatalf("the client threw %s", o.Error)
	}
	if err := json.Unmarshal(o.Result, result); err != nil {
		t.Fatal(err)
	}
}

// Text returns the one text of a tool's result, and whether it is an error.
func (o Outcome) Text(t testing.TB) (text string, isError bool) {
	t.Helper()
	var result struct {
		Content []struct{ Type, Text string }
		IsError bool
	}
	o.Decode(t, &result)
	if len(result.Content) != 1 || result.Content[0].Type != "text" {
		t.Fatalf("want one text, got %s", o.Result)
	}
	return result.Content[0].Text, result.IsError
}

// Names returns the names in a list result's member, such as "tools".
func (o Outcome) Names(t testing.TB, member string) []string {
	t.Helper()
	var result map[string]json.RawMessage
	o.Decode(t, &result)
	var entries []struct{ Name string }
	Outcome{Result: result[member]}.Decode(t, &entries)
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name)
	}
	return names
}
