package controllers

import (
	"context"
	"errors"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/postern-mcp/postern/api/v1alpha1"
	"github.com/postern-mcp/postern/internal/keys"
)

// conflictRetry is how often to look whether someone else's object, which no watch shows, has gone.
const conflictRetry = 15 * time.Second

// keyReconciler makes the key of an ApiKey that brings none, and reports what its Account has decided.
type keyReconciler struct{ *operator }

func addKeyController(mgr manager.Manager, o *operator) error {
	affected := handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, changed client.Object) (requests []reconcile.Request) {
		for _, key := range o.affectedBy(ctx, changed) {
			requests = append(requests, requestFor(key.Namespace, key.Name))
		}
		return requests
	})
	served := handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, gateway client.Object) []reconcile.Request {
		return o.requestsBy(ctx, &v1alpha1.ApiKeyList{}, gateway.GetNamespace(), byGateway, gateway.GetName())
	})
	moved := changed(func(gateway *v1alpha1.MCPGateway) string { return gateway.Status.URL })
	return builder.ControllerManagedBy(mgr).
		For(&v1alpha1.ApiKey{}).
		Owns(&corev1.Secret{}).
		Watches(&v1alpha1.ApiKey{}, affected, builder.WithPredicates(keyEdited)).
		Watches(&v1alpha1.Account{}, affected).
		Watches(&v1alpha1.MCPGateway{}, served, builder.WithPredicates(predicate.Or(moved, replaced))).
		Complete(keyReconciler{o})
}

func (r keyReconciler) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	key, err := find[v1alpha1.ApiKey](ctx, r.client, request.Namespace, request.Name)
	if key == nil || key.DeletionTimestamp != nil {
		return reconcile.Result{}, err
	}
	return r.outcome(r.report(ctx, key))
}

func (r keyReconciler) report(ctx context.Context, key *v1alpha1.ApiKey) (next time.Time, err error) {
	lost := r.rules(ctx, key.Namespace, &err).Lost(key)
	if err == nil {
		err = r.annotate(ctx, key, v1alpha1.LostKeyHashesAnnotation, keys.Annotation(lost))
	}
	if err != nil {
		return next, err
	}
	gateway, err := find[v1alpha1.MCPGateway](ctx, r.client, key.Namespace, key.Spec.GatewayRef.Name, client.UnsafeDisableDeepCopy)
	if err != nil {
		return next, err
	}
	secretName, err := r.generate(ctx, key, gateway)
	generated, err := asState(err)
	if err != nil {
		return next, err
	}
	ready, settled, err := r.judge(ctx, key, gateway)
	if err != nil {
		return next, err
	}
	next = keys.NextExpiry(r.Now(), key)
	if !generated.ok {
		ready, settled, next = generated, true, r.Now().Add(conflictRetry)
	}
	if !settled {
		// The Account is about to change, which brings the key here again.
		return next, nil
	}

	before := key.DeepCopy()
	key.Status.ObservedGeneration = key.Generation
	key.Status.SecretName, key.Status.LostKeyHashes = secretName, lost
	if key.Spec.KeyHash == "" {
		key.Status.GeneratedKeyHash = keys.HashOf(key)
		if ready.ok && secretName == "" {
			ready.message += ". Its Secret is gone or changed, and is not made again; rotate the key if it is lost"
		}
	}
	return next, r.writeStatus(ctx, before, key, &key.Status.Conditions, ready)
}

// judge is not settled while the Account has yet to act on the key or on a slot that has come free.
func (r keyReconciler) judge(ctx context.Context, key *v1alpha1.ApiKey, gateway *v1alpha1.MCPGateway) (ready state, settled bool, err error) {
	account, err := find[v1alpha1.Account](ctx, r.client, key.Namespace, key.Spec.AccountRef.Name, client.UnsafeDisableDeepCopy)
	verdict := r.rules(ctx, key.Namespace, &err).Judge(account, key)
	ready = state{verdict.Admitted(), verdict.Reason, verdict.Message}
	switch {
	case gateway == nil && (verdict.Admitted() || verdict.Reason == keys.ReasonPending):
		return bad(v1alpha1.ReasonGatewayNotFound, "MCPGateway %q does not exist; create it", key.Spec.GatewayRef.Name), true, err
	case verdict.Reason == keys.ReasonKeyLimitReached:
		full, readErr := r.holdersRemain(ctx, account)
		return ready, full, errors.Join(err, readErr)
	default:
		return ready, verdict.Reason != keys.ReasonPending, err
	}
}

// holdersRemain keeps "revoke one, create one" from being told that the account is full.
func (r keyReconciler) holdersRemain(ctx context.Context, account *v1alpha1.Account) (bool, error) {
	for _, slot := range account.Status.Keys {
		holder, err := find[v1alpha1.ApiKey](ctx, r.client, account.Namespace, slot.Name, client.UnsafeDisableDeepCopy)
		if slot.ReservedUntil == nil && (holder == nil || keys.Ended(holder, r.Now())) {
			return false, err
		}
	}
	return true, nil
}
