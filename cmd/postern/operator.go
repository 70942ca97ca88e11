package main

import (
	"errors"
	"log/slog"
	"os"
	"runtime/debug"

	"github.com/go-logr/logr"
	"github.com/spf13/cobra"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/client/config"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/postern-mcp/postern/controllers"
)

func newOperatorCommand() *cobra.Command {
	var options controllers.Options
	var verbose bool
	command := &cobra.Command{
		Use:   "operator",
		Short: "Run the controllers",
		Long:  "Runs the controllers against the cluster of KUBECONFIG, or the one that it runs in. The Helm chart starts it for you.",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if options.Image == "" {
				return errors.New("--image must name the image that servers run")
			}
			level := slog.LevelInfo
			if verbose {
				level = slog.LevelDebug
			}
			options.Logger = logr.FromSlogHandler(slog.NewJSONHandler(os.Stderr, &slog.HandlerOptions{Level: level}))
			log.SetLogger(options.Logger)
			klog.SetLogger(options.Logger)
			// Nearly all of the heap is the cache, which Go's default would double.
			if os.Getenv("GOGC") == "" {
				debug.SetGCPercent(35)
			}
			cluster, err := config.GetConfig()
			if err != nil {
				return err
			}
			return controllers.Run(command.Context(), cluster, options)
		},
	}
	flags := command.Flags()
	flags.StringVar(&options.Image, "image", "", "image that servers run (required)")
	flags.StringVar(&options.ImagePullPolicy, "image-pull-policy", "IfNotPresent", "pull policy of that image")
	flags.StringSliceVar(&options.ImagePullSecrets, "image-pull-secret", nil, "pull Secret in each gateway's namespace")
	flags.StringVar(&options.ValkeyImage, "valkey-image", "docker.io/valkey/valkey:9.1.0-alpine", "image of the Valkey of a gateway that names no Redis")
	flags.StringVar(&options.WatchNamespace, "watch-namespace", "", "the one namespace to serve (default: all)")
	flags.StringVar(&options.OperatorNamespace, "operator-namespace", "postern-system", "namespace of the operator's pods and its Lease")
	addSlotsFlag(flags, &options.MaxKeysPerAccount, "slots of each account")
	flags.BoolVar(&options.LeaderElection, "leader-elect", true, "act only while holding the Lease")
	flags.StringVar(&options.MetricsAddress, "metrics-listen", "", "address of /metrics (default: off)")
	flags.StringVar(&options.HealthAddress, "health-listen", "", "address of /healthz and /readyz (default: off)")
	flags.StringVar(&options.ManagementAddress, "management-listen", "", "address of the management API (default: off)")
	flags.BoolVar(&verbose, "debug", false, "log more")
	return command
}
