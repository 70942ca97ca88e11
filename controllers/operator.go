// Package controllers is the operator: it turns gateways into running servers,
// gives out accounts' slots, and makes keys.
package controllers

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/go-logr/logr"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	policyv1 "k8s.io/api/policy/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/config"
	"sigs.k8s.io/controller-runtime/pkg/healthz"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	"github.com/postern-mcp/postern/api/v1alpha1"
	"github.com/postern-mcp/postern/controllers/management"
	"github.com/postern-mcp/postern/controllers/render"
)

// Options configure the operator.
type Options struct {
	render.Settings
	// WatchNamespace limits the operator to one namespace. Empty: all.
	WatchNamespace    string
	MaxKeysPerAccount int
	// LeaderElection takes a Lease in OperatorNamespace before any write.
	LeaderElection bool
	// MetricsAddress, HealthAddress and ManagementAddress are off if empty.
	MetricsAddress, HealthAddress, ManagementAddress string
	Logger                                           logr.Logger
	// Now is the clock of expiry and clean-up. Default: time.Now.
	Now func() time.Time
}

// Workers spend their time waiting for the API server, so there are more than cores.
const workers = 8

// operator is what the reconcilers share.
type operator struct {
	Options
	// client reads from the cache, and live from the API server.
	client client.Client
	live   client.Reader
	// credentials holds the Secrets that specs may refer to, and no others.
	credentials cache.Cache
	events      *announcer
}

// Run runs the operator until ctx ends or the Lease is lost.
func Run(ctx context.Context, cluster *rest.Config, options Options) error {
	if options.Now == nil {
		options.Now = time.Now
	}
	mgr, err := newManager(cluster, options)
	if err != nil {
		return fmt.Errorf("start the operator (are Postern's CRDs installed?): %w", err)
	}
	credentials, err := newCredentialCache(mgr, options)
	if err != nil {
		return err
	}
	o := &operator{
		Options:     options,
		client:      mgr.GetClient(),
		live:        mgr.GetAPIReader(),
		credentials: credentials,
		events:      newAnnouncer(mgr.GetEventRecorder("postern")),
	}
	if err := errors.Join(
		addIndexes(ctx, mgr.GetFieldIndexer()),
		addGatewayController(mgr, o),
		addAccountController(mgr, o),
		addKeyController(mgr, o),
		addKeyRequestController(mgr, o),
		addManagementAPI(mgr, o),
		mgr.AddHealthzCheck("ping", healthz.Ping),
		mgr.AddReadyzCheck("cache", synced(mgr.GetCache())),
	); err != nil {
		return fmt.Errorf("start the operator: %w", err)
	}
	return mgr.Start(ctx)
}

func newManager(cluster *rest.Config, options Options) (manager.Manager, error) {
	scheme := runtime.NewScheme()
	kinds := runtime.NewSchemeBuilder(v1alpha1.AddToScheme, corev1.AddToScheme, appsv1.AddToScheme,
		networkingv1.AddToScheme, policyv1.AddToScheme, rbacv1.AddToScheme, gatewayv1.Install)
	if err := kinds.AddToScheme(scheme); err != nil {
		return nil, err
	}
	everything := cache.ByObject{Label: labels.Everything(), Transform: dropBookkeeping}
	caching := cacheOptions(options, render.ManagedByLabel, render.ManagedBy)
	caching.ByObject = map[client.Object]cache.ByObject{
		&v1alpha1.MCPGateway{}: everything, &v1alpha1.MCPToolSet{}: everything, &v1alpha1.Account{}: everything,
		&v1alpha1.ApiKey{}: everything, &v1alpha1.ApiKeyRequest{}: everything,
	}
	return manager.New(cluster, manager.Options{
		Scheme:                        scheme,
		Logger:                        options.Logger,
		Cache:                         caching,
		Client:                        client.Options{FieldOwner: fieldOwner},
		Metrics:                       metricsserver.Options{BindAddress: cmp.Or(options.MetricsAddress, "0")},
		HealthProbeBindAddress:        options.HealthAddress,
		LeaderElection:                options.LeaderElection,
		LeaderElectionID:              "postern-operator",
		LeaderElectionNamespace:       options.OperatorNamespace,
		LeaderElectionReleaseOnCancel: true,
		Controller: config.Controller{
			MaxConcurrentReconciles: workers,
			ReconciliationTimeout:   time.Minute,
			SkipNameValidation:      new(true),
		},
	})
}

func cacheOptions(options Options, label, value string) cache.Options {
	caching := cache.Options{
		DefaultLabelSelector: labels.SelectorFromSet(labels.Set{label: value}),
		DefaultTransform:     cache.TransformStripManagedFields(),
	}
	if options.WatchNamespace != "" {
		caching.DefaultNamespaces = map[string]cache.Config{options.WatchNamespace: {}}
	}
	return caching
}

// dropBookkeeping halves what a resource costs to cache. It is safe for Postern's
// own kinds, of which the operator only patches metadata and updates status.
func dropBookkeeping(cached any) (any, error) {
	if resource, ok := cached.(client.Object); ok {
		resource.SetManagedFields(nil)
		delete(resource.GetAnnotations(), corev1.LastAppliedConfigAnnotation)
	}
	return cached, nil
}

// newCredentialCache is a cache of its own since one informer takes one label selector.
func newCredentialCache(mgr manager.Manager, options Options) (cache.Cache, error) {
	caching := cacheOptions(options, v1alpha1.CredentialLabel, "true")
	caching.HTTPClient, caching.Scheme, caching.Mapper = mgr.GetHTTPClient(), mgr.GetScheme(), mgr.GetRESTMapper()
	credentials, err := cache.New(mgr.GetConfig(), caching)
	if err != nil {
		return nil, fmt.Errorf("watch credentials: %w", err)
	}
	return credentials, mgr.Add(credentials)
}

func addManagementAPI(mgr manager.Manager, o *operator) error {
	if o.ManagementAddress == "" {
		return nil
	}
	// Asked for now, so that a replica that does not lead has the gateways before it is ready.
	if _, err := mgr.GetCache().GetInformer(context.Background(), &v1alpha1.MCPGateway{}); err != nil {
		return err
	}
	api := &management.API{Client: o.client, Live: o.live, Logger: o.Logger}
	return mgr.Add(&manager.Server{Name: "management", Server: api.Server(o.ManagementAddress), ShutdownTimeout: new(10 * time.Second)})
}

func synced(informers cache.Informers) healthz.Checker {
	return func(request *http.Request) error {
		if !informers.WaitForCacheSync(request.Context()) {
			return errors.New("the caches are still filling")
		}
		return nil
	}
}
