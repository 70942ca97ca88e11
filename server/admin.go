package server

import (
	"cmp"
	"net/http"
	"slices"
	"time"

	"github.com/postern-mcp/postern/internal/bundle"
	"github.com/postern-mcp/postern/server/reply"
)

var healthy = []byte(`{"status":"ok"}`)

// adminHandler serves probes, metrics and status. It asks for no key, so its port is never exposed.
func (s *Server) adminHandler() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { reply.JSON(w, http.StatusOK, healthy) })
	mux.HandleFunc("GET /readyz", s.onceServing(func(w http.ResponseWriter) {
		if s.draining.Load() {
			reply.Error(w, http.StatusServiceUnavailable, "draining")
			return
		}
		reply.JSON(w, http.StatusOK, healthy)
	}))
	mux.Handle("GET /metrics", s.metrics.Handler())
	mux.HandleFunc("GET "+bundle.ReportPath, func(w http.ResponseWriter, _ *http.Request) { reply.Encode(w, s.report()) })
	mux.HandleFunc("GET "+bundle.UsagePath, s.onceServing(func(w http.ResponseWriter) { reply.Encode(w, s.limiter.Usage()) }))
	return mux
}

func (s *Server) onceServing(answer func(http.ResponseWriter)) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		if s.serving() == nil {
			reply.Error(w, http.StatusServiceUnavailable, "config and keys have not arrived yet")
			return
		}
		answer(w)
	}
}

func (s *Server) report() bundle.Report {
	s.mu.Lock()
	defer s.mu.Unlock()
	report := bundle.Report{Error: s.loadError}
	if !s.staleSince.IsZero() {
		report.StaleSeconds = max(1, int64(time.Since(s.staleSince).Seconds()))
	}
	current := s.current.Load()
	if current == nil {
		return report
	}
	report.Revision, report.RedisDown = current.config.bundle.Revision, s.limiter.RedisDown()
	report.Tools, report.Warnings = int32(len(current.engine.Catalog.Tools)), current.warnings
	report.Upstreams = slices.Clone(current.upstreams)
	for i, backend := range current.config.backends {
		status := &report.Upstreams[i]
		if backend.found != nil {
			status.Message = backend.found.fault
		} else if backend.patience() > 0 {
			status.Message = "it has not listed its tools yet"
		}
		status.Message = cmp.Or(status.Message, backend.client.Fault())
		status.Healthy = status.Message == ""
	}
	return report
}
