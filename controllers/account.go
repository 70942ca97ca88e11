package controllers

import (
	"context"
	"errors"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/postern-mcp/postern/api/v1alpha1"
	"github.com/postern-mcp/postern/internal/bundle"
	"github.com/postern-mcp/postern/internal/keys"
)

// accountReconciler gives out an Account's slots. All of them are written in one
// update of its status, which fails if the Account has changed since it was
// read, so no race or crash can admit one too many.
type accountReconciler struct{ *operator }

func addAccountController(mgr manager.Manager, o *operator) error {
	affected := handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, changed client.Object) (requests []reconcile.Request) {
		for _, key := range o.affectedBy(ctx, changed) {
			requests = append(requests, requestFor(key.Namespace, key.Spec.AccountRef.Name))
		}
		return requests
	})
	users := handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, credential client.Object) []reconcile.Request {
		return o.requestsBy(ctx, &v1alpha1.AccountList{}, credential.GetNamespace(), bySecret, credential.GetName())
	})
	sharers := handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, account client.Object) []reconcile.Request {
		return o.requestsBy(ctx, &v1alpha1.AccountList{}, account.GetNamespace(), byExternalID, account.(*v1alpha1.Account).Spec.ExternalID)
	})
	return builder.ControllerManagedBy(mgr).
		For(&v1alpha1.Account{}).
		Watches(&v1alpha1.Account{}, affected).
		Watches(&v1alpha1.Account{}, sharers, builder.WithPredicates(specEdited)).
		Watches(&v1alpha1.ApiKey{}, affected, builder.WithPredicates(keyEdited)).
		WatchesRawSource(source.Kind[client.Object](o.credentials, &corev1.Secret{}, users)).
		Complete(accountReconciler{o})
}

func (r accountReconciler) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	account, err := find[v1alpha1.Account](ctx, r.client, request.Namespace, request.Name)
	if account == nil || account.DeletionTimestamp != nil {
		return reconcile.Result{}, err
	}
	return r.outcome(r.admit(ctx, account))
}

func (r accountReconciler) admit(ctx context.Context, account *v1alpha1.Account) (next time.Time, err error) {
	var sharing v1alpha1.AccountList
	owned, err := r.keysOf(ctx, account)
	err = errors.Join(err, r.listBy(ctx, &sharing, account.Namespace, byExternalID, account.Spec.ExternalID))
	admission := r.rules(ctx, account.Namespace, &err).Admit(account, owned)
	ready := accountState(account, pointers(sharing.Items), r.credentialsIn(ctx, account.Namespace, &err))
	if err != nil {
		return next, err
	}

	before := account.DeepCopy()
	status := &account.Status
	status.ObservedGeneration = account.Generation
	status.Keys = admission.Slots
	status.MaxKeys = int32(r.MaxKeysPerAccount)
	status.Slots = fmt.Sprintf("%d/%d", len(admission.Slots), r.MaxKeysPerAccount)
	status.Waiting = int32(admission.Waiting)
	if err := r.writeStatus(ctx, before, account, &status.Conditions, ready); err != nil {
		return next, err
	}
	return admission.Until, r.annotate(ctx, account, v1alpha1.AdmittedKeysAnnotation, keys.Mirror(admission.Slots))
}

func accountState(account *v1alpha1.Account, sharing []*v1alpha1.Account, credentials bundle.Lookup) state {
	switch reason := account.State(); reason {
	case v1alpha1.ReasonPaused:
		return bad(reason, "Callers get 403 until the account is resumed")
	case v1alpha1.ReasonPublicAPIDisabled:
		return bad(reason, "Callers get 403 until publicAPI is Enabled")
	}
	if why := keys.Shadowed(account, sharing); why != "" {
		return bad(keys.ReasonDuplicateExternalID, "%s", why)
	}
	var faults field.ErrorList
	for i, credential := range account.Spec.Credentials {
		if _, err := credentials.Read(credential.SecretKeyRef); err != nil {
			faults = append(faults, field.Invalid(field.NewPath("spec", "credentials").Index(i), credential.Name, err.Error()))
		}
	}
	if len(faults) > 0 {
		return bad(reasonSecretNotResolved, "%s", explain(faults))
	}
	return good(v1alpha1.ReasonActive, "Callers of the account are served")
}
