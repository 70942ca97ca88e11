// Command backend plays two services of a shop: a REST API of orders under /api,
// and an MCP server with the support handbook at /mcp.
package main

import (
	"context"
	"encoding/json"
	"flag"
	"log/slog"
	"net"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

type order struct {
	ID     string `json:"id"`
	Item   string `json:"item"`
	Status string `json:"status"`
	Margin string `json:"margin"`
}

var orders = map[string]order{
	"1001": {ID: "1001", Item: "Oak shelf", Status: "shipped", Margin: "31%"},
	"1002": {ID: "1002", Item: "Brass lamp", Status: "damaged", Margin: "44%"},
}

var handbook = []string{
	"A damaged item is replaced free of charge within 30 days.",
	"A shipped order arrives within three working days.",
	"A refund above 200 euros needs a supervisor.",
}

func getOrder(w http.ResponseWriter, r *http.Request) {
	found, ok := orders[r.PathValue("id")]
	if !ok {
		http.NotFound(w, r)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(found)
}

type question struct {
	Word string `json:"word" jsonschema:"a word to look for"`
}

type answer struct {
	Rules []string `json:"rules"`
}

func searchHandbook(_ context.Context, _ *mcp.CallToolRequest, q question) (*mcp.CallToolResult, answer, error) {
	found := answer{Rules: []string{}}
	for _, rule := range handbook {
		if strings.Contains(strings.ToLower(rule), strings.ToLower(q.Word)) {
			found.Rules = append(found.Rules, rule)
		}
	}
	return nil, found, nil
}

func handbookServer() http.Handler {
	server := mcp.NewServer(&mcp.Implementation{Name: "handbook", Version: "1.0.0"}, nil)
	mcp.AddTool(server, &mcp.Tool{Name: "search", Description: "The support rules that mention a word.", Annotations: &mcp.ToolAnnotations{ReadOnlyHint: true}}, searchHandbook)
	server.AddResource(&mcp.Resource{Name: "Support handbook", URI: "handbook://all"}, func(context.Context, *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
		return &mcp.ReadResourceResult{Contents: []*mcp.ResourceContents{{URI: "handbook://all", Text: strings.Join(handbook, "\n")}}}, nil
	})
	return mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &mcp.StreamableHTTPOptions{Stateless: true})
}

func main() {
	address := flag.String("listen", "127.0.0.1:8081", "address to serve on")
	flag.Parse()
	logger := slog.New(slog.NewJSONHandler(os.Stderr, nil))
	mux := http.NewServeMux()
	mux.HandleFunc("GET /api/orders/{id}", getOrder)
	mux.Handle("/mcp", handbookServer())
	listener, err := net.Listen("tcp", *address)
	if err == nil {
		logger.Info("serving", "address", listener.Addr().String())
		err = (&http.Server{Handler: mux, ReadHeaderTimeout: 10 * time.Second}).Serve(listener)
	}
	logger.Error("stopped", "error", err)
	os.Exit(1)
}
