package main

import (
	"context"
	"net/http"
	"slices"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/postern-mcp/postern/test/bench/internal/job"
)

func onMCPGo(setup job.Setup, api *api) http.Handler {
	roles := map[string]string{}
	var options []server.ServerOption
	if setup.Roles {
		options = append(options, server.WithToolFilter(func(ctx context.Context, tools []mcp.Tool) []mcp.Tool {
			return slices.DeleteFunc(tools, func(tool mcp.Tool) bool { return !mayUse(ctx, roles[tool.Name]) })
		}))
	}
	s := server.NewMCPServer("peer", "1.0.0", options...)
	for _, tool := range setup.Offered() {
		roles[tool.Name] = tool.Role
		s.AddTool(mcp.NewToolWithRawSchema(tool.Name, job.Description, []byte(job.InputSchema)), api.mcpGoTool)
	}
	s.AddResourceTemplate(mcp.NewResourceTemplate("/items/{id}", "items"), api.mcpGoResource)
	return server.NewStreamableHTTPServer(s, server.WithStateLess(true))
}

func (a *api) mcpGoTool(ctx context.Context, request mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	id, err := request.RequireString("id")
	if err != nil {
		return nil, err
	}
	body, err := a.item(ctx, arguments{ID: id, Note: request.GetString("note", "")})
	return mcp.NewToolResultText(string(body)), err
}

func (a *api) mcpGoResource(ctx context.Context, request mcp.ReadResourceRequest) ([]mcp.ResourceContents, error) {
	uri := request.Params.URI
	body, err := a.item(ctx, arguments{ID: strings.TrimPrefix(uri, "/items/")})
	return []mcp.ResourceContents{mcp.TextResourceContents{URI: uri, MIMEType: "application/json", Text: string(body)}}, err
}
