package mcp

import (
	"context"
	"fmt"

	"github.com/postern-mcp/postern/internal/catalog"
	"github.com/postern-mcp/postern/internal/rawjson"
	"github.com/postern-mcp/postern/internal/wire"
	"github.com/postern-mcp/postern/server/execute"
)

func (x *exchange) forward(ctx context.Context, offer *catalog.Offer, request execute.Forwarded) *fault {
	result, err := x.engine.Forward(ctx, x.call, offer, request)
	if err != nil {
		return x.faultOf(err)
	}
	defer result.Release()
	x.addRelayed(result.Members)
	return nil
}

// addRelayed restates a federated server's result in the caller's revision.
func (x *exchange) addRelayed(members []catalog.Member) {
	revision, omit := x.call.Revision, x.call.View.Omit
	// Every kind of content exists from this revision on, so most results are copied unread.
	translate := revision < catalog.Rev20250618 || omit != nil
	for _, member := range members {
		value := member.Value
		switch member.Name {
		case "ttlMs", "cacheScope", "isError":
			continue
		case "resultType":
			if x.wantsInput = string(value) == `"input_required"`; !x.wantsInput {
				continue
			}
		case "_meta":
			if own := rawjson.Replace(value, wire.MetaServerInfo, nil); len(own) > len("{}") && omit == nil {
				x.resultMeta = own
			}
			continue
		case "structuredContent":
			if omit != nil || revision < catalog.Rev20250618 || !x.modern() && !value.Is(rawjson.Object) {
				continue
			}
		case "content":
			if translate {
				value = mapItems(value, x.translateContent)
			}
		case "messages":
			if translate {
				value = mapItems(value, func(message rawjson.Value) rawjson.Value {
					return rawjson.Replace(message, "content", x.translateContent(message.Get("content")))
				})
			}
		}
		x.makeRoom(len(value))
		x.out = rawjson.AppendMember(x.out, member.Name, value)
	}
}

func mapItems(array rawjson.Value, change func(rawjson.Value) rawjson.Value) rawjson.Value {
	out := append(make([]byte, 0, len(array)), '[')
	for item := range array.Items() {
		out = append(rawjson.AppendComma(out), change(item)...)
	}
	return append(out, ']')
}

// translateContent turns what the caller's revision lacks into something that it has.
func (x *exchange) translateContent(block rawjson.Value) rawjson.Value {
	switch kind := string(block.Get("type").Text()); {
	case kind == "audio" && x.call.Revision < catalog.Rev20250326:
		resource := rawjson.AppendMember([]byte(`{"uri":"postern://results/audio"`), "mimeType", block.Get("mimeType"))
		return fmt.Appendf(nil, `{"type":"resource","resource":%s}}`, rawjson.AppendMember(resource, "blob", block.Get("data")))
	case kind == "resource_link" && x.call.Revision < catalog.Rev20250618:
		return x.omitFromText(fmt.Appendf(nil, `{"type":"text","text":%s}`, rawjson.AppendQuoted(nil, block)))
	case kind == "resource" && x.call.View.Omit != nil:
		return rawjson.Replace(block, "resource", x.omitFromText(block.Get("resource")))
	}
	return x.omitFromText(block)
}

// omitFromText applies the view's omit to a text member that holds JSON.
func (x *exchange) omitFromText(holder rawjson.Value) rawjson.Value {
	if omit := x.call.View.Omit; omit != nil {
		if narrowed, err := omit.Append(nil, holder.Get("text").Text()); err == nil {
			return rawjson.Replace(holder, "text", rawjson.AppendQuoted(nil, narrowed))
		}
	}
	return holder
}
