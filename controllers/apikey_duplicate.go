package controllers

import (
	"context"

	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/postern-mcp/postern/api/v1alpha1"
	"github.com/postern-mcp/postern/internal/keys"
)

// duplicateFinalizer is only on an ApiKey that a duplicate waits behind. Without it, one
// that is revoked and deleted before the operator looks could not be told from one that is renamed.
const duplicateFinalizer = "postern.dev/duplicates"

// recordContest writes on key what it must remember about its duplicates, and returns its dead hashes.
func (r keyReconciler) recordContest(ctx context.Context, key *v1alpha1.ApiKey) (dead []v1alpha1.KeyHash, err error) {
	contest := r.rules(ctx, key.Namespace, &err).Contest(key)
	if err != nil {
		return nil, err
	}
	return contest.Dead, r.editMetadata(ctx, key, func() {
		setAnnotation(key, v1alpha1.WonKeyHashesAnnotation, keys.Annotation(contest.Won))
		setAnnotation(key, v1alpha1.DeadKeyHashesAnnotation, keys.Annotation(contest.Dead))
		switch {
		case !contest.Stay:
			controllerutil.RemoveFinalizer(key, duplicateFinalizer)
		case key.DeletionTimestamp == nil:
			controllerutil.AddFinalizer(key, duplicateFinalizer)
		}
	})
}
