package federation

import (
	"context"
	"errors"
	"strings"

	"github.com/redis/go-redis/v9"

	"github.com/postern-mcp/postern/internal/rawjson"
	"github.com/postern-mcp/postern/server/execute"
)

// A legacy client cancels with a POST of its own, which may reach any replica.

type requestKey struct{ principal, session, id string }

type running struct{ cancel context.CancelCauseFunc }

var errCancelled = errors.New("the caller cancelled the request")

func keyOf(call *execute.Call, id rawjson.Value) requestKey {
	return requestKey{call.Caller.Principal, call.Client.Session, string(id)}
}

// cancellable lets Cancel end the returned context, until done is called.
func (p *Peers) cancellable(parent context.Context, call *execute.Call) (ctx context.Context, done func()) {
	ctx, cancel := context.WithCancelCause(parent)
	key, request := keyOf(call, call.Client.ID), &running{cancel}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.running[key] = request
	return ctx, func() {
		cancel(nil)
		p.mu.Lock()
		defer p.mu.Unlock()
		if p.running[key] == request {
			delete(p.running, key)
		}
	}
}

// Cancel ends the caller's federated request of that id, on this replica or another.
func (p *Peers) Cancel(call *execute.Call, id rawjson.Value) {
	const longestID = 256
	if key := keyOf(call, id); len(key.session)+len(key.id) <= longestID && !p.cancelHere(key) {
		p.with(context.Background(), func(ctx context.Context, client redis.UniversalClient) {
			client.Publish(ctx, p.prefix+"cancel", key.principal+"\n"+key.session+"\n"+key.id)
		})
	}
}

func (p *Peers) cancelHere(key requestKey) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	request := p.running[key]
	if request != nil {
		request.cancel(errCancelled)
	}
	return request != nil
}

func (p *Peers) hearCancellations(client redis.UniversalClient) (stop func()) {
	ctx, stop := context.WithCancel(context.Background())
	go func() {
		subscription := client.Subscribe(ctx, p.prefix+"cancel") // it reconnects by itself
		context.AfterFunc(ctx, func() { _ = subscription.Close() })
		for message := range subscription.Channel() {
			if parts := strings.SplitN(message.Payload, "\n", 3); len(parts) == 3 {
				p.cancelHere(requestKey{parts[0], parts[1], parts[2]})
			}
		}
	}()
	return stop
}
