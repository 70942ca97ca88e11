package mcp

import (
	"context"
	"encoding/base64"
	"strconv"
	"strings"

	"github.com/postern-mcp/postern/internal/catalog"
	"github.com/postern-mcp/postern/internal/rawjson"
	"github.com/postern-mcp/postern/server/execute"
)

func (x *exchange) listTools() *fault {
	view := x.call.View
	x.makeRoom(view.ListSize)
	return x.list("tools", func(dst []byte) []byte {
		return view.AppendListings(dst, view.Listed, x.call.Caller.Roles, x.call.Revision)
	})
}

func (x *exchange) callTool(ctx context.Context) *fault {
	if !x.name.Is(rawjson.String) {
		return invalidParams("params.name must be the name of a tool")
	}
	if !x.arguments.IsNothing() && !x.arguments.Is(rawjson.Object) {
		return invalidParams("params.arguments must be an object")
	}
	tool := x.call.View.Tool(x.name.Text())
	if tool == nil {
		x.engine.RecordRefusal(x.call, "unknown tool")
		if text := x.catalog.Spec.Server.Messages.UnknownTool; text != "" {
			return x.addToolError(&execute.Error{Message: text})
		}
		return invalidParams("Unknown tool: %.128s", x.name.Text())
	}
	if x.modern() && tool.Gate.Admits(x.call.Caller.Roles) {
		if f := x.checkArgumentHeaders(tool); f != nil {
			return f
		}
	}
	result, err := x.engine.CallTool(ctx, x.call, tool, x.arguments)
	if err != nil {
		return x.addToolError(err)
	}
	defer result.Release()
	switch result.Form {
	case execute.Relayed:
		x.addRelayed(result.Members)
		if !x.wantsInput {
			x.out = strconv.AppendBool(rawjson.AppendName(x.out, "isError"), result.IsError)
		}
		return nil
	case execute.Binary:
		x.addBinaryContent(&result)
	default:
		x.addTextContent(result.Body)
		if x.call.View.Structures(tool, x.call.Revision) {
			x.out = rawjson.AppendMember(x.out, "structuredContent", result.Body)
		}
	}
	x.out = append(x.out, `,"isError":false`...)
	return nil
}

func (x *exchange) addTextContent(text []byte) {
	x.makeRoom(rawjson.QuotedSize(text))
	x.out = append(rawjson.AppendQuoted(append(x.out, `"content":[{"type":"text","text":`...), text), '}', ']')
}

func (x *exchange) addBinaryContent(result *execute.Result) {
	x.out = append(x.out, `"content":[{`...)
	kind, _, _ := strings.Cut(result.MediaType, "/")
	if kind == "image" || kind == "audio" && x.call.Revision >= catalog.Rev20250326 {
		x.out = appendBlob(rawjson.AppendText(x.out, "type", kind), "data", result)
	} else {
		x.out = rawjson.AppendText(append(x.out, `"type":"resource","resource":{`...), "uri", "postern://results/"+result.Tool.Name)
		x.out = append(appendBlob(x.out, "blob", result), '}')
	}
	x.out = append(x.out, '}', ']')
}

func appendBlob(dst []byte, name string, result *execute.Result) []byte {
	dst = rawjson.AppendName(rawjson.AppendText(dst, "mimeType", result.MediaType), name)
	return append(base64.StdEncoding.AppendEncode(append(dst, '"'), result.Body), '"')
}

// addToolError puts a failure where the model can read it, unless it is one for the client itself.
func (x *exchange) addToolError(err *execute.Error) *fault {
	switch {
	case err.Kind == execute.Protocol || err.Kind == execute.Busy:
		return x.faultOf(err)
	case err.Verbatim && err.JSON == nil:
		x.addTextContent([]byte(err.Message))
	default:
		x.addTextContent(err.AppendJSON(nil))
	}
	x.out = append(x.out, `,"isError":true`...)
	return nil
}
