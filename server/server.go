// Package server is a running gateway. It takes config and keys from a source,
// guards each request in a fixed order, and hands it to the MCP or REST face.
package server

import (
	"cmp"
	"io"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/postern-mcp/postern/api/v1alpha1"
	"github.com/postern-mcp/postern/internal/bundle"
	"github.com/postern-mcp/postern/internal/quickconn"
	"github.com/postern-mcp/postern/server/audit"
	"github.com/postern-mcp/postern/server/auth"
	"github.com/postern-mcp/postern/server/federation"
	"github.com/postern-mcp/postern/server/keyrequest"
	"github.com/postern-mcp/postern/server/limit"
	"github.com/postern-mcp/postern/server/telemetry"
	"github.com/postern-mcp/postern/server/tracing"
)

// Options are what a server is given beside its source.
type Options struct {
	// Listen is the public address. AdminListen, if set, is that of probes, metrics and status.
	Listen, AdminListen string
	// DrainDelay is how long an unready server goes on serving, while load balancers take it out.
	DrainDelay time.Duration
	// LimitWindow is the limit's minute, which tests shorten.
	LimitWindow time.Duration
	// Keys files and collects ApiKeyRequests. It is nil without a cluster.
	Keys *keyrequest.Desk
	// Ready, if set, is told the MCP endpoint's URL once it serves.
	Ready func(endpoint string)

	Audit  io.Writer
	Logger *slog.Logger
	Getenv func(string) string
}

// Server implements source.Sink.
type Server struct {
	Options
	directory *auth.Directory
	inFlight  inFlight
	audit     *audit.Log
	metrics   *telemetry.Metrics
	// tracer is nil unless the environment asks for traces.
	tracer *tracing.Tracer
	// local is set if only this machine can reach the public port.
	local bool

	// current is all that a request reads, and is swapped whole.
	current  atomic.Pointer[snapshot]
	draining atomic.Bool
	synced   atomic.Bool
	// ready is closed once there is a config and all keys are known.
	ready     chan struct{}
	readyOnce sync.Once

	mu sync.Mutex
	// limiter and peers last as long as the server, from its first config on.
	limiter *limit.Limiter
	peers   *federation.Peers
	// active is being served. pending, if set, waits for its upstreams' first lists.
	active, pending *config
	// replicas is nil where no cluster counts them.
	replicas   *int
	loadError  string
	staleSince time.Time
}

// New makes a server that has no config yet.
func New(options Options) *Server {
	s := &Server{Options: options, directory: auth.NewDirectory(), audit: audit.New(quickconn.WrapFile(options.Audit), options.Logger), ready: make(chan struct{})}
	s.metrics = telemetry.New(s.report)
	return s
}

// SetBundle compiles a config and swaps it in. On error the old one stays.
func (s *Server) SetBundle(b *bundle.Bundle) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.limiter == nil {
		s.limiter = limit.New(limit.Options{Namespace: b.Namespace, Gateway: b.Name, Window: s.LimitWindow, Open: s.metrics.Open, Logger: s.Logger})
		s.peers = federation.NewPeers(b.Namespace, b.Name)
	}
	next, err := s.newConfig(b, cmp.Or(s.pending, s.active, &config{}))
	if s.loadError = ""; err != nil {
		s.loadError = err.Error()
		return err
	}
	superseded := s.pending
	s.pending = next
	superseded.retire(next, s.active)
	// An edit must not leave a gap in discovered tools, nor a silent upstream hold it up for good.
	if wait := next.patience(); wait > 0 {
		time.AfterFunc(wait, func() {
			s.mu.Lock()
			defer s.mu.Unlock()
			if s.pending == next {
				s.activate()
			}
		})
		return nil
	}
	s.activate()
	return nil
}

// activate starts to serve the pending config.
func (s *Server) activate() {
	previous := s.active
	s.active, s.pending = s.pending, nil
	if previous == nil || previous.redis != s.active.redis {
		s.limiter.SetRedis(s.active.redis)
	}
	s.peers.SetRedis(s.active.redisForPeers())
	s.shareReplicas()
	s.publish()
	previous.retire(s.active)
	s.Logger.Info("config loaded", "revision", s.active.bundle.Revision, "tools", len(s.current.Load().engine.Catalog.Tools))
	s.announceReady()
}

func (s *Server) publish() {
	next := s.newSnapshot(s.active)
	next.logSkipped(s.current.Swap(next))
}

// discovered is told when an upstream's lists have changed.
func (s *Server) discovered(update func() (changed bool)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	changed := update()
	if s.pending != nil && s.pending.patience() == 0 {
		s.activate()
	} else if changed && s.active != nil {
		s.publish()
	}
}

// SetAccount replaces one account's whole state.
func (s *Server) SetAccount(name string, account *v1alpha1.Account, keys []*v1alpha1.ApiKey) {
	s.directory.SetAccount(name, account, keys)
}

// SetReadyReplicas sets among how many a limit is split while Redis is away.
func (s *Server) SetReadyReplicas(n int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.replicas = &n
	s.shareReplicas()
}

func (s *Server) shareReplicas() {
	if s.replicas == nil || s.active == nil {
		return
	}
	s.limiter.SetReadyReplicas(*s.replicas)
	if s.active.cache != nil {
		s.active.cache.SetReadyReplicas(*s.replicas)
	}
}

// SetSynced says that all of the first state has been delivered.
func (s *Server) SetSynced() {
	s.synced.Store(true)
	s.announceReady()
}

func (s *Server) announceReady() {
	if s.serving() != nil {
		s.readyOnce.Do(func() { close(s.ready) })
	}
}

// serving is nil until a good key could not be taken for an unknown one.
func (s *Server) serving() *snapshot {
	if !s.synced.Load() {
		return nil
	}
	return s.current.Load()
}

// SetStaleSince says when the source was last in touch, or zero while it is.
func (s *Server) SetStaleSince(since time.Time) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.staleSince = since
}
