package rest

import (
	"encoding/json"
	"net/http"
	"slices"
	"strings"

	"github.com/postern-mcp/postern/internal/catalog"
	"github.com/postern-mcp/postern/internal/rawjson"
	"github.com/postern-mcp/postern/server/auth"
	"github.com/postern-mcp/postern/server/reply"
)

// The parts of an OpenAPI 3.1 document that are used here.
type (
	document struct {
		OpenAPI    string                          `json:"openapi"`
		Info       info                            `json:"info"`
		Paths      map[string]map[string]operation `json:"paths"`
		Security   json.RawMessage                 `json:"security"`
		Components components                      `json:"components"`
	}
	info struct {
		Title       string `json:"title"`
		Version     string `json:"version"`
		Description string `json:"description,omitempty"`
	}
	components struct {
		SecuritySchemes json.RawMessage            `json:"securitySchemes"`
		Schemas         map[string]json.RawMessage `json:"schemas,omitempty"`
	}
	operation struct {
		ID          string          `json:"operationId"`
		Description string          `json:"description,omitempty"`
		Parameters  []parameter     `json:"parameters,omitempty"`
		Body        *body           `json:"requestBody,omitempty"`
		Responses   json.RawMessage `json:"responses"`
		Security    json.RawMessage `json:"security,omitempty"`
	}
	parameter struct {
		Name     string          `json:"name"`
		In       string          `json:"in"`
		Required bool            `json:"required"`
		Style    string          `json:"style,omitempty"`
		Schema   json.RawMessage `json:"schema"`
	}
	body struct {
		Content map[string]media `json:"content"`
	}
	media struct {
		Schema object `json:"schema"`
	}
	object struct {
		Type       string                     `json:"type"`
		Properties map[string]json.RawMessage `json:"properties"`
		Required   []string                   `json:"required,omitempty"`
	}
)

var responses = json.RawMessage(`{"200":{"description":"The result.","content":{"application/json":{"schema":{}}}},` +
	`"default":{"description":"A refusal or failure.","content":{"application/json":{"schema":{"type":"object"}}}}}`)

// Describe sends the OpenAPI document of what a caller may use. Without a caller it has the transport only.
func Describe(w http.ResponseWriter, c *catalog.Catalog, caller *auth.Caller) {
	d := &document{
		OpenAPI: "3.1.0", Info: info{Title: c.Name, Version: c.Version}, Paths: map[string]map[string]operation{},
		Security:   json.RawMessage(`[{"bearer":[]}]`),
		Components: components{SecuritySchemes: json.RawMessage(`{"bearer":{"type":"http","scheme":"bearer"}}`), Schemas: map[string]json.RawMessage{}},
	}
	if health := c.Spec.Server.HealthPath; health != "" {
		d.add(http.MethodGet, health, operation{ID: "postern.health", Description: "Liveness.", Security: json.RawMessage(`[]`)})
	}
	if caller == nil {
		d.Info.Description = "Ask with credentials to see the tools, resources and routes that they open."
		d.addEndpoint(c.Path, "postern.mcp", &catalog.View{}, nil)
	} else {
		d.addCatalog(c, caller.Roles)
	}
	reply.Encode(w, d)
}

func (d *document) addCatalog(c *catalog.Catalog, roles []string) {
	d.Info.Description = c.Spec.Server.Instructions
	d.addEndpoint(c.Path, "postern.mcp", c.View(""), roles)
	for _, agent := range c.Agents {
		if agent.Gate.Admits(roles) {
			d.addEndpoint(c.Path+catalog.AgentsPath+agent.Name, "postern.agent."+agent.Name, c.View(agent.Name), roles)
		}
	}
	for _, tool := range c.Tools {
		if tool.REST != nil && tool.Gate.Admits(roles) {
			d.addRoute(tool)
		}
	}
}

func (d *document) add(method, path string, op operation) {
	if d.Paths[path] == nil {
		d.Paths[path] = map[string]operation{}
	}
	op.Responses = responses
	d.Paths[path][strings.ToLower(method)] = op
}

func jsonBody(schema object) *body {
	return &body{Content: map[string]media{"application/json": {schema}}}
}

func (d *document) addEndpoint(path, id string, view *catalog.View, roles []string) {
	methods := []string{"initialize", "ping", "tools/list", "tools/call"}
	description := []string{"MCP, as JSON-RPC 2.0.", ""}
	for _, tool := range view.Listed {
		if tool.Gate.Admits(roles) {
			description = append(description, "- Tool `"+tool.Name+"`")
		}
	}
	for _, entry := range catalog.Entries(view.Groups, roles) {
		description = append(description, "- Resource `"+entry.URI+"` in `"+entry.Group+"`: "+entry.Name)
		prefix := "resources/" + entry.Group
		if methods = append(methods, "resources/list", "resources/read", prefix+"/list", prefix+"/read"); entry.Writable {
			methods = append(methods, prefix+"/write")
		}
	}
	if len(view.Prompts) > 0 {
		methods = append(methods, "prompts/list", "prompts/get")
	}
	slices.Sort(methods)
	method, _ := json.Marshal(struct {
		Type     string   `json:"type"`
		Examples []string `json:"examples"`
	}{"string", slices.Compact(methods)})
	d.add(http.MethodPost, path, operation{ID: id, Description: strings.Join(description, "\n"), Body: jsonBody(object{
		Type: "object", Required: []string{"jsonrpc", "method"},
		Properties: map[string]json.RawMessage{
			"jsonrpc": []byte(`{"type":"string","enum":["2.0"]}`), "id": []byte(`{"oneOf":[{"type":"string"},{"type":"number"}]}`),
			"method": method, "params": []byte(`{"type":"object"}`),
		},
	})})
}

func (d *document) addRoute(tool *catalog.Tool) {
	op, method := operation{ID: tool.Name, Description: tool.Description}, string(tool.REST.Method)
	inPath, members := catalog.RouteArguments(tool.REST.Path), object{Type: "object", Properties: map[string]json.RawMessage{}}
	// The input's own references need it to stand somewhere in the document.
	rehome := func(schema rawjson.Value) json.RawMessage {
		return []byte(strings.ReplaceAll(string(schema), `"#/`, `"#/components/schemas/`+tool.Name+"/"))
	}
	d.Components.Schemas[tool.Name] = rehome(tool.Input.Schema)
	for _, property := range tool.Input.Properties {
		p := parameter{Name: property.Name, In: "query", Required: property.Required, Schema: rehome(property.Schema)}
		switch {
		case slices.Contains(inPath, property.Name):
			p.In, p.Required = "path", true
		case !catalog.IsSafe(method) && method != http.MethodDelete:
			if members.Properties[p.Name] = p.Schema; p.Required {
				members.Required = append(members.Required, p.Name)
			}
			continue
		case string(property.Schema.Get("type")) == `"object"`:
			p.Style = "deepObject"
		}
		op.Parameters = append(op.Parameters, p)
	}
	if len(members.Properties) > 0 {
		op.Body = jsonBody(members)
	}
	d.add(method, tool.REST.Path, op)
}
