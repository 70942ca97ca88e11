package main

import (
	"bufio"
	"fmt"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/postern-mcp/postern/internal/importer"
)

func newImportCommand() *cobra.Command {
	var options importer.Options
	cmd := &cobra.Command{
		Use:   "import FILE|URL",
		Short: "Print a gateway and its tools from an OpenAPI document",
		Long: `Print an MCPGateway and MCPToolSets with a tool for each operation of a Swagger 2.0
or OpenAPI 3 document, to edit and commit. What was skipped, and which credentials
the API wants, goes to standard error.`,
		Example: "  postern import openapi.yaml --upstream http://billing:8080/v1 --methods GET,POST > billing.yaml",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			options.Document = args[0]
			result, err := importer.Import(cmd.Context(), options)
			if err != nil {
				return err
			}
			printNotes(cmd, append(result.Notes(), result.SecretNotes()...))
			// A document may rightly have nothing to offer, but not for want of its other half.
			if len(result.API.Tools) == 0 && result.API.Unresolved != nil {
				return result.API.NothingToServe()
			}
			out := bufio.NewWriter(cmd.OutOrStdout())
			if err := result.Print(out); err != nil {
				return err
			}
			return out.Flush()
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&options.Upstream, "upstream", "", "base `URL` of the API, with its path (default: the document's)")
	flags.StringVar(&options.Name, "name", "", "name of the gateway (default: from the document's title)")
	flags.StringVarP(&options.Namespace, "namespace", "n", "", "namespace to write into the manifests")
	flags.AddFlagSet(openAPIFlags(&options))
	return cmd
}

// openAPIFlags are those that import and serve --openapi share.
func openAPIFlags(options *importer.Options) *pflag.FlagSet {
	flags := pflag.NewFlagSet("openapi", pflag.ContinueOnError)
	flags.StringSliceVar(&options.Methods, "methods", nil, "HTTP `methods` whose operations become tools, or all (default GET)")
	flags.StringSliceVar(&options.Tags, "tags", nil, "keep only operations with one of these `tags`")
	flags.StringSliceVar(&options.Include, "include", nil, "keep only tools whose name fits one of these `patterns`, where * is any text")
	flags.StringSliceVar(&options.Exclude, "exclude", nil, "drop tools whose name fits one of these `patterns`")
	flags.StringVar(&options.Prefix, "prefix", "", "start each tool's name with this `text`")
	flags.Int32Var(&options.MaxNameLength, "max-name-length", 0, "cap tool names at this `length`, from 32 to 64 (default 64)")
	flags.StringArrayVarP(&options.Headers, "header", "H", nil, "send `'Name: value'` with every call to the API; may be repeated")
	flags.BoolVar(&options.Search, "search", false, "offer search_tools and call_tool in place of the whole list")
	flags.Int32Var(&options.RequestsPerMinute, "requests-per-minute", 0, "each key's `limit` (default 120)")
	return flags
}

func printNotes(cmd *cobra.Command, notes []string) {
	for _, note := range notes {
		fmt.Fprintln(cmd.ErrOrStderr(), note)
	}
}
