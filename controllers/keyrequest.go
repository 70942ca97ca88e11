package controllers

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/postern-mcp/postern/api/v1alpha1"
	"github.com/postern-mcp/postern/internal/keys"
)

// How long a request is kept in each state.
const (
	keepWaiting   = 7 * 24 * time.Hour
	keepDenied    = 24 * time.Hour
	keepCollected = time.Hour
)

// requestAnnotation says on an ApiKey which ApiKeyRequest it came from.
const requestAnnotation = "postern.dev/request"

// keyRequestReconciler turns a request that was approved and collected into an
// ApiKey, and deletes requests that have had their time.
type keyRequestReconciler struct{ *operator }

func addKeyRequestController(mgr manager.Manager, o *operator) error {
	origin := handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, key client.Object) []reconcile.Request {
		return o.requestsBy(ctx, &v1alpha1.ApiKeyRequestList{}, key.GetNamespace(), byKey, key.GetName())
	})
	return builder.ControllerManagedBy(mgr).
		For(&v1alpha1.ApiKeyRequest{}).
		Watches(&v1alpha1.ApiKey{}, origin).
		Complete(keyRequestReconciler{o})
}

func (r keyRequestReconciler) Reconcile(ctx context.Context, name reconcile.Request) (reconcile.Result, error) {
	request, err := find[v1alpha1.ApiKeyRequest](ctx, r.client, name.Namespace, name.Name)
	if request == nil || request.DeletionTimestamp != nil {
		return reconcile.Result{}, err
	}
	before := request.DeepCopy()
	ready, keepUntil, err := r.advance(ctx, request)
	if err != nil {
		return r.outcome(keepUntil, err)
	}
	if !r.Now().Before(keepUntil) {
		// The precondition spares a request that was approved or collected just now.
		return r.outcome(time.Time{}, r.client.Delete(ctx, request, client.Preconditions{ResourceVersion: &request.ResourceVersion}))
	}
	request.Status.ObservedGeneration = request.Generation
	return r.outcome(keepUntil, r.writeStatus(ctx, before, request, &request.Status.Conditions, ready))
}

func (r keyRequestReconciler) advance(ctx context.Context, request *v1alpha1.ApiKeyRequest) (ready state, keepUntil time.Time, err error) {
	verdict := request.Verdict()
	switch {
	case request.Status.KeyName != "":
		return r.follow(ctx, request)
	case verdict == nil:
		ready = bad(v1alpha1.ReasonAwaitingApproval, "Approve it with: postern key approve %s -n %s", request.Name, request.Namespace)
		return ready, request.CreationTimestamp.Add(keepWaiting), nil
	case verdict.Status == metav1.ConditionFalse:
		return bad(v1alpha1.ReasonDenied, "The request was denied"), decidedAt(request, verdict).Add(keepDenied), nil
	case request.Spec.KeyHash == "":
		ready = bad(v1alpha1.ReasonAwaitingCollection, "The requester can collect the key")
		return ready, decidedAt(request, verdict).Add(keepWaiting), nil
	}
	key := requestedKey(request)
	if err := client.IgnoreAlreadyExists(r.client.Create(ctx, key)); err != nil {
		return ready, keepUntil, fmt.Errorf("create ApiKey %q: %w", key.Name, err)
	}
	request.Status.KeyName = key.Name
	return r.follow(ctx, request)
}

// follow reports on the ApiKey that was made. Once that is gone, so is the request: it never makes a second.
func (r keyRequestReconciler) follow(ctx context.Context, request *v1alpha1.ApiKeyRequest) (ready state, keepUntil time.Time, err error) {
	key := &v1alpha1.ApiKey{ObjectMeta: metav1.ObjectMeta{Namespace: request.Namespace, Name: request.Status.KeyName}}
	if exists, err := r.readChild(ctx, key); !exists {
		return ready, keepUntil, err
	}
	keepUntil = key.CreationTimestamp.Add(keepCollected)
	switch condition := meta.FindStatusCondition(key.Status.Conditions, v1alpha1.ConditionReady); {
	case condition == nil:
		return bad(keys.ReasonPending, "ApiKey %q has not been admitted yet", key.Name), keepUntil, nil
	case condition.Status != metav1.ConditionTrue:
		return bad(condition.Reason, "ApiKey %q: %s", key.Name, condition.Message), keepUntil, nil
	default:
		return good(v1alpha1.ReasonCollected, "The key is ApiKey %q", key.Name), keepUntil, nil
	}
}

// decidedAt does not trust a time typed by hand, or an approver's clock, to be after the request.
func decidedAt(request *v1alpha1.ApiKeyRequest, verdict *metav1.Condition) time.Time {
	if verdict.LastTransitionTime.Before(&request.CreationTimestamp) {
		return request.CreationTimestamp.Time
	}
	return verdict.LastTransitionTime.Time
}

// requestedKey is not owned by its request, which it outlives.
func requestedKey(request *v1alpha1.ApiKeyRequest) *v1alpha1.ApiKey {
	spec := &request.Spec
	return &v1alpha1.ApiKey{
		ObjectMeta: metav1.ObjectMeta{
			Namespace:   request.Namespace,
			Name:        requestedKeyName(request),
			Annotations: map[string]string{requestAnnotation: request.Name},
		},
		Spec: v1alpha1.ApiKeySpec{
			AccountRef: spec.AccountRef,
			GatewayRef: spec.GatewayRef,
			KeyHash:    spec.KeyHash,
			Subject:    spec.Subject,
			Roles:      spec.Roles,
		},
	}
}

// requestedKeyName is the same on every try, and differs for a later request of the same name.
func requestedKeyName(request *v1alpha1.ApiKeyRequest) string {
	const maxStem = 200
	digest := sha256.Sum256([]byte(request.UID))
	return strings.TrimRight(request.Name[:min(len(request.Name), maxStem)], ".-") + "-" + hex.EncodeToString(digest[:4])
}
