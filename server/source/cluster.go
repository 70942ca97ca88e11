package source

import (
	"cmp"
	"context"
	"log/slog"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/rest"

	"github.com/postern-mcp/postern/api/v1alpha1"
	"github.com/postern-mcp/postern/internal/bundle"
)

// A watch on a connection that has gone silent looks like one where nothing
// happens, so the connection is probed.
const (
	probeInterval = 2 * time.Second
	probeTimeout  = 3 * time.Second
	retryInterval = time.Second
)

// Cluster serves a gateway from the Secret that the operator writes for it. It
// watches ApiKeys and Accounts itself, so that they bite with the operator down.
type Cluster struct {
	Config             *rest.Config
	Namespace, Gateway string
	// Logger hears when the API server goes and returns. Default: slog's.
	Logger *slog.Logger
}

// Run implements Source. It waits for the API server and the Secret for as long as it takes.
func (c Cluster) Run(ctx context.Context, sink Sink) error {
	api, err := connect(c.Config, c.Namespace)
	if err != nil {
		return err
	}
	m := newMirror(c.Gateway, sink, cmp.Or(c.Logger, slog.Default()))
	for ctx.Err() == nil {
		if err := m.follow(ctx, api); ctx.Err() == nil {
			m.update(func() { m.lose(err) })
		}
		api.hangUp()
		sleep(ctx, wait.Jitter(retryInterval, 1))
	}
	return nil
}

func sleep(ctx context.Context, d time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
}

// mirror is what a server knows of the cluster.
type mirror struct {
	logger *slog.Logger
	// vital are the feeds without which a server is not synced, or is stale.
	vital    []*feed
	replicas *feed

	// mu guards what follows, the feeds' state, and every call of sink.
	mu       sync.Mutex
	sink     Sink
	accounts *accounts
	ready    map[string][]string // pods, by EndpointSlice
	revision string
	synced   bool
	stale    bool
	// contact is when the API server last answered.
	contact time.Time
}

func newMirror(gateway string, sink Sink, logger *slog.Logger) *mirror {
	m := &mirror{logger: logger, sink: sink, accounts: newAccounts(), ready: map[string][]string{}, contact: time.Now()}
	m.vital = []*feed{
		newFeed(m, corev1.SchemeGroupVersion.WithResource("secrets"),
			metav1.ListOptions{FieldSelector: "metadata.name=" + bundle.SecretName(gateway)}, map[string]bool{}, m.setConfig),
		newFeed(m, v1alpha1.GroupVersion.WithResource("accounts"),
			metav1.ListOptions{}, m.accounts.named, m.accounts.setAccount),
		newFeed(m, v1alpha1.GroupVersion.WithResource("apikeys"),
			metav1.ListOptions{FieldSelector: "spec.gatewayRef.name=" + gateway}, m.accounts.keys, m.accounts.setKey),
	}
	m.replicas = newFeed(m, discoveryv1.SchemeGroupVersion.WithResource("endpointslices"),
		metav1.ListOptions{LabelSelector: discoveryv1.LabelServiceName + "=" + bundle.ServerName(gateway)}, m.ready, m.setEndpoints)
	return m
}

// follow runs the feeds for as long as the API server answers.
func (m *mirror) follow(ctx context.Context, api *apiServer) error {
	ctx, cancel := context.WithCancel(ctx)
	var feeds sync.WaitGroup
	defer feeds.Wait()
	defer cancel()
	for started := false; ; started = true {
		if err := api.probe(ctx); err != nil {
			return err
		}
		m.update(func() { m.contact = time.Now() })
		if !started {
			for _, f := range append([]*feed{m.replicas}, m.vital...) {
				feeds.Go(func() { f.run(ctx, api) })
			}
		}
		sleep(ctx, probeInterval)
	}
}

// update makes a change, and delivers what follows from it.
func (m *mirror) update(change func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	change()
	watching := true
	for _, f := range m.vital {
		if !f.listed {
			return
		}
		watching = watching && f.watching
	}
	m.accounts.flush(m.sink)
	if !m.synced && m.revision != "" {
		m.synced = true
		m.sink.SetSynced()
	}
	if m.stale && watching {
		m.stale = false
		m.sink.SetStaleSince(time.Time{})
		m.logger.Info("in touch with the API server again")
	}
}

// lose notes that changes may be missed from now on.
func (m *mirror) lose(cause error) {
	if !m.stale {
		m.stale = true
		m.sink.SetStaleSince(m.contact)
		m.logger.Warn("out of touch with the API server; serving what was last known", "error", cause)
	}
}

func (m *mirror) setConfig(name string, secret *corev1.Secret) {
	// The operator makes it anew, or the gateway is going and takes its pods along.
	if secret == nil {
		return
	}
	b, err := bundle.Decode(secret.Data[bundle.SecretKey])
	if err == nil && b.Revision != m.revision {
		if err = m.sink.SetBundle(b); err == nil {
			m.revision = b.Revision
		}
	}
	if err != nil {
		m.logger.Error("cannot load the config", "secret", name, "error", err)
	}
}

func (m *mirror) setEndpoints(name string, slice *discoveryv1.EndpointSlice) {
	delete(m.ready, name)
	if slice != nil {
		for _, endpoint := range slice.Endpoints {
			if ready := endpoint.Conditions.Ready; endpoint.TargetRef != nil && (ready == nil || *ready) {
				m.ready[name] = append(m.ready[name], endpoint.TargetRef.Name)
			}
		}
	}
	// A pod is in one slice for each of its address families.
	pods := map[string]bool{}
	for _, names := range m.ready {
		for _, pod := range names {
			pods[pod] = true
		}
	}
	m.sink.SetReadyReplicas(len(pods))
}
