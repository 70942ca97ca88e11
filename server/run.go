package server

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"runtime/debug"
	"time"

	"github.com/postern-mcp/postern/internal/quickconn"
	"github.com/postern-mcp/postern/server/source"
	"github.com/postern-mcp/postern/server/tracing"
)

const (
	// readTimeout is for a whole request, body included.
	readTimeout = 20 * time.Second
	// idleTimeout outlasts those of ingress controllers, so that they close first.
	idleTimeout = 11 * time.Minute
	// lateStart is when a server that is not ready yet says so.
	lateStart = 2 * time.Second
	// settleTime after it is ready, a server gives back the memory that starting took.
	settleTime = 100 * time.Millisecond
	// finishTimeout is how long open requests get at the end: an upstream's default timeout, and a little.
	finishTimeout = 32 * time.Second
)

// Run serves what from delivers until ctx ends, and then drains.
func (s *Server) Run(ctx context.Context, from source.Source) error {
	var err error
	if s.tracer, err = tracing.New(s.Getenv, s.Logger); err != nil {
		return err
	}
	defer s.tracer.Close()
	failed := make(chan error, 3)
	public, address, err := s.listen(s.Listen, s, failed)
	if err != nil {
		return err
	}
	defer public.Close()
	s.local = isLoopback(address)
	var adminAddress string
	if s.AdminListen != "" {
		var admin *http.Server
		if admin, adminAddress, err = s.listen(s.AdminListen, s.adminHandler(), failed); err != nil {
			return err
		}
		defer admin.Close()
	}

	// Keys are still revoked during the drain.
	watching, stopWatching := context.WithCancel(context.WithoutCancel(ctx))
	defer stopWatching()
	go func() { failed <- from.Run(watching, s) }()
	for ready, late := s.ready, time.After(lateStart); ; {
		select {
		case <-late:
			s.Logger.Info("waiting for config, keys and upstreams' tools", "address", address, "admin", adminAddress)
		case <-ready:
			ready, late = nil, nil
			s.Logger.Info("serving", "address", address, "admin", adminAddress)
			time.AfterFunc(settleTime, func() {
				debug.FreeOSMemory()
				unmapIdleCode()
			})
			if s.Ready != nil {
				s.Ready("http://" + address + s.current.Load().engine.Catalog.Path)
			}
		case err := <-failed:
			return err
		case <-ctx.Done():
			return s.drain(public)
		}
	}
}

func (s *Server) listen(address string, handler http.Handler, failed chan<- error) (*http.Server, string, error) {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, "", err
	}
	server := &http.Server{
		Handler: handler, ReadTimeout: readTimeout, IdleTimeout: idleTimeout, MaxHeaderBytes: 64 << 10, ConnContext: withConn,
		ErrorLog: slog.NewLogLogger(s.Logger.Handler(), slog.LevelWarn),
	}
	go func() { failed <- server.Serve(quickconn.Listener{Listener: listener}) }()
	return server, listener.Addr().String(), nil
}

func (s *Server) drain(public *http.Server) error {
	s.draining.Store(true)
	s.Logger.Info("draining", "delay", s.DrainDelay.String())
	time.Sleep(s.DrainDelay)
	ctx, cancel := context.WithTimeout(context.Background(), finishTimeout)
	defer cancel()
	err := public.Shutdown(ctx)
	s.audit.Flush()
	s.mu.Lock()
	defer s.mu.Unlock()
	// Each tells the other replicas that this one has left.
	if s.active != nil {
		if s.limiter.Close(); s.active.cache != nil {
			s.active.cache.Close()
		}
	}
	if err != nil {
		return fmt.Errorf("requests were still open after %s", finishTimeout)
	}
	return nil
}
