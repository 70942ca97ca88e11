package federation

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/postern-mcp/postern/internal/catalog"
	"github.com/postern-mcp/postern/internal/rawjson"
	"github.com/postern-mcp/postern/internal/wire"
	"github.com/postern-mcp/postern/server/upstream"
)

// session is one owner's handshake with a legacy server. No two callers share
// one, and the replicas share each through Redis.
type session struct {
	// id is empty if the server keeps no sessions.
	id, revision string
	capabilities rawjson.Value
}

func (s session) headers() []upstream.Header {
	headers := append(make([]upstream.Header, 0, 3), upstream.Header{Name: wire.HeaderVersion, Value: s.revision})
	if s.id != "" {
		headers = append(headers, upstream.Header{Name: wire.HeaderSession, Value: s.id})
	}
	return headers
}

// send speaks the server's era. What the server refuses for its era or its
// session has not run, so it is sent once more.
func (s *Server) send(ctx context.Context, r *request) (answer, error) {
	for retried := false; ; retried = true {
		modern := s.modern.Load()
		var a answer
		var err error
		var used session
		if modern {
			a, err = s.sendModern(ctx, r)
		} else if used, err = s.sessionOf(ctx, r.sender); err == nil {
			a, err = s.sendLegacy(ctx, r, used)
		}
		if err != nil || retried || !a.needsNewHandshake(modern) {
			return a, err
		}
		a.Release()
		s.forget(ctx, r.owner, used)
		if _, err := s.probe(ctx); err != nil {
			return answer{}, err
		}
		s.lookAgain()
	}
}

// needsNewHandshake knows 400 as well as 404, which many servers send for a session that they have lost.
func (a answer) needsNewHandshake(modern bool) bool {
	if a.Status != http.StatusNotFound && a.Status != http.StatusBadRequest {
		return false
	}
	return !modern || !slices.Contains([]int{-32601, -32602, -32020, -32021}, a.code())
}

func (s *Server) sendLegacy(ctx context.Context, r *request, in session) (answer, error) {
	a, err := s.exchange(ctx, r, r.encode(false), in.headers())
	if err != nil && ctx.Err() != nil {
		// A legacy server does not take a closed connection for a cancellation.
		go s.tell(context.WithoutCancel(ctx), r.sender, in.headers(), `{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":%s}}`, r.id)
	}
	return a, err
}

// probe finds the server's era, and for a modern one returns its capabilities.
func (s *Server) probe(ctx context.Context) (rawjson.Value, error) {
	a, err := s.sendModern(ctx, &request{id: s.newID(), method: "server/discover", params: rawjson.Value("{}")})
	if err != nil {
		return nil, err
	}
	defer a.Release()
	if a.Status >= http.StatusBadGateway {
		return nil, a.fault()
	}
	// A server with sessions may answer discover and still list only legacy revisions.
	modern := slices.ContainsFunc(slices.Collect(a.result.Get("supportedVersions").Items()), func(v rawjson.Value) bool { return string(v.Text()) == catalog.Modern.String() })
	s.modern.Store(modern)
	return slices.Clone(a.result.Get("capabilities")), nil
}

// fault words an answer without a result. It quotes nothing, since it may end up in status.
func (a answer) fault() error {
	if a.failure != nil && a.Status == http.StatusOK {
		return fmt.Errorf("answered with JSON-RPC error %d", a.code())
	}
	return fmt.Errorf("answered %d %s", a.Status, http.StatusText(a.Status))
}

func (s *Server) sessionOf(ctx context.Context, from sender) (session, error) {
	if known, found := s.sessions.Get(from.owner); found {
		return known, nil
	}
	opened, err, _ := s.opening.Do(from.owner, func() (any, error) {
		opened, err := s.join(context.WithoutCancel(ctx), from)
		if err == nil {
			s.sessions.Add(from.owner, opened)
		}
		return opened, err
	})
	return opened.(session), err
}

const sessionLifetime = 24 * time.Hour

func (s *Server) sessionKey(owner string) string {
	return "session:" + digest(s.client.Name, s.client.Spec.URL, owner)
}

// join takes the session that another replica has opened for a caller, or opens one.
func (s *Server) join(ctx context.Context, from sender) (session, error) {
	if from.owner == "" {
		return s.open(ctx, from)
	}
	shared := s.peers.get(ctx, s.sessionKey(from.owner))
	if shared == "" {
		opened, err := s.open(ctx, from)
		if err != nil || opened.id == "" {
			return opened, err
		}
		shared = s.peers.agree(ctx, s.sessionKey(from.owner), opened.revision+" "+opened.id, sessionLifetime)
	}
	revision, id, _ := strings.Cut(shared, " ")
	return session{id: id, revision: revision}, nil
}

func (s *Server) forget(ctx context.Context, owner string, lost session) {
	if current, found := s.sessions.Peek(owner); found && current.id == lost.id {
		s.sessions.Remove(owner)
	}
	if lost.id != "" && owner != "" {
		s.peers.drop(ctx, s.sessionKey(owner), lost.revision+" "+lost.id)
	}
}

// open declares no capabilities, so that the server sends no requests of its own.
func (s *Server) open(ctx context.Context, from sender) (session, error) {
	hello := &request{sender: from, id: s.newID(), method: "initialize",
		params: fmt.Appendf(nil, `{"protocolVersion":%q,"capabilities":{},"clientInfo":%s}`, catalog.Modern-1, clientInfo)}
	a, err := s.exchange(ctx, hello, hello.encode(false), nil)
	if err != nil {
		return session{}, err
	}
	defer a.Release()
	if a.result == nil {
		return session{}, a.fault()
	}
	revision, known := catalog.ParseRevision(string(a.result.Get("protocolVersion").Text()))
	if !known {
		return session{}, fmt.Errorf("speaks none of the protocol revisions %s to %s", catalog.Rev20241105, catalog.Newest)
	}
	opened := session{id: string(a.Header(wire.HeaderSession)), revision: revision.String(), capabilities: slices.Clone(a.result.Get("capabilities"))}
	s.tell(ctx, from, opened.headers(), `{"jsonrpc":"2.0","method":"notifications/initialized"}`)
	if opened.id != "" && from.owner != "" && opened.capabilities.Get("logging") != nil {
		// Each request filters for itself.
		s.tell(ctx, from, opened.headers(), `{"jsonrpc":"2.0","id":%s,"method":"logging/setLevel","params":{"level":"debug"}}`, s.newID())
	}
	return opened, nil
}
