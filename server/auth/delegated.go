package auth

import (
	"context"
	"crypto/sha256"
	"fmt"
	"net/http"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/sync/singleflight"

	"github.com/postern-mcp/postern/internal/catalog"
	"github.com/postern-mcp/postern/internal/rawjson"
	"github.com/postern-mcp/postern/internal/secret"
	"github.com/postern-mcp/postern/server/upstream"
)

const (
	verdictLifetime = 30 * time.Second
	maxVerdicts     = 20_000
)

// delegated lets the upstream judge its own tokens.
type delegated struct {
	*catalog.Delegated
	client   *upstream.Client
	fallback secret.Value
	now      func() time.Time
	// Apart, so that a flood of bad tokens cannot push out the good ones.
	accepted, refused *lru.Cache[digest, verdict]
	flight            singleflight.Group
	guesses           *guessBudget
}

type verdict struct {
	caller *Caller
	until  time.Time
}

func newDelegated(spec *catalog.Delegated, client *upstream.Client, getenv func(string) string) *delegated {
	d := &delegated{Delegated: spec, client: client, now: time.Now, guesses: newGuessBudget()}
	d.accepted, _ = lru.New[digest, verdict](maxVerdicts) // fails only for a size below one
	d.refused, _ = lru.New[digest, verdict](maxVerdicts)
	if spec.Spec.Fallback != nil {
		d.fallback = secret.New(getenv(spec.Spec.Fallback.Env))
	}
	return d
}

var tooManyGuesses = &Refusal{
	Status: http.StatusTooManyRequests, Reason: "too many bad tokens", RetryAfter: time.Second,
	Message: "Too many unknown tokens are being tried. Try again in 1 s.",
}

// verify holds a verdict to the token together with the forwarded headers.
func (d *delegated) verify(ctx context.Context, token string, attempt *Attempt) (*Caller, *Refusal) {
	evidence := append(make([]byte, 0, 256), token...)
	for _, name := range d.Spec.ForwardHeaders {
		evidence = append(append(evidence, '\n'), attempt.Header.Get(name)...)
	}
	id := sha256.Sum256(evidence)
	known, wasGood := d.accepted.Get(id)
	if wasGood && d.now().Before(known.until) {
		return known.caller, nil
	}
	if bad, found := d.refused.Get(id); found && d.now().Before(bad.until) {
		return nil, unauthorized
	}

	identity := upstream.Identity{Token: secret.New(token), TokenFor: d.Upstream.Name}
	for _, name := range d.Spec.ForwardHeaders {
		if value := attempt.Header.Get(name); value != "" {
			identity.Forwarded = append(identity.Forwarded, upstream.Header{Name: name, Value: value})
		}
	}
	type answer struct {
		caller  *Caller
		refusal *Refusal
	}
	shared, _, _ := d.flight.Do(string(id[:]), func() (any, error) {
		// A token that was good before is no guess, so a flood does not lock its owner out.
		client := attempt.client()
		if !wasGood && !d.guesses.take(client) {
			return answer{refusal: tooManyGuesses}, nil
		}
		until := d.now().Add(verdictLifetime)
		caller, refusal := d.ask(context.WithoutCancel(ctx), identity)
		if caller != nil {
			d.accepted.Add(id, verdict{caller, until})
			if !wasGood {
				d.guesses.refund(client)
			}
		} else if refusal == unauthorized {
			d.accepted.Remove(id)
			d.refused.Add(id, verdict{until: until})
		}
		return answer{caller, refusal}, nil
	})
	return shared.(answer).caller, shared.(answer).refusal
}

func (d *delegated) ask(ctx context.Context, identity upstream.Identity) (*Caller, *Refusal) {
	response, err := d.client.Do(ctx, &upstream.Request{Method: http.MethodGet, Target: []byte(d.client.BasePath() + d.Spec.Request.Path), Caller: &identity})
	if err != nil {
		return nil, unverified("the upstream " + err.Error())
	}
	defer response.Release()
	switch status := response.Status; {
	case status/100 == 4 && status != http.StatusTooManyRequests && status != http.StatusRequestTimeout:
		return nil, unauthorized
	case status/100 != 2:
		return nil, unverified(fmt.Sprintf("the upstream answered %d", status))
	}
	facts, err := rawjson.Value(rawjson.Trim(response.Body)).Decode()
	if err != nil {
		return nil, unverified("the upstream's reply is " + err.Error())
	}
	caller, err := identify(ctx, sourceDelegated, d.Identity, facts)
	if err != nil {
		return nil, noIdentity(err)
	}
	caller.Token, caller.TokenFor, caller.Forwarded = identity.Token, identity.TokenFor, identity.Forwarded
	return caller, nil
}

func noIdentity(cause error) *Refusal {
	return &Refusal{Status: http.StatusUnauthorized, Reason: "no identity", Challenge: unauthorized.Challenge, Message: "The token names no caller: " + cause.Error()}
}

// unverified is not a 401, which would make a client throw a good token away.
func unverified(cause string) *Refusal {
	return &Refusal{Status: http.StatusServiceUnavailable, Reason: "token not verified", RetryAfter: time.Second, Message: "The token could not be checked: " + cause}
}
