package controllers

import (
	"context"

	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	"github.com/postern-mcp/postern/api/v1alpha1"
	"github.com/postern-mcp/postern/internal/keys"
)

// keyEdited passes the events of an ApiKey that can change who is admitted: not those of its status.
var keyEdited = predicate.Or[client.Object](specEdited, predicate.AnnotationChangedPredicate{})

// rules answers package keys from the cache. A failure to read is kept in
// *failure, for the caller to check before it acts.
func (o *operator) rules(ctx context.Context, namespace string, failure *error) keys.Rules {
	claims := func(hash v1alpha1.KeyHash) []keys.Claim {
		var named v1alpha1.ApiKeyList
		if err := o.listBy(ctx, &named, namespace, byHash, string(hash)); err != nil {
			*failure = err
		}
		var claims []keys.Claim
		for _, key := range pointers(named.Items) {
			account, err := find[v1alpha1.Account](ctx, o.client, namespace, key.Spec.AccountRef.Name, client.UnsafeDisableDeepCopy)
			if err != nil {
				*failure = err
			}
			claims = append(claims, keys.Claim{Key: key, Account: account})
		}
		return claims
	}
	return keys.Rules{Limit: o.MaxKeysPerAccount, Now: o.Now(), Claims: claims}
}

func (o *operator) keysOf(ctx context.Context, account client.Object) ([]*v1alpha1.ApiKey, error) {
	var owned v1alpha1.ApiKeyList
	err := o.listBy(ctx, &owned, account.GetNamespace(), byAccount, account.GetName())
	return pointers(owned.Items), err
}

// affectedBy lists the keys whose verdict a change of an ApiKey or an Account
// can change: its own, and all that share a hash with one of them.
func (o *operator) affectedBy(ctx context.Context, changed client.Object) []*v1alpha1.ApiKey {
	var own []*v1alpha1.ApiKey
	if key, isKey := changed.(*v1alpha1.ApiKey); isKey {
		own = append(own, key)
	} else {
		var err error
		own, err = o.keysOf(ctx, changed)
		logDropped(ctx, err)
	}
	affected := own
	for _, key := range own {
		for _, hash := range keys.Hashes(key) {
			var sharing v1alpha1.ApiKeyList
			logDropped(ctx, o.listBy(ctx, &sharing, key.Namespace, byHash, string(hash)))
			affected = append(affected, pointers(sharing.Items)...)
		}
	}
	return affected
}
