package server

import (
	"cmp"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"github.com/postern-mcp/postern/server/auth"
	"github.com/postern-mcp/postern/server/limit"
	"github.com/postern-mcp/postern/server/reply"
)

// charge counts requests against the caller's limit, and answers 429 if they exceed it.
func (r *request) charge(requests int) bool {
	c, caller, account := r.engine.Catalog, r.call.Caller, r.call.Account
	r.quota = limit.Quota{
		Key: caller.Quota, Limit: cmp.Or(caller.RequestsPerMinute, c.RequestsPerMinute), Burst: c.Burst,
		AccountLimit: cmp.Or(account.RequestsPerMinute, int(c.Spec.RateLimit.AccountRequestsPerMinute)),
	}
	if r.quota.Account = account.Name; account.Name == "" && r.quota.AccountLimit > 0 {
		r.quota.Account = limit.ForSubject(caller.Source, caller.Account, "")
	}
	if most := r.quota.AtOnce(); requests > most {
		return r.refuse(&auth.Refusal{
			Status: http.StatusBadRequest, Reason: "batch beyond the limit",
			Message: fmt.Sprintf("This batch counts as %d requests, and the rate limit never allows more than %d at once. Split it.", requests, most),
		})
	}
	decision := r.limiter.Charge(&r.quota, requests)
	r.setHeader(limitHeader, strconv.Itoa(decision.Limit))
	r.setHeader(remainingHeader, strconv.Itoa(decision.Remaining))
	r.setHeader(resetHeader, strconv.Itoa(reply.Seconds(decision.Reset)))
	return decision.Allowed || r.refuse(r.overLimit(decision, requests))
}

// overLimit says it all in the message, since client libraries show a model the body and not the headers.
func (r *request) overLimit(decision limit.Decision, requests int) *auth.Refusal {
	holder, detail := "key", ""
	if decision.ByAccount {
		holder = "account"
	} else if r.call.Caller.KeyName == "" {
		holder = "caller"
	}
	if r.quota.Metered() && !decision.ByAccount {
		detail = ", and " + strconv.Itoa(r.quota.Burst) + " at once"
	}
	if requests > 1 {
		detail += "; this batch counts as " + strconv.Itoa(requests)
	}
	wait := max(decision.RetryAfter, time.Second)
	return &auth.Refusal{
		Status: http.StatusTooManyRequests, Reason: "rate limited", RetryAfter: wait,
		Message: "Rate limit reached: " + r.headers[limitHeader] + " requests a minute for this " + holder + detail + ". Try again in " + strconv.Itoa(reply.Seconds(wait)) + " s.",
	}
}
