package mcp

import (
	"crypto/rand"
	"slices"

	"github.com/postern-mcp/postern/internal/catalog"
	"github.com/postern-mcp/postern/internal/rawjson"
	"github.com/postern-mcp/postern/internal/wire"
)

func (x *exchange) initialize() *fault {
	revision, known := catalog.ParseRevision(string(x.params.Get("protocolVersion").Text()))
	if !known || !slices.Contains(x.legacy, revision) {
		revision = x.legacy[len(x.legacy)-1]
	}
	x.call.Revision = revision
	x.out = rawjson.AppendText(x.out, "protocolVersion", revision.String())
	x.addCapabilities()
	x.out = rawjson.AppendMember(x.out, "serverInfo", x.serverInfo)
	x.addNamespaces()
	x.out = rawjson.AppendText(x.out, "instructions", x.call.View.Instructions)
	if slices.ContainsFunc(x.catalog.Upstreams, func(u *catalog.Upstream) bool { return u.Spec.MCP != nil }) {
		// Nothing is stored under it. It only tells apart clients that share a
		// key, whose request ids and upstream sessions must not mix.
		x.events.w.Header().Set(wire.HeaderSession, rand.Text())
	}
	return nil
}

func (x *exchange) discover() *fault {
	x.out = x.appendVersions(rawjson.AppendName(x.out, "supportedVersions"))
	x.addCapabilities()
	x.out = rawjson.AppendText(x.out, "instructions", x.call.View.Instructions)
	x.addCacheHints(listTTL)
	return nil
}

// offers reports whether a federated server in the view has that capability.
func (x *exchange) offers(capability string) bool {
	return slices.ContainsFunc(x.call.View.Offers, func(o *catalog.Offer) bool { return o.Capabilities.Get(capability) != nil })
}

func (x *exchange) hasPrompts() bool   { return len(x.call.View.Prompts) > 0 || x.offers("prompts") }
func (x *exchange) hasResources() bool { return len(x.call.View.Groups) > 0 || x.offers("resources") }

// addCapabilities promises no change notifications: there is no standing stream to send them on.
func (x *exchange) addCapabilities() {
	x.out = append(rawjson.AppendName(x.out, "capabilities"), `{"tools":{"listChanged":false}`...)
	if len(x.call.View.Groups) > 0 && !x.modern() {
		x.out = append(x.out, `,"resources":{"list":true,"read":true,"write":true}`...)
		x.addNamespaces()
	} else if x.hasResources() {
		x.out = append(x.out, `,"resources":{}`...)
	}
	if x.hasPrompts() {
		x.out = append(x.out, `,"prompts":{"listChanged":false}`...)
	}
	if x.offers("completions") && x.call.Revision >= catalog.Rev20250326 {
		x.out = append(x.out, `,"completions":{}`...)
	}
	if x.offers("logging") {
		x.out = append(x.out, `,"logging":{}`...)
	}
	x.out = append(x.out, '}')
}

// addNamespaces names the groups in which the caller may use something.
func (x *exchange) addNamespaces() {
	groups := x.call.View.Groups
	if len(groups) == 0 {
		return
	}
	x.out = append(rawjson.AppendName(x.out, "namespaces"), '[')
	for i, group := range groups {
		if len(catalog.Entries(groups[i:i+1], x.call.Caller.Roles)) > 0 {
			x.out = rawjson.AppendString(rawjson.AppendComma(x.out), group.Name)
		}
	}
	x.out = append(x.out, ']')
}

// setLevel cannot be remembered, since the next request may reach another
// replica. Legacy callers get federated logs from level info up.
func (x *exchange) setLevel() *fault {
	if !x.offers("logging") {
		return errMethodNotFound
	}
	level, f := x.text("level")
	if f == nil && !slices.Contains(wire.LogLevels, level) {
		f = invalidParams("%.40q is not a log level", level)
	}
	return f
}

// list appends a whole list as its one page.
func (x *exchange) list(name string, appendEntries func(dst []byte) []byte) *fault {
	if cursor := x.params.Get("cursor"); !cursor.IsNothing() && string(cursor) != `""` {
		return invalidParams("Invalid cursor: the list has one page")
	}
	x.out = append(appendEntries(append(rawjson.AppendName(x.out, name), '[')), ']')
	x.addCacheHints(listTTL)
	return nil
}

// appendOffered appends the entries of one list of each federated server that the caller may use.
func (x *exchange) appendOffered(dst []byte, list func(*catalog.Offer) []catalog.Item) []byte {
	for _, offer := range x.call.View.Offers {
		if offer.Gate.Admits(x.call.Caller.Roles) {
			for _, item := range list(offer) {
				dst = append(rawjson.AppendComma(dst), item.Listing...)
			}
		}
	}
	return dst
}
