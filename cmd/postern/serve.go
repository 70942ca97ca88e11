package main

import (
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/klog/v2"

	"github.com/postern-mcp/postern/internal/kubeclient"
	"github.com/postern-mcp/postern/internal/secret"
	"github.com/postern-mcp/postern/server"
	"github.com/postern-mcp/postern/server/keyrequest"
	"github.com/postern-mcp/postern/server/source"
)

// serveFlags say where a server's config comes from, and how it runs.
type serveFlags struct {
	options                      server.Options
	paths, upstreams             []string
	gateway, namespace, redisURL string
	maxKeys                      int
	document                     documentFlags
}

func newServeCommand() *cobra.Command {
	f := &serveFlags{}
	cmd := &cobra.Command{
		Use:   "serve (-f PATH... | --openapi FILE|URL | --gateway NAME)",
		Short: "Run a gateway from manifests, an OpenAPI document or a cluster",
		Long: `Run a gateway. With -f it reads manifests from files and folders, needs no cluster,
and follows their changes. With --openapi it makes tools of a document's operations,
and prints a key for them. With neither, it serves the named gateway of a cluster, as
the operator's pods do. Logs go to standard error, the audit trail to standard output.`,
		Example: "  postern serve -f manifests/ --upstream api=http://localhost:3000\n  postern serve --openapi openapi.yaml --upstream http://localhost:3000/v1",
		RunE: func(cmd *cobra.Command, args []string) error {
			logger := slog.New(slog.NewJSONHandler(cmd.ErrOrStderr(), nil))
			slog.SetDefault(logger)
			klog.SetSlogLogger(logger)
			f.options.Logger, f.options.Audit, f.options.Getenv = logger, cmd.OutOrStdout(), os.Getenv
			// A closed standard output is then logged as lost audit lines, rather than ending the server unexplained.
			signal.Ignore(syscall.SIGPIPE)
			from, err := f.source(cmd, args)
			if err != nil {
				return err
			}
			return server.New(f.options).Run(cmd.Context(), from)
		},
	}
	flags := cmd.Flags()
	flags.StringArrayVarP(&f.paths, "filename", "f", nil, "manifest file or folder; may be repeated")
	flags.StringVar(&f.gateway, "gateway", "", "the MCPGateway to serve; with -f, needed only if there are several")
	flags.StringVarP(&f.namespace, "namespace", "n", "", "the gateway's namespace in a cluster (default: the context's)")
	flags.StringArrayVar(&f.upstreams, "upstream", nil, "NAME=URL replaces an upstream's URL; may be repeated. With --openapi: the API's base URL")
	flags.StringVar(&f.redisURL, "redis", "", "URL of a Redis that replicas share (default: the manifest's, else in process)")
	addSlotsFlag(flags, &f.maxKeys, "key slots of an account, with -f")
	flags.StringVar(&f.options.Listen, "listen", "127.0.0.1:8080", "address of the public port")
	flags.StringVar(&f.options.AdminListen, "admin-listen", "", "address for /healthz, /readyz, /metrics and /status (default: off)")
	flags.DurationVar(&f.options.DrainDelay, "drain-delay", 0, "how long to go on serving after SIGTERM, while load balancers notice")
	flags.DurationVar(&f.options.LimitWindow, "limit-window", 0, "length of the limit's minute, for tests")
	_ = flags.MarkHidden("limit-window")
	f.document.addTo(flags)
	return cmd
}

// source takes further paths as arguments, so that -f *.yaml works.
func (f *serveFlags) source(cmd *cobra.Command, morePaths []string) (source.Source, error) {
	if f.namespace != "" && (len(f.paths) > 0 || f.document.options.Document != "") {
		return nil, errors.New("--namespace is for a cluster; with -f, pick a gateway with --gateway NAMESPACE/NAME")
	}
	if f.document.options.Document != "" {
		return f.openAPI(cmd, morePaths)
	}
	if err := f.document.checkUnused(); err != nil {
		return nil, err
	}
	switch {
	case len(f.paths) > 0:
		return f.files(morePaths)
	case f.gateway == "" || len(morePaths) > 0:
		return nil, errors.New("say what to serve: -f PATH, --openapi FILE|URL, or --gateway NAME in a cluster")
	case len(f.upstreams) > 0 || f.redisURL != "":
		return nil, errors.New("--upstream and --redis go with -f; in a cluster, the MCPGateway sets them")
	case cmd.Flags().Changed("max-keys-per-account"):
		return nil, errors.New("--max-keys-per-account goes with -f; in a cluster, the operator sets it")
	}
	return f.cluster()
}

func (f *serveFlags) files(morePaths []string) (source.Source, error) {
	files := source.Files{
		Paths: append(f.paths, morePaths...), Gateway: f.gateway, Upstreams: map[string]string{},
		RedisURL: secret.New(f.redisURL), MaxKeys: f.maxKeys, Logger: f.options.Logger,
	}
	for _, replacement := range f.upstreams {
		name, url, ok := strings.Cut(replacement, "=")
		if !ok || strings.Contains(name, "/") {
			return nil, errors.New("with -f, --upstream takes NAME=URL")
		}
		files.Upstreams[name] = url
	}
	return files, nil
}

func (f *serveFlags) cluster() (source.Source, error) {
	overrides := &clientcmd.ConfigOverrides{}
	overrides.Context.Namespace = f.namespace
	config, namespace, err := kubeclient.Load("", overrides)
	if err != nil {
		return nil, fmt.Errorf("--gateway without -f needs a cluster: %w", err)
	}
	f.options.Keys, err = keyrequest.New(config, namespace, f.gateway)
	return source.Cluster{Config: config, Namespace: namespace, Gateway: f.gateway, Logger: f.options.Logger}, err
}
