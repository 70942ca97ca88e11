package mcp

import (
	"fmt"
	"net/http"
	"slices"

	"github.com/postern-mcp/postern/internal/catalog"
	"github.com/postern-mcp/postern/internal/rawjson"
	"github.com/postern-mcp/postern/internal/wire"
)

// negotiate settles in which revision's terms a message is answered.
func (x *exchange) negotiate() *fault {
	var declared, capabilities rawjson.Value
	for name, value := range x.meta.Members() {
		switch string(name) {
		case wire.MetaVersion:
			declared = value
		case wire.MetaCapabilities:
			capabilities = value
		}
	}
	inHeader := x.first(wire.HeaderVersion)
	inMeta, known := catalog.ParseRevision(string(declared.Text()))
	if inHeader == catalog.Modern.String() || declared != nil && (!known || inMeta >= catalog.Modern) {
		return x.negotiateModern(inHeader, declared, capabilities)
	}
	var enabled bool
	if x.call.Revision, enabled = x.legacyRevision(); !enabled && (string(x.method) != "initialize" || len(x.legacy) == 0) {
		return x.unsupported(inHeader)
	}
	return nil
}

// legacyRevision is the header's, else 2025-03-26 or the nearest enabled one.
func (x *exchange) legacyRevision() (revision catalog.Revision, enabled bool) {
	if name := x.first(wire.HeaderVersion); name != "" || len(x.legacy) == 0 {
		if revision, known := catalog.ParseRevision(name); known && slices.Contains(x.legacy, revision) {
			return revision, true
		}
		return catalog.Rev20241105, false
	}
	revision = x.legacy[0]
	if slices.Contains(x.legacy, catalog.Rev20250326) {
		revision = catalog.Rev20250326
	}
	return revision, true
}

func (x *exchange) negotiateModern(inHeader string, declared, capabilities rawjson.Value) *fault {
	x.call.Revision = catalog.Modern
	switch {
	case !slices.Contains(x.catalog.Revisions, catalog.Modern):
		return x.unsupported(inHeader)
	case x.id == nil || x.method == nil:
		return nil // the revision sets no rules for the headers of notifications
	case !declared.Is(rawjson.String):
		return invalidParams("params._meta needs %s", wire.MetaVersion)
	case !capabilities.Is(rawjson.Object):
		return invalidParams("params._meta needs %s", wire.MetaCapabilities)
	case inHeader != string(declared.Text()):
		return mismatch("MCP-Protocol-Version", "the version in params._meta")
	case inHeader != catalog.Modern.String():
		return x.unsupported(inHeader)
	case x.first(wire.HeaderMethod) != string(x.method):
		return mismatch(wire.HeaderMethod, "the method")
	}
	subject := x.name
	switch string(x.method) {
	case "resources/read":
		subject = x.params.Get("uri")
	case "tools/call", "prompts/get":
	default:
		return nil
	}
	if subject.Is(rawjson.String) && !wire.HeaderMatches(x.header[wire.HeaderName], subject) {
		return mismatch(wire.HeaderName, "the name or uri in params")
	}
	return nil
}

// checkArgumentHeaders holds the Mcp-Param headers, on which a proxy may have routed, to the body.
func (x *exchange) checkArgumentHeaders(tool *catalog.Tool) *fault {
	for _, mirrored := range tool.Headers {
		if !wire.HeaderMatches(x.header.Values(mirrored.Header), mirrored.In(x.arguments)) {
			return mismatch(mirrored.Header, "its argument")
		}
	}
	return nil
}

func mismatch(header, counterpart string) *fault {
	return &fault{code: codeHeaderMismatch, message: fmt.Sprintf("Header mismatch: %s must equal %s", header, counterpart)}
}

func (x *exchange) unsupported(requested string) *fault {
	data := x.appendVersions(rawjson.AppendName([]byte{'{'}, "supported"))
	data = rawjson.AppendString(rawjson.AppendName(data, "requested"), requested[:min(len(requested), 100)])
	return &fault{code: codeVersion, message: "Unsupported protocol version", data: append(data, '}'), status: http.StatusBadRequest}
}

func (x *exchange) appendVersions(dst []byte) []byte {
	dst = append(dst, '[')
	for _, revision := range slices.Backward(x.catalog.Revisions) {
		dst = rawjson.AppendString(rawjson.AppendComma(dst), revision.String())
	}
	return append(dst, ']')
}

// completeModernResult adds what every modern result carries.
func (x *exchange) completeModernResult() {
	if !x.wantsInput {
		x.out = append(rawjson.AppendComma(x.out), `"resultType":"complete"`...)
	}
	x.out = append(append(x.out, `,"_meta":{"`+wire.MetaServerInfo+`":`...), x.serverInfo...)
	for name, value := range x.resultMeta.Members() {
		x.out = rawjson.AppendMember(x.out, string(name), value)
	}
	x.out = append(x.out, '}')
}

// addCacheHints are private, since all that is served depends on the caller.
func (x *exchange) addCacheHints(ttlMs string) {
	if x.modern() && !x.wantsInput {
		x.out = append(append(append(rawjson.AppendComma(x.out), `"ttlMs":`...), ttlMs...), `,"cacheScope":"private"`...)
	}
}

// How long a client may keep a list, and what it has read.
const listTTL, contentTTL = "30000", "0"
