package catalog

import (
	"slices"
	"strings"
	"sync"

	"github.com/postern-mcp/postern/api/v1alpha1"
	"github.com/postern-mcp/postern/internal/rawjson"
)

// The tools that a gateway offers by itself. Each is also its Tool.Builtin.
const (
	ReadResource  = "read_resource"
	WriteResource = "write_resource"
	SearchTools   = "search_tools"
	CallTool      = "call_tool"
)

type builtin struct{ description, input string }

var keyBuiltins = map[string]builtin{
	v1alpha1.BuiltinRequestKey: {
		"Ask for an API key of your own. An administrator must approve the request before the key can be collected.",
		`{"type":"object","properties":{"purpose":{"type":"string","maxLength":512,"description":"What the key is for; the administrator sees this."}}}`,
	},
	v1alpha1.BuiltinCollectKey: {
		"See how your request for an API key stands and, once it is approved, receive the key. It is shown only once.",
		`{"type":"object","properties":{}}`,
	},
}

const (
	uriProperty   = `"uri":{"type":"string","description":"A resource's URI, such as /things?page=2, or an item below it, such as /things/7."}`
	groupProperty = `"group":{"type":"string","description":"The resource group. Default: whichever has the URI."}`
)

var (
	readResource = newBuiltin(ReadResource, false, builtin{
		"Read a resource, or an item below one, as JSON.",
		`{"type":"object","properties":{` + uriProperty + `,` + groupProperty + `},"required":["uri"]}`,
	})
	writeResource = newBuiltin(WriteResource, true, builtin{
		"Create an item (the URI of a resource) or change some members of one (the URI of the item).",
		`{"type":"object","properties":{` + uriProperty + `,"payload":{"type":"object","description":"The new item, or the members to change."},` +
			groupProperty + `,"contentType":{"type":"string","description":"A JSON media type to send in place of the usual one."}},"required":["uri","payload"]}`,
	})
	searchTool = newBuiltin(SearchTools, false, builtin{
		"Find the tools for a task. Returns the best matches with their input schemas; run one with call_tool.",
		`{"type":"object","properties":{"query":{"type":"string","maxLength":2000,"description":"The task, in a few words."},` +
			`"limit":{"type":"integer","minimum":1,"maximum":25,"description":"How many tools to return. Default: 5."}},"required":["query"]}`,
	})
	callTool = newBuiltin(CallTool, true, builtin{
		"Run a tool that search_tools found.",
		`{"type":"object","properties":{"name":{"type":"string","description":"The tool's name."},` +
			`"arguments":{"type":"object","description":"Arguments that fit the tool's input schema."}},"required":["name"]}`,
	})
)

func newBuiltin(name string, write bool, b builtin) func() *Tool {
	return sync.OnceValue(func() *Tool {
		c := &compiler{Catalog: &Catalog{Spec: &v1alpha1.MCPGatewaySpec{}}, lazySchemas: true}
		tool := &Tool{Policy: Policy{Name: name, Write: write}, Description: b.description, Builtin: name, Input: c.compileInput(rawjson.Value(b.input), nil)}
		tool.listing = newListing(tool, builtinHints(write))
		return tool
	})
}

func builtinHints(write bool) v1alpha1.ToolAnnotations {
	return v1alpha1.ToolAnnotations{ReadOnlyHint: new(!write), DestructiveHint: &write}
}

func (c *compiler) claimBuiltinNames() {
	if len(c.Groups) > 0 {
		c.claims[toolClaim(ReadResource)], c.claims[toolClaim(WriteResource)] = "resourceGroups", "resourceGroups"
	}
	if c.Spec.Server.ToolSearch {
		c.claims[toolClaim(SearchTools)], c.claims[toolClaim(CallTool)] = "server.toolSearch", "server.toolSearch"
	}
}

func searchTools() []*Tool { return []*Tool{searchTool(), callTool()} }

// resourceTools let clients that know only standard methods use the view's groups.
func (v *View) resourceTools() []*Tool {
	if len(v.Groups) == 0 {
		return nil
	}
	if slices.ContainsFunc(v.Groups, func(g *GroupView) bool {
		return slices.ContainsFunc(g.Resources, func(r *Resource) bool { return r.Write != nil }) ||
			slices.ContainsFunc(g.Tools, func(t *Tool) bool { return t.Resource.Write })
	}) {
		return []*Tool{readResource(), writeResource()}
	}
	return []*Tool{readResource()}
}

// AppendListings appends the entries of those of the tools that a caller with
// these roles may use, to an open array.
func (v *View) AppendListings(dst []byte, tools []*Tool, roles []string, revision Revision) []byte {
	for _, tool := range tools {
		if tool.Builtin == ReadResource || tool.Builtin == WriteResource {
			tool = v.withURIs(tool, roles)
		}
		if tool == nil || !tool.Gate.Admits(roles) {
			continue
		}
		dst = tool.appendListing(rawjson.AppendComma(dst), revision, v.Structures(tool, revision))
	}
	return dst
}

// Structures reports whether a tool's results are sent as structured content too.
// After a view's omit they might no longer fit the schema.
func (v *View) Structures(tool *Tool, revision Revision) bool {
	return v.Omit == nil && tool.Output.shownIn(revision)
}

// withURIs tells a model which URIs it can use, as few clients show it resources/list.
// It is nil if there are none.
func (v *View) withURIs(generic *Tool, roles []string) *Tool {
	var lines strings.Builder
	for _, entry := range Entries(v.Groups, roles) {
		if generic.Write && entry.Writable || !generic.Write && entry.Readable {
			lines.WriteString("\n- " + entry.URI + ": " + entry.Name)
			if entry.Description != "" && entry.Tool == nil {
				lines.WriteString(". " + entry.Description)
			}
		}
	}
	if lines.Len() == 0 {
		return nil
	}
	tool := *generic
	tool.Description += " The URIs:" + lines.String()
	tool.listing = newListing(&tool, builtinHints(tool.Write))
	return &tool
}
