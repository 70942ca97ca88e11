package controllers

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/postern-mcp/postern/api/v1alpha1"
	"github.com/postern-mcp/postern/controllers/render"
	"github.com/postern-mcp/postern/internal/bundle"
	"github.com/postern-mcp/postern/internal/keys"
	"github.com/postern-mcp/postern/internal/secret"
)

// generate makes the key of an ApiKey that has no hash, and keeps the URL in its
// Secret current. It returns the Secret's name while that holds the key.
//
// The Secret is written before the hash. A crash in between is mended from the
// Secret; the other order would leave a hash whose key nobody has.
func (r keyReconciler) generate(ctx context.Context, key *v1alpha1.ApiKey, gateway *v1alpha1.MCPGateway) (secretName string, err error) {
	if key.Spec.KeyHash != "" {
		return "", nil
	}
	stored := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: key.Namespace, Name: bundle.KeySecretName(key.Name)}}
	exists, err := r.readChild(ctx, stored)
	if err != nil {
		return "", err
	}
	var value secret.Value
	if exists && belongsTo(stored, key, key.Spec.GatewayRef.Name) {
		value = secret.New(string(stored.Data[render.KeySecretKey]))
	}

	hash := keys.HashOf(key)
	if hash == "" {
		if gateway == nil || keys.Ended(key, r.Now()) {
			return "", nil
		}
		if value.IsEmpty() {
			if err := r.confirmCurrent(ctx, key); err != nil {
				return "", err
			}
			value = keys.Mint(gateway.Spec.Auth.APIKeys.Prefix)
		}
		hash = keys.Hash(value.Reveal())
	}
	if keys.Hash(value.Reveal()) == hash {
		secretName = stored.Name
	}
	if secretName != "" && gateway != nil {
		if err := r.apply(ctx, key, render.KeySecret(key, gateway, value), stored); err != nil {
			return "", err
		}
	}
	return secretName, r.annotate(ctx, key, v1alpha1.GeneratedKeyHashAnnotation, string(hash))
}

// confirmCurrent keeps a cached ApiKey from before its hash was recorded from getting a second key.
func (r keyReconciler) confirmCurrent(ctx context.Context, key *v1alpha1.ApiKey) error {
	current, err := find[v1alpha1.ApiKey](ctx, r.live, key.Namespace, key.Name)
	if err == nil && (current == nil || current.ResourceVersion != key.ResourceVersion) {
		return apierrors.NewConflict(schema.GroupResource{Group: v1alpha1.GroupVersion.Group, Resource: "apikeys"}, key.Name, nil)
	}
	return err
}
