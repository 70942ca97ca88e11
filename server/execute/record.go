package execute

import (
	"cmp"

	"github.com/postern-mcp/postern/internal/catalog"
	"github.com/postern-mcp/postern/internal/rawjson"
	"github.com/postern-mcp/postern/server/audit"
)

// Event starts an audit line with what is known of the call so far.
func (c *Call) Event(action, outcome string) audit.Event {
	event := audit.Event{Action: action, Outcome: outcome, Address: c.Address, RequestID: c.RequestID}
	if c.Caller != nil {
		event.Account, event.Key, event.Subject = cmp.Or(c.Account.Name, c.Caller.Account), c.Caller.KeyName, c.Caller.Subject
	}
	if c.View != nil && c.View.Agent != nil {
		event.Agent = c.View.Agent.Name
	}
	return event
}

// record counts an operation, and audits it if it writes, asks for that, or was refused.
func (e *Engine) record(call *Call, policy *catalog.Policy, outcome, reason string, argument func(string) rawjson.Value) {
	e.Metrics.CountOperation(policy.Name, outcome)
	if !policy.Write && policy.Audit == nil && outcome != audit.Denied {
		return
	}
	event := call.Event("read", outcome)
	if event.Tool, event.Reason = policy.Name, reason; policy.Write {
		event.Action = "write"
	}
	if spec := policy.Audit; spec != nil {
		event.Action = cmp.Or(spec.Action, event.Action)
		if argument != nil && len(spec.Arguments) > 0 {
			event.Arguments = rawjson.Value("{")
			for _, name := range spec.Arguments {
				event.Arguments = rawjson.AppendMember(event.Arguments, name, argument(name))
			}
			event.Arguments = append(event.Arguments, '}')
		}
	}
	e.Audit.Write(&event)
}

// RecordRefusal audits a request for something that the caller may not have, or that is not there.
func (e *Engine) RecordRefusal(call *Call, reason string) {
	event := call.Event("refusal", audit.Denied)
	event.Reason = reason
	e.Audit.Write(&event)
}
