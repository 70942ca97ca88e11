package main

import (
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/postern-mcp/postern/api/v1alpha1"
	"github.com/postern-mcp/postern/internal/inspect"
	"github.com/postern-mcp/postern/internal/keyadmin"
)

func newKeyCommand() *cobra.Command {
	var flags clusterFlags
	cmd := newGroupCommand("key", "Create, list, rotate, revoke and approve API keys")
	flags.addTo(cmd)
	cmd.AddCommand(
		newKeyCreateCommand(&flags),
		newKeyListCommand(&flags),
		newKeyRotateCommand(&flags),
		newKeyRevokeCommand(&flags),
		newKeyApproveCommand(&flags),
	)
	return cmd
}

func newKeyListCommand(flags *clusterFlags) *cobra.Command {
	var account, gateway string
	cmd := &cobra.Command{
		Use:   "list",
		Short: "List keys, with their last use and what is left of their quota",
		Args:  cobra.NoArgs,
		RunE: flags.run(func(cmd *cobra.Command, cluster *inspect.Cluster, _ []string) error {
			keys, warnings, err := cluster.Keys(cmd.Context(), account, gateway)
			if err != nil {
				return err
			}
			for _, warning := range warnings {
				cmd.PrintErrln("warning:", warning)
			}
			if flags.output == formatJSON {
				return printJSON(cmd, keys)
			}
			rows := [][]string{{"NAMESPACE", "NAME", "ACCOUNT", "GATEWAY", "STATE", "ROLES", "EXPIRES", "LAST USED", "QUOTA LEFT"}}
			for _, key := range keys {
				rows = append(rows, keyRow(key))
			}
			return flags.printRows(cmd, rows)
		}),
	}
	flags.addRefFlag(cmd, &account, "account", "Account", "only this account's keys")
	flags.addRefFlag(cmd, &gateway, "gateway", "MCPGateway", "only this gateway's keys")
	flags.addAllNamespaces(cmd)
	return cmd
}

func keyRow(key inspect.Key) []string {
	expires, lastUsed, quota := "never", "unknown", ""
	if key.ExpiresAt != nil {
		expires = key.ExpiresAt.UTC().Format(time.RFC3339)
	}
	switch {
	case key.Quota != nil:
		lastUsed, quota = age(key.LastUsed)+" ago", fmt.Sprintf("%d/%d", key.Quota.Remaining, key.Quota.Limit)
	case key.UnusedSince.IsZero():
	case key.UnusedSince.Before(key.CreatedAt.Time):
		lastUsed, quota = "never", "all"
	default:
		lastUsed, quota = "not in "+age(key.UnusedSince), "all"
	}
	if !key.Ready {
		quota = ""
	}
	return []string{key.Namespace, key.Name, key.Account, key.Gateway, key.Reason, strings.Join(key.Roles, ","), expires, lastUsed, quota}
}

const sharedKeyWarning = "It was a duplicate, so its key may still work through the ApiKey that had it first"

func newKeyRevokeCommand(flags *clusterFlags) *cobra.Command {
	return &cobra.Command{
		Use:               "revoke NAME...",
		Short:             "End keys for good, and free their slots",
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: flags.complete("ApiKey"),
		RunE: flags.run(func(cmd *cobra.Command, cluster *inspect.Cluster, names []string) error {
			return flags.each(cmd, cluster, names, "ApiKey", "revoked", func(name metav1.ObjectMeta) error {
				key := &v1alpha1.ApiKey{ObjectMeta: name}
				err := keyadmin.Revoke(cmd.Context(), cluster.Client, key)
				if len(key.Status.LostKeyHashes) > 0 {
					cmd.PrintErrf("ApiKey %s: %s.\n", key.Name, sharedKeyWarning)
				}
				return err
			})
		}),
	}
}

func newKeyApproveCommand(flags *clusterFlags) *cobra.Command {
	var deny bool
	cmd := &cobra.Command{
		Use:               "approve REQUEST...",
		Short:             "Approve ApiKeyRequests, so that their requesters can collect a key",
		Long:              "Approve ApiKeyRequests, so that their requesters can collect a key.\n`postern status` lists those that wait.",
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: flags.complete("ApiKeyRequest"),
		RunE: flags.run(func(cmd *cobra.Command, cluster *inspect.Cluster, names []string) error {
			done := "approved"
			if deny {
				done = "denied"
			}
			return flags.each(cmd, cluster, names, "ApiKeyRequest", done, func(name metav1.ObjectMeta) error {
				return keyadmin.Decide(cmd.Context(), cluster.Client, client.ObjectKey{Namespace: name.Namespace, Name: name.Name}, !deny)
			})
		}),
	}
	cmd.Flags().BoolVar(&deny, "deny", false, "deny them instead")
	return cmd
}
