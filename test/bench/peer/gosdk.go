package main

import (
	"context"
	"encoding/json"
	"net/http"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/postern-mcp/postern/test/bench/internal/job"
)

var implementation = &mcp.Implementation{Name: "peer", Version: "1.0.0"}

func onGoSDK(setup job.Setup, api *api) (http.Handler, error) {
	add := func(server *mcp.Server, tool *mcp.Tool) { mcp.AddTool(server, tool, api.goSDKTool) }
	if setup.Federated {
		relay, err := newRelay(setup, api.client)
		if err != nil {
			return nil, err
		}
		add = func(server *mcp.Server, tool *mcp.Tool) { server.AddTool(tool, relay) }
	}

	// The SDK has no filter for lists, so each role gets a server of its own.
	servers := map[string]*mcp.Server{}
	for _, role := range []string{job.CallerRole, "admin"} {
		server := mcp.NewServer(implementation, &mcp.ServerOptions{PageSize: 10_000})
		for _, tool := range setup.Offered() {
			if tool.Role == "" || tool.Role == role {
				add(server, &mcp.Tool{Name: tool.Name, Description: job.Description, InputSchema: json.RawMessage(job.InputSchema)})
			}
		}
		server.AddResourceTemplate(&mcp.ResourceTemplate{Name: "items", URITemplate: "/items/{id}"}, api.goSDKResource)
		servers[role] = server
	}
	return mcp.NewStreamableHTTPHandler(func(r *http.Request) *mcp.Server {
		if mayUse(r.Context(), "admin") {
			return servers["admin"]
		}
		return servers[job.CallerRole]
	}, &mcp.StreamableHTTPOptions{Stateless: true, JSONResponse: true}), nil
}

func (a *api) goSDKTool(ctx context.Context, _ *mcp.CallToolRequest, args arguments) (*mcp.CallToolResult, any, error) {
	body, err := a.item(ctx, args)
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: string(body)}}}, nil, err
}

func (a *api) goSDKResource(ctx context.Context, request *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
	uri := request.Params.URI
	body, err := a.item(ctx, arguments{ID: strings.TrimPrefix(uri, "/items/")})
	return &mcp.ReadResourceResult{Contents: []*mcp.ResourceContents{{URI: uri, MIMEType: "application/json", Text: string(body)}}}, err
}

// newRelay passes calls on over one shared session, and leaves their arguments for the upstream to check.
func newRelay(setup job.Setup, client *http.Client) (mcp.ToolHandler, error) {
	transport := &mcp.StreamableClientTransport{Endpoint: setup.Upstream, HTTPClient: client, DisableStandaloneSSE: true}
	session, err := mcp.NewClient(implementation, nil).Connect(context.Background(), transport, nil)
	return func(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		// wrk hangs up in mid-call at the end of a run, which must not disturb the shared session.
		return session.CallTool(context.WithoutCancel(ctx), &mcp.CallToolParams{Name: request.Params.Name, Arguments: request.Params.Arguments})
	}, err
}
