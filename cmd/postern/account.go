package main

import (
	"fmt"
	"time"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/postern-mcp/postern/api/v1alpha1"
	"github.com/postern-mcp/postern/internal/inspect"
	"github.com/postern-mcp/postern/internal/keyadmin"
)

func newAccountCommand() *cobra.Command {
	var flags clusterFlags
	cmd := newGroupCommand("account", "List, pause and resume a cluster's accounts")
	flags.addTo(cmd)
	cmd.AddCommand(
		newAccountListCommand(&flags),
		newAccountPauseCommand(&flags, "pause", "Answer an account's callers with 403, and lose nothing", true),
		newAccountPauseCommand(&flags, "resume", "End an account's pause", false),
	)
	return cmd
}

func newAccountListCommand(flags *clusterFlags) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "list",
		Short: "List accounts, with their state and slots",
		Args:  cobra.NoArgs,
		RunE: flags.run(func(cmd *cobra.Command, cluster *inspect.Cluster, _ []string) error {
			accounts, err := cluster.Accounts(cmd.Context())
			if err != nil {
				return err
			}
			if flags.output == formatJSON {
				return printJSON(cmd, accounts)
			}
			rows := [][]string{{"NAMESPACE", "NAME", "STATE", "KEYS", "WAITING", "EXTERNAL ID", "AGE"}}
			for _, a := range accounts {
				if a.Warning != "" {
					cmd.PrintErrf("warning: Account %s: %s\n", a.Name, a.Warning)
				}
				rows = append(rows, []string{
					a.Namespace, a.Name, a.State, fmt.Sprintf("%d/%d", a.Keys, a.MaxKeys), fmt.Sprint(a.Waiting), a.ExternalID, age(a.CreatedAt.Time),
				})
			}
			return flags.printRows(cmd, rows)
		}),
	}
	flags.addAllNamespaces(cmd)
	return cmd
}

func age(since time.Time) string { return duration.HumanDuration(max(0, time.Since(since))) }

func newAccountPauseCommand(flags *clusterFlags, verb, short string, paused bool) *cobra.Command {
	return &cobra.Command{
		Use:               verb + " NAME...",
		Short:             short,
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: flags.complete("Account"),
		RunE: flags.run(func(cmd *cobra.Command, cluster *inspect.Cluster, names []string) error {
			return flags.each(cmd, cluster, names, "Account", verb+"d", func(name metav1.ObjectMeta) error {
				account := &v1alpha1.Account{ObjectMeta: name}
				err := keyadmin.SetPaused(cmd.Context(), cluster.Client, account, paused)
				if !paused && account.Spec.PublicAPI == v1alpha1.PublicAPIDisabled {
					cmd.PrintErrf("Account %s has publicAPI: Disabled, so its callers still get 403.\n", account.Name)
				}
				return err
			})
		}),
	}
}
