package server

import (
	"cmp"
	"context"
	"log/slog"
	"reflect"
	"time"

	"github.com/postern-mcp/postern/api/v1alpha1"
	"github.com/postern-mcp/postern/internal/bundle"
	"github.com/postern-mcp/postern/internal/catalog"
	"github.com/postern-mcp/postern/internal/openapi"
	"github.com/postern-mcp/postern/server/discovery"
	"github.com/postern-mcp/postern/server/federation"
	"github.com/postern-mcp/postern/server/upstream"
)

// backend is one upstream's client, and what has been discovered there.
type backend struct {
	id     fingerprint
	client *upstream.Client
	// federated is nil unless the upstream is an MCP server.
	federated *federation.Server
	// stopWatching is nil until the watch has begun.
	stopWatching context.CancelFunc
	// found is nil before the first attempt has ended. The server's lock guards it.
	found *findings
}

// findings are the last good lists of an upstream, and why the last attempt failed if it did.
type findings struct {
	tools   []v1alpha1.Tool
	skipped []v1alpha1.SkippedOperation
	lists   catalog.Lists
	fault   string
}

func (s *Server) newBackend(spec *catalog.Upstream, config *bundle.Bundle, earlier []*backend) (*backend, error) {
	b := &backend{id: fingerprintOf(config, spec.Spec, "")}
	modern := false
	for _, old := range earlier {
		if old.id == b.id {
			return old, nil
		}
		// A new credential or timeout does not outdate the lists.
		if was := old.client.Spec; was.Name == spec.Name && was.URL == spec.Spec.URL &&
			reflect.DeepEqual(was.OpenAPI, spec.Spec.OpenAPI) && (was.MCP == nil) == (spec.Spec.MCP == nil) {
			b.found = old.found
			if old.federated != nil {
				modern = old.federated.IsModern()
			}
		}
	}
	var err error
	if b.client, err = upstream.New(spec, config, s.metrics); err == nil && spec.Spec.MCP != nil {
		b.federated = federation.NewServer(b.client, s.peers, modern)
	}
	return b, err
}

func (b *backend) startWatching(s *Server) {
	if b.stopWatching != nil {
		return
	}
	ctx, stop := context.WithCancel(context.Background())
	b.stopWatching = stop
	report := func(fresh findings, err error) {
		s.discovered(func() bool { return b.keep(fresh, err, s.Logger) })
	}
	switch spec := b.client.Spec; {
	case spec.MCP != nil:
		go b.federated.Watch(ctx, func(lists catalog.Lists, err error) { report(findings{lists: lists}, err) })
	case spec.OpenAPI != nil:
		fetch := func(ctx context.Context, url string) ([]byte, error) {
			return b.client.Fetch(ctx, url, openapi.MaxBytes)
		}
		go discovery.Watch(ctx, *spec, fetch, func(found discovery.Snapshot) {
			report(findings{tools: found.Tools, skipped: found.Skipped}, found.Err)
		})
	}
}

// keep stores an attempt's outcome, and reports whether the lists may have changed.
func (b *backend) keep(fresh findings, err error, logger *slog.Logger) (changed bool) {
	if err != nil {
		fresh = *cmp.Or(b.found, &findings{})
		if fresh.fault != err.Error() {
			logger.Warn("an upstream's tools could not be listed", "upstream", b.client.Name, "cause", err)
		}
		fresh.fault = err.Error()
	}
	b.found = &fresh
	return err == nil
}

// patience allows for converting a large document, but not for a hanging MCP server.
func (b *backend) patience() time.Duration {
	switch {
	case b.found != nil:
	case b.client.Spec.OpenAPI != nil:
		return 20 * time.Second
	case b.federated != nil:
		return 3 * time.Second
	}
	return 0
}

func (b *backend) close() {
	if b.stopWatching != nil {
		b.stopWatching()
	}
	b.client.Close()
}
