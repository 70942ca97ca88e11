package execute

import (
	"context"
	"strconv"
	"sync"

	"github.com/postern-mcp/postern/internal/catalog"
	"github.com/postern-mcp/postern/internal/search"
)

// search is the tool search_tools.
func (r *run) search() Result {
	view, roles := r.call.View, r.call.Caller.Roles
	limit := 5
	if given, err := strconv.ParseFloat(string(r.args.Get("limit")), 64); err == nil {
		limit = int(given)
	}
	var found []*catalog.Tool
	for _, i := range r.indexOf(view).Search(string(r.args.Get("query").Text()), limit, func(i int) bool { return view.Tools[i].Gate.Admits(roles) }) {
		found = append(found, view.Tools[i])
	}
	// This revision has annotations but no output schemas, which call_tool would not honour.
	return Result{Body: append(view.AppendListings([]byte(`{"tools":[`), found, roles, catalog.Rev20250326), ']', '}')}
}

// indexOf builds a view's index when it is first searched.
func (e *Engine) indexOf(view *catalog.View) *search.Index {
	index, _ := e.indexes.LoadOrStore(view, sync.OnceValue(func() *search.Index {
		documents := make([]search.Document, len(view.Tools))
		for i, tool := range view.Tools {
			documents[i] = documentOf(tool)
		}
		return search.New(documents)
	}))
	return index.(func() *search.Index)()
}

func documentOf(tool *catalog.Tool) search.Document {
	document := search.Document{Name: tool.Name, Title: tool.Title, Description: tool.Description}
	if tool.Request != nil {
		document.Path = tool.Request.Template
	}
	if tool.Input != nil {
		for _, property := range tool.Input.Properties {
			document.Arguments = append(document.Arguments, property.Name)
		}
	}
	return document
}

// callFound is the tool call_tool.
func (e *Engine) callFound(ctx context.Context, call *Call, args catalog.Arguments) (Result, *Error) {
	name := args.Get("name").Text()
	tool := call.View.Tool(name)
	if tool == nil || tool.Builtin == catalog.CallTool {
		e.RecordRefusal(call, "unknown tool")
		return Result{}, invalidf("there is no tool named %.128q; find one with %s", name, catalog.SearchTools)
	}
	return e.CallTool(ctx, call, tool, args.Get("arguments"))
}
