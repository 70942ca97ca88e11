package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	corev1 "k8s.io/api/core/v1"

	"github.com/postern-mcp/postern/api/v1alpha1"
	"github.com/postern-mcp/postern/internal/importer"
	"github.com/postern-mcp/postern/internal/keys"
	"github.com/postern-mcp/postern/internal/secret"
	"github.com/postern-mcp/postern/server/source"
)

// documentFlags are those of serve that go with --openapi alone.
type documentFlags struct {
	options importer.Options
	set     *pflag.FlagSet
}

func (d *documentFlags) addTo(flags *pflag.FlagSet) {
	flags.StringVar(&d.options.Document, "openapi", "", "serve the operations of this Swagger 2.0 or OpenAPI 3 `FILE|URL`, with a fresh key")
	d.set = openAPIFlags(&d.options)
	d.set.VisitAll(func(flag *pflag.Flag) { flag.Usage = "with --openapi: " + flag.Usage })
	flags.AddFlagSet(d.set)
}

// checkUnused refuses a filter that would otherwise be ignored in silence.
func (d *documentFlags) checkUnused() (err error) {
	d.set.VisitAll(func(flag *pflag.Flag) {
		if flag.Changed {
			err = fmt.Errorf("--%s needs --openapi; in a manifest, the MCPGateway says this", flag.Name)
		}
	})
	return err
}

// openAPI converts the document once, and prints how to call the gateway when it serves.
func (f *serveFlags) openAPI(cmd *cobra.Command, args []string) (source.Source, error) {
	options := f.document.options
	switch {
	case len(f.paths) > 0 || f.gateway != "":
		return nil, errors.New("--openapi cannot be combined with -f or --gateway")
	case len(args) > 0:
		return nil, errors.New("--openapi takes one document and no other argument; is a --header or a pattern unquoted?")
	case len(f.upstreams) > 1:
		return nil, errors.New("with --openapi, --upstream takes one URL")
	case len(f.upstreams) == 1:
		options.Upstream = f.upstreams[0]
	}
	result, err := importer.Import(cmd.Context(), options)
	if err != nil {
		return nil, err
	}
	if err := result.API.NothingToServe(); err != nil {
		return nil, err
	}
	if !result.HasUpstream() {
		return nil, errors.New("the document does not say where the API is; pass --upstream URL")
	}
	printNotes(cmd, result.Notes())

	key := keys.Mint("")
	account, apiKey := result.Access(keys.Hash(key.Reveal()))
	static := source.Static{
		Gateway: result.Gateway, Accounts: []*v1alpha1.Account{account}, Keys: []*v1alpha1.ApiKey{apiKey}, RedisURL: secret.New(f.redisURL),
	}
	if result.Secret != nil {
		static.Secrets = []*corev1.Secret{result.Secret}
	}
	f.options.Ready = func(endpoint string) {
		fmt.Fprintf(cmd.OutOrStdout(), "export POSTERN_URL=%s POSTERN_KEY=%s\n", endpoint, key.Reveal())
	}
	static.ToolSets, err = result.ToolSets()
	return static, err
}
