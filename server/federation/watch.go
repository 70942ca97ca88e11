package federation

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"time"

	"github.com/postern-mcp/postern/internal/catalog"
	"github.com/postern-mcp/postern/internal/rawjson"
)

const (
	defaultRefresh = 30 * time.Second
	// A server that is down is tried this often, and none more often.
	retryInterval = time.Second
	maxRetryWait  = 5 * time.Second
	maxListPages  = 1000
	maxListBytes  = 32 << 20
)

// Watch lists what the server offers until ctx ends. It calls publish after the
// first attempt and on each change, with lists or with an error.
func (s *Server) Watch(ctx context.Context, publish func(catalog.Lists, error)) {
	refresh := defaultRefresh
	if given, err := time.ParseDuration(string(s.client.Spec.MCP.Refresh)); err == nil {
		refresh = given
	}
	var last *catalog.Lists
	for backoff := retryInterval; ; {
		lists, err := s.list(ctx)
		wait := refresh
		switch {
		case ctx.Err() != nil:
			return
		case err != nil:
			last, wait, backoff = nil, min(backoff, refresh), min(2*backoff, maxRetryWait)
			publish(lists, fmt.Errorf("it %w", err))
		case last == nil || !reflect.DeepEqual(*last, lists):
			last, backoff = &lists, retryInterval
			publish(lists, nil)
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(wait):
		case <-s.stale:
			time.Sleep(min(wait, retryInterval))
		}
	}
}

// lookAgain is for any sign that the lists have changed.
func (s *Server) lookAgain() {
	select {
	case s.stale <- struct{}{}:
	default:
	}
}

func (s *Server) list(ctx context.Context) (lists catalog.Lists, err error) {
	if lists.Capabilities, err = s.probe(ctx); err != nil {
		return lists, err
	}
	if !s.modern.Load() {
		if lists.Capabilities, err = s.legacyCapabilities(ctx); err != nil {
			return lists, err
		}
	}
	for _, kind := range []struct {
		capability, method, member string
		entries                    *[]rawjson.Value
	}{
		{"tools", "tools/list", "tools", &lists.Tools},
		{"prompts", "prompts/list", "prompts", &lists.Prompts},
		{"resources", "resources/list", "resources", &lists.Resources},
		{"resources", "resources/templates/list", "resourceTemplates", &lists.Templates},
	} {
		if lists.Capabilities.Get(kind.capability) != nil {
			if *kind.entries, err = s.allPages(ctx, kind.method, kind.member); err != nil {
				return lists, err
			}
		}
	}
	return lists, nil
}

// legacyCapabilities are those of a session that has just proved alive.
func (s *Server) legacyCapabilities(ctx context.Context) (rawjson.Value, error) {
	if known, found := s.sessions.Peek(""); found && known.id == "" {
		s.sessions.Remove("") // without a session, only a new handshake shows a change
	}
	a, err := s.send(ctx, &request{id: s.newID(), method: "ping", params: rawjson.Value("{}")})
	if err != nil {
		return nil, err
	}
	a.Release()
	current, err := s.sessionOf(ctx, sender{})
	return current.capabilities, err
}

func (s *Server) allPages(ctx context.Context, method, member string) ([]rawjson.Value, error) {
	var entries []rawjson.Value
	var cursor rawjson.Value
	for pages, size := 0, 0; pages < maxListPages && size < maxListBytes; pages++ {
		a, err := s.send(ctx, &request{id: s.newID(), method: method, params: append(rawjson.AppendMember([]byte{'{'}, "cursor", cursor), '}')})
		if err != nil {
			return nil, err
		}
		result, code, fault := slices.Clone(a.result), a.code(), a.fault()
		a.Release()
		if result == nil && code == -32601 {
			return nil, nil // many servers with resources know no templates
		}
		if result == nil {
			return nil, fmt.Errorf("%w to %s", fault, method)
		}
		entries, size = slices.AppendSeq(entries, result.Get(member).Items()), size+len(result)
		// Only the modern era counts "" as a cursor.
		if cursor = result.Get("nextCursor"); !cursor.Is(rawjson.String) || string(cursor) == `""` && !s.modern.Load() {
			return entries, nil
		}
	}
	return nil, fmt.Errorf("has a %s of more than %d pages or %d MiB", method, maxListPages, maxListBytes>>20)
}
