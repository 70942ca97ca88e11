package mcp

import (
	"context"

	"github.com/postern-mcp/postern/internal/catalog"
	"github.com/postern-mcp/postern/internal/rawjson"
	"github.com/postern-mcp/postern/server/execute"
)

func (x *exchange) listPrompts() *fault {
	if !x.hasPrompts() {
		return errMethodNotFound
	}
	return x.list("prompts", func(dst []byte) []byte {
		for _, agent := range x.call.View.Prompts {
			if agent.Gate.Admits(x.call.Caller.Roles) {
				dst = appendEntry(dst, "name", agent.Name, "", agent.Description)
			}
		}
		return x.appendOffered(dst, func(o *catalog.Offer) []catalog.Item { return o.Prompts })
	})
}

func (x *exchange) getPrompt(ctx context.Context) *fault {
	if !x.hasPrompts() {
		return errMethodNotFound
	}
	name, f := x.text("name")
	if f != nil {
		return f
	}
	for _, agent := range x.call.View.Prompts {
		if agent.Name == name {
			return x.addAgentPrompt(agent)
		}
	}
	offer, prompt := x.call.View.Prompt(name)
	if offer == nil {
		return invalidParams("Unknown prompt: %.128s", name)
	}
	params := rawjson.AppendMember(rawjson.AppendText([]byte{'{'}, "name", prompt.Original), "arguments", x.arguments)
	return x.forward(ctx, offer, execute.Forwarded{Method: "prompts/get", Subject: prompt.Original, Params: append(params, '}')})
}

func (x *exchange) addAgentPrompt(agent *catalog.Agent) *fault {
	if roles := x.call.Caller.Roles; !agent.Gate.Admits(roles) {
		x.engine.RecordRefusal(x.call, "missing role")
		return invalidParams("%s", agent.Gate.Refusal("the agent "+agent.Name, roles))
	}
	x.out = rawjson.AppendName(rawjson.AppendText(x.out, "description", agent.Description), "messages")
	x.out = rawjson.AppendString(append(x.out, `[{"role":"user","content":{"type":"text","text":`...), agent.Instructions)
	x.out = append(x.out, "}}]"...)
	return nil
}

func (x *exchange) complete(ctx context.Context) *fault {
	if !x.offers("completions") {
		return errMethodNotFound
	}
	var offer *catalog.Offer
	switch ref := x.params.Get("ref"); string(ref.Get("type").Text()) {
	case "ref/prompt":
		var prompt catalog.Item
		offer, prompt = x.call.View.Prompt(string(ref.Get("name").Text()))
		x.params = rawjson.Replace(x.params, "ref", rawjson.Replace(ref, "name", rawjson.Quote(prompt.Original)))
	case "ref/resource":
		offer = x.call.View.OfferOf(string(ref.Get("uri").Text()))
	default:
		return invalidParams("params.ref must name a prompt or a resource template")
	}
	if offer == nil || offer.Capabilities.Get("completions") == nil {
		x.out = append(x.out, `"completion":{"values":[]}`...)
		return nil
	}
	return x.forward(ctx, offer, execute.Forwarded{Method: "completion/complete", Params: rawjson.Replace(x.params, "_meta", nil)})
}
