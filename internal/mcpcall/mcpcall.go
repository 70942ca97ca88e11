// Package mcpcall is as much of an MCP client as it takes to try a gateway.
// A gateway keeps no sessions, so it needs no handshake, and each call costs
// one request of the key's quota.
package mcpcall

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/postern-mcp/postern/internal/catalog"
	"github.com/postern-mcp/postern/internal/secret"
	"github.com/postern-mcp/postern/internal/wire"
)

const maxReplyBytes = 512 << 20

// Client calls one endpoint.
type Client struct {
	URL    string
	Key    secret.Value
	Header http.Header
}

// Tool is an entry of tools/list.
type Tool struct {
	Name, Description string
	InputSchema       struct {
		Properties map[string]json.RawMessage
		Required   []string
	}
}

// ToolList is the result of tools/list.
type ToolList struct{ Tools []Tool }

// ToolResult is the result of tools/call.
type ToolResult struct {
	Content []struct{ Type, Text string }
	IsError bool
}

// List returns the raw ToolList.
func (c *Client) List(ctx context.Context) (json.RawMessage, error) {
	return c.do(ctx, "tools/list", params{})
}

// Call returns the raw ToolResult.
func (c *Client) Call(ctx context.Context, tool string, arguments Arguments) (json.RawMessage, error) {
	return c.do(ctx, "tools/call", params{Name: tool, Arguments: arguments})
}

type params struct {
	Name      string          `json:"name,omitempty"`
	Arguments Arguments       `json:"arguments,omitempty"`
	Meta      json.RawMessage `json:"_meta,omitempty"`
}

// modernMeta is sent only to a gateway that speaks no earlier revision.
func modernMeta() json.RawMessage {
	return fmt.Appendf(nil, "{%q:%q,%q:{}}", wire.MetaVersion, catalog.Modern, wire.MetaCapabilities)
}

type reply struct {
	Result json.RawMessage
	Error  struct {
		Message string
		Data    struct{ Supported []string }
	}
}

func (c *Client) do(ctx context.Context, method string, p params) (json.RawMessage, error) {
	status, body, err := c.post(ctx, method, p)
	if err != nil {
		return nil, err
	}
	var r reply
	// What is not JSON-RPC, such as a proxy's page, is reported below.
	_ = json.Unmarshal(body, &r)
	switch {
	case r.Result != nil:
		return r.Result, nil
	case p.Meta == nil && slices.Contains(r.Error.Data.Supported, catalog.Modern.String()):
		p.Meta = modernMeta()
		return c.do(ctx, method, p)
	case r.Error.Message == "":
		r.Error.Message = fmt.Sprintf("%.300q", bytes.TrimSpace(body))
	}
	if status == http.StatusOK {
		return nil, fmt.Errorf("%s: %s", method, r.Error.Message)
	}
	return nil, fmt.Errorf("HTTP %d: %s", status, r.Error.Message)
}

func (c *Client) post(ctx context.Context, method string, p params) (status int, body []byte, err error) {
	body, err = json.Marshal(struct {
		JSONRPC string `json:"jsonrpc"`
		ID      int    `json:"id"`
		Method  string `json:"method"`
		Params  params `json:"params"`
	}{"2.0", 1, method, p})
	if err != nil {
		return 0, nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.URL, bytes.NewReader(body))
	if err != nil {
		return 0, nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Accept", "application/json")
	if key := strings.TrimSpace(c.Key.Reveal()); key != "" {
		request.Header.Set("Authorization", "Bearer "+key)
	}
	if p.Meta != nil {
		request.Header.Set(wire.HeaderVersion, catalog.Modern.String())
		request.Header.Set(wire.HeaderMethod, method)
		if p.Name != "" {
			request.Header.Set(wire.HeaderName, p.Name)
		}
	}
	for name, values := range c.Header {
		request.Header[name] = values
	}
	request.Host = c.Header.Get("Host")

	// A redirect would turn the POST into a GET, or take the key elsewhere.
	client := http.Client{CheckRedirect: func(next *http.Request, _ []*http.Request) error {
		return fmt.Errorf("the server redirects to %s; use that URL", next.URL.Redacted())
	}}
	response, err := client.Do(request)
	if err != nil {
		return 0, nil, err
	}
	defer response.Body.Close()
	body, err = io.ReadAll(io.LimitReader(response.Body, maxReplyBytes))
	return response.StatusCode, body, err
}
