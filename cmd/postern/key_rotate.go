package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/postern-mcp/postern/api/v1alpha1"
	"github.com/postern-mcp/postern/internal/bundle"
	"github.com/postern-mcp/postern/internal/inspect"
	"github.com/postern-mcp/postern/internal/keyadmin"
)

func newKeyRotateCommand(flags *clusterFlags) *cobra.Command {
	var overlap, timeout time.Duration
	cmd := &cobra.Command{
		Use:               "rotate NAME",
		Short:             "Replace a key in its slot and quota, and print the new one once",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: flags.complete("ApiKey"),
		RunE: flags.run(func(cmd *cobra.Command, cluster *inspect.Cluster, args []string) error {
			if overlap < 0 {
				return errors.New("--overlap must not be negative")
			}
			name, old := client.ObjectKey{Namespace: cluster.Namespace, Name: args[0]}, &v1alpha1.ApiKey{}
			if err := cluster.Client.Get(cmd.Context(), name, old); err != nil {
				return err
			}
			gateway, err := keyadmin.Gateway(cmd.Context(), cluster.Client, cluster.Namespace, old.Spec.GatewayRef.Name)
			if err != nil {
				return err
			}
			ctx, cancel := context.WithTimeout(cmd.Context(), timeout)
			defer cancel()
			key, minted, err := keyadmin.Rotate(ctx, cluster.Client, name, gateway.Spec.Auth.APIKeys.Prefix, overlap)
			if minted.IsEmpty() {
				return err
			}
			if err != nil {
				err = fmt.Errorf("the new key is stored, but does not work yet: %w", err)
			}
			done := "rotated; the old key has stopped"
			if err != nil && !meta.IsStatusConditionTrue(key.Status.Conditions, v1alpha1.ConditionReady) {
				done = "rotated, but is not admitted, so neither the old key nor the new one works now"
			} else if previous := key.Spec.Previous; previous != nil {
				done = "rotated; the old key works until " + previous.ExpiresAt.UTC().Format(time.RFC3339)
			}
			if len(old.Status.LostKeyHashes) > 0 {
				done += ". " + sharedKeyWarning
			}
			if old.Spec.KeyHash == "" {
				done += ". Secret " + bundle.KeySecretName(old.Name) + " still holds the old key"
			}
			return errors.Join(flags.printKey(cmd, key, gateway, minted, done), err)
		}),
	}
	cmd.Flags().DurationVar(&overlap, "overlap", 24*time.Hour, "how long the old key goes on working; 0 for one that has leaked")
	addTimeoutFlag(cmd, &timeout)
	return cmd
}
