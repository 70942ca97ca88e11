package mcp

import (
	"cmp"
	"context"
	"strings"

	"github.com/postern-mcp/postern/internal/catalog"
	"github.com/postern-mcp/postern/internal/rawjson"
	"github.com/postern-mcp/postern/server/execute"
)

// dispatchResources serves resources/VERB and resources/{group}/VERB.
func (x *exchange) dispatchResources(ctx context.Context) *fault {
	verb, isResources := strings.CutPrefix(string(x.method), "resources/")
	if !isResources || !x.hasResources() {
		return errMethodNotFound
	}
	if verb == "templates/list" {
		return x.listTemplates()
	}
	groups, bare := x.call.View.Bare, true
	if name, rest, named := strings.Cut(verb, "/"); named {
		if groups, verb, bare = x.call.View.Group(name), rest, false; groups == nil {
			return errMethodNotFound
		}
		if gate, roles := groups[0].Gate, x.call.Caller.Roles; !gate.Admits(roles) {
			x.engine.RecordRefusal(x.call, "missing role")
			return invalidParams("%s", gate.Refusal("the namespace "+name, roles))
		}
	}
	switch {
	case verb == "list":
		return x.listResources(groups, bare)
	case verb == "read":
		return x.readResource(ctx, groups, bare)
	case verb == "write" && len(groups) > 0:
		return x.writeResource(ctx, groups)
	}
	return errMethodNotFound
}

func appendEntry(dst []byte, key, uri, name, description string) []byte {
	dst = rawjson.AppendText(append(rawjson.AppendComma(dst), '{'), key, uri)
	return append(rawjson.AppendText(rawjson.AppendText(dst, "name", name), "description", description), '}')
}

func (x *exchange) listResources(groups []*catalog.GroupView, bare bool) *fault {
	return x.list("resources", func(dst []byte) []byte {
		listed := map[string]bool{}
		for _, entry := range catalog.Entries(groups, x.call.Caller.Roles) {
			// A standard client would try to read all that it is shown.
			if !listed[entry.URI] && (entry.Readable || !bare) {
				listed[entry.URI] = true
				dst = appendEntry(dst, "uri", entry.URI, entry.Name, entry.Description)
			}
		}
		if bare {
			dst = x.appendOffered(dst, func(o *catalog.Offer) []catalog.Item { return o.Resources })
		}
		return dst
	})
}

func (x *exchange) listTemplates() *fault {
	return x.list("resourceTemplates", func(dst []byte) []byte {
		for _, entry := range catalog.Entries(x.call.View.Bare, x.call.Caller.Roles) {
			if entry.Tool == nil {
				dst = appendEntry(dst, "uriTemplate", strings.TrimSuffix(entry.URI, "/")+"/{id}", entry.Name+": one item", "")
			}
		}
		return x.appendOffered(dst, func(o *catalog.Offer) []catalog.Item { return o.Templates })
	})
}

func (x *exchange) readResource(ctx context.Context, groups []*catalog.GroupView, bare bool) *fault {
	uri, f := x.text("uri")
	if f != nil {
		return f
	}
	// The gateway's own URIs are bare paths, and a federated server's have a scheme.
	if bare && (len(groups) == 0 || !strings.HasPrefix(uri, "/")) {
		offer := x.call.View.OfferOf(uri)
		if offer == nil {
			return x.resourceNotFound(uri, "Resource not found")
		}
		params := append(rawjson.AppendText([]byte{'{'}, "uri", uri), '}')
		f = x.forward(ctx, offer, execute.Forwarded{Method: "resources/read", Subject: uri, Params: params})
		// Some servers use the modern code for "not found" in every revision.
		if f != nil && f.code == codeInvalidParams && f.data.Get("uri") != nil {
			return x.resourceNotFound(uri, f.message)
		}
	} else {
		f = x.useResource(ctx, groups, uri, nil)
	}
	x.addCacheHints(contentTTL)
	return f
}

func (x *exchange) writeResource(ctx context.Context, groups []*catalog.GroupView) *fault {
	uri, f := x.text("uri")
	if f != nil {
		return f
	}
	var text rawjson.Value
	for content := range x.params.Get("contents").Items() {
		text = content.Get("text")
		break
	}
	if !text.Is(rawjson.String) {
		return invalidParams("params.contents[0].text must be the payload, as JSON text")
	}
	payload, err := rawjson.Parse(text.Text())
	if err != nil {
		return invalidParams("params.contents[0].text is %v", err)
	}
	change := &execute.Change{Payload: payload}
	if contentType := x.params.Get("contentType"); !contentType.IsNothing() {
		change.ContentType = string(contentType.Text())
	}
	return x.useResource(ctx, groups, uri, change)
}

func (x *exchange) useResource(ctx context.Context, groups []*catalog.GroupView, uri string, change *execute.Change) *fault {
	result, err := x.engine.UseResource(ctx, x.call, groups, uri, change)
	switch {
	case err != nil && err.Kind == execute.NotFound:
		return x.resourceNotFound(uri, "The URI is not allowed: "+err.Message)
	case err != nil:
		return x.faultOf(err)
	}
	defer result.Release()
	x.makeRoom(rawjson.QuotedSize(result.Body))
	x.out = rawjson.AppendText(append(x.out, `"contents":[{`...), "uri", uri)
	if result.Form == execute.Binary {
		x.out = appendBlob(x.out, "blob", &result)
	} else {
		mediaType := "application/json"
		if result.Form == execute.Text {
			mediaType = cmp.Or(result.MediaType, "text/plain")
		}
		x.out = rawjson.AppendText(rawjson.AppendQuoted(append(x.out, `,"text":`...), result.Body), "mimeType", mediaType)
	}
	x.out = append(x.out, '}', ']')
	return nil
}

// subscribe is for clients that ask though it is not promised. No update can
// follow, for want of a standing stream.
func (x *exchange) subscribe() *fault {
	if !x.offers("resources") {
		return errMethodNotFound
	}
	uri, f := x.text("uri")
	if f != nil {
		return f
	}
	if offer := x.call.View.OfferOf(uri); offer == nil || !offer.Gate.Admits(x.call.Caller.Roles) {
		return x.resourceNotFound(uri, "Resource not found")
	}
	return nil
}
