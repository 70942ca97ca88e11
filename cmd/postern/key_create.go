package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/postern-mcp/postern/api/v1alpha1"
	"github.com/postern-mcp/postern/internal/inspect"
	"github.com/postern-mcp/postern/internal/keyadmin"
	"github.com/postern-mcp/postern/internal/keys"
	"github.com/postern-mcp/postern/internal/manifest"
	"github.com/postern-mcp/postern/internal/secret"
)

type keyCreation struct {
	*clusterFlags
	key     v1alpha1.ApiKey
	expires string
	timeout time.Duration
	dryRun  bool
	prefix  string
	paths   []string
	maxKeys int
}

func newKeyCreateCommand(flags *clusterFlags) *cobra.Command {
	o := &keyCreation{clusterFlags: flags}
	cmd := &cobra.Command{
		Use:   "create [NAME] --account ACCOUNT",
		Short: "Make a key, and print it once",
		Example: `  POSTERN_KEY=$(postern key create acme-ci --account acme --role reader --expires 90d)
  postern key create acme-ci --account acme --dry-run -f manifests/ >> manifests/keys.yaml`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              o.run,
	}
	spec, f := &o.key.Spec, cmd.Flags()
	flags.addRefFlag(cmd, &spec.AccountRef.Name, "account", "Account", "the Account whose slot the key takes")
	flags.addRefFlag(cmd, &spec.GatewayRef.Name, "gateway", "MCPGateway", "the MCPGateway that accepts the key (default: the only one)")
	f.StringSliceVar((*[]string)(&spec.Roles), "role", nil, "a role of the key; may be repeated")
	f.StringVar(&spec.Subject, "subject", "", "who uses the key (default: its name)")
	f.Int32Var(&spec.RequestsPerMinute, "requests-per-minute", 0, "the key's limit (default: the gateway's)")
	f.StringVar(&o.expires, "expires", "", "when the key ends: 90d, 12h, a date or an RFC 3339 time (default: never)")
	addTimeoutFlag(cmd, &o.timeout)
	f.BoolVar(&o.dryRun, "dry-run", false, "use no cluster: print the manifest, and the key on standard error")
	f.StringArrayVarP(&o.paths, "filename", "f", nil, "with --dry-run: manifests to take the gateway and its key prefix from")
	f.StringVar(&o.prefix, "prefix", "", "with --dry-run: the gateway's key prefix (default "+v1alpha1.DefaultKeyPrefix+")")
	addSlotsFlag(f, &o.maxKeys, "with -f: the number of keys that an account may hold")
	cmd.MarkFlagsMutuallyExclusive("filename", "prefix")
	_ = cmd.MarkFlagRequired("account") // the flag exists
	return cmd
}

func addTimeoutFlag(cmd *cobra.Command, timeout *time.Duration) {
	cmd.Flags().DurationVar(timeout, "timeout", keyadmin.Patience, "how long to wait for the operator to admit the key")
}

func (o *keyCreation) run(cmd *cobra.Command, args []string) (err error) {
	o.key.Name = keyadmin.NameFor(o.key.Spec.AccountRef.Name)
	if len(args) > 0 {
		o.key.Name = args[0]
	}
	if cmd.Flags().Changed("requests-per-minute") && o.key.Spec.RequestsPerMinute < 1 {
		return errors.New("--requests-per-minute must be at least 1; leave it out for the gateway's limit")
	}
	if o.expires != "" {
		if o.key.Spec.ExpiresAt, err = keyadmin.ParseExpiry(o.expires, time.Now()); err != nil {
			return fmt.Errorf("--expires %w", err)
		}
	}
	if o.dryRun {
		return o.print(cmd)
	}
	if o.prefix != "" || len(o.paths) > 0 {
		return errors.New("--prefix and -f need --dry-run; a cluster knows its gateways")
	}
	return o.clusterFlags.run(o.create)(cmd, args)
}

func (o *keyCreation) create(cmd *cobra.Command, cluster *inspect.Cluster, _ []string) error {
	gateway, err := keyadmin.Gateway(cmd.Context(), cluster.Client, cluster.Namespace, o.key.Spec.GatewayRef.Name)
	if err != nil {
		return err
	}
	o.key.Namespace, o.key.Spec.GatewayRef.Name = gateway.Namespace, gateway.Name
	ctx, cancel := context.WithTimeout(cmd.Context(), o.timeout)
	defer cancel()
	minted, err := keyadmin.Create(ctx, cluster.Client, &o.key, gateway.Spec.Auth.APIKeys.Prefix)
	if err != nil {
		return err
	}
	return o.printKey(cmd, &o.key, gateway, minted, "created")
}

func (o *keyCreation) print(cmd *cobra.Command) error {
	if len(o.paths) > 0 {
		set, problems := manifest.Load(o.paths...)
		if err := problems.Err(); err != nil {
			return err
		}
		gateway, err := set.Gateway(o.key.Spec.GatewayRef.Name)
		if err != nil {
			return err
		}
		if err := set.RoomFor(&o.key, gateway.Namespace, o.maxKeys, time.Now()); err != nil {
			return err
		}
		o.key.Spec.GatewayRef.Name, o.prefix = gateway.Name, gateway.Spec.Auth.APIKeys.Prefix
	}
	if o.key.Spec.GatewayRef.Name == "" {
		return errors.New("--dry-run needs --gateway, or -f with the gateway's manifests")
	}
	minted := keys.Mint(o.prefix)
	o.key.SetGroupVersionKind(v1alpha1.GroupVersion.WithKind("ApiKey"))
	o.key.Namespace, o.key.Spec.KeyHash = o.overrides.Context.Namespace, keys.Hash(minted.Reveal())
	text, err := manifest.Render(&o.key)
	if err != nil {
		return err
	}
	if o.output == formatJSON {
		err = printJSON(cmd, &o.key)
	} else {
		_, err = cmd.OutOrStdout().Write(text)
	}
	cmd.PrintErrln(minted.Reveal())
	return err
}

// printKey puts the key alone on standard output, so that a script can capture it.
func (f *clusterFlags) printKey(cmd *cobra.Command, key *v1alpha1.ApiKey, gateway *v1alpha1.MCPGateway, minted secret.Value, done string) error {
	if f.output == formatJSON {
		return printJSON(cmd, map[string]string{
			"namespace": key.Namespace, "name": key.Name, "account": key.Spec.AccountRef.Name,
			"gateway": gateway.Name, "url": gateway.Status.URL, "key": minted.Reveal(),
		})
	}
	cmd.PrintErrf("ApiKey %s %s. The key is shown only now.\n", key.Name, done)
	_, err := fmt.Fprintln(cmd.OutOrStdout(), minted.Reveal())
	return err
}
