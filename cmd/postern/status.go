package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/postern-mcp/postern/internal/inspect"
)

func newStatusCommand() *cobra.Command {
	var flags clusterFlags
	cmd := &cobra.Command{
		Use:               "status [GATEWAY]",
		Short:             "Say what is wrong with a cluster's gateways, and the next step",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: flags.complete("MCPGateway"),
		RunE: flags.run(func(cmd *cobra.Command, cluster *inspect.Cluster, args []string) error {
			gateways, err := cluster.Status(cmd.Context(), strings.Join(args, ""))
			if err != nil {
				return err
			}
			if len(gateways) == 0 && len(args) == 0 {
				return errors.New("found no MCPGateways; look elsewhere with -n or -A")
			}
			if len(gateways) == 0 {
				return fmt.Errorf("found no MCPGateway %q; look elsewhere with -n or -A", args[0])
			}
			if flags.output == formatJSON {
				err = printJSON(cmd, gateways)
			} else {
				printStatus(cmd, gateways)
			}
			if slices.ContainsFunc(gateways, func(g inspect.Gateway) bool { return len(g.Faults) > 0 }) {
				return errors.New("found faults")
			}
			return err
		}),
	}
	flags.addTo(cmd)
	flags.addAllNamespaces(cmd)
	return cmd
}

func printStatus(cmd *cobra.Command, gateways []inspect.Gateway) {
	printFindings := func(label string, findings []inspect.Finding) {
		for _, finding := range findings {
			cmd.Printf("  %-8s%s\n", label, finding.Message)
			if finding.Next != "" {
				cmd.Printf("          Next: %s\n", finding.Next)
			}
		}
	}
	for i, g := range gateways {
		if i > 0 {
			cmd.Println()
		}
		cmd.Printf("MCPGateway %s/%s: %s\n", g.Namespace, g.Name, g.Reason)
		cmd.Printf("  URL     %s\n  Pods    %d/%d ready\n  Tools   %d\n  Keys    %d working\n", cmp.Or(g.URL, "-"), g.ReadyReplicas, g.Replicas, g.Tools, g.WorkingKeys)
		printFindings("Fault", g.Faults)
		printFindings("Note", g.Notes)
	}
}
