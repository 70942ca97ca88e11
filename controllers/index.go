package controllers

import (
	"context"
	"errors"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/postern-mcp/postern/api/v1alpha1"
	"github.com/postern-mcp/postern/controllers/render"
	"github.com/postern-mcp/postern/internal/bundle"
	"github.com/postern-mcp/postern/internal/keys"
)

// Indexes of the cache, so that no event costs a walk over every key.
const (
	byGateway    = "gateway"
	byAccount    = "account"
	byHash       = "hash"
	bySecret     = "secret"
	byKey        = "key"
	byExternalID = "externalID"
)

func addIndexes(ctx context.Context, indexer client.FieldIndexer) error {
	return errors.Join(
		index(ctx, indexer, byGateway, func(set *v1alpha1.MCPToolSet) []string { return []string{set.Spec.GatewayRef.Name} }),
		index(ctx, indexer, byGateway, func(key *v1alpha1.ApiKey) []string { return []string{key.Spec.GatewayRef.Name} }),
		index(ctx, indexer, byGateway, func(pod *corev1.Pod) []string { return []string{pod.Labels[render.GatewayLabel]} }),
		index(ctx, indexer, byAccount, func(key *v1alpha1.ApiKey) []string { return []string{key.Spec.AccountRef.Name} }),
		index(ctx, indexer, byKey, func(request *v1alpha1.ApiKeyRequest) []string { return []string{requestedKeyName(request)} }),
		index(ctx, indexer, byHash, func(key *v1alpha1.ApiKey) (hashes []string) {
			for _, hash := range keys.Hashes(key) {
				hashes = append(hashes, string(hash))
			}
			return hashes
		}),
		index(ctx, indexer, byExternalID, func(account *v1alpha1.Account) []string {
			if account.Spec.ExternalID == "" {
				return nil
			}
			return []string{account.Spec.ExternalID}
		}),
		index(ctx, indexer, bySecret, func(account *v1alpha1.Account) (names []string) {
			for _, credential := range account.Spec.Credentials {
				names = append(names, credential.SecretKeyRef.Name)
			}
			return names
		}),
	)
}

// object is a pointer to the Kubernetes type T.
type object[T any] interface {
	*T
	client.Object
}

func index[T any, P object[T]](ctx context.Context, indexer client.FieldIndexer, name string, values func(P) []string) error {
	return indexer.IndexField(ctx, P(new(T)), name, func(indexed client.Object) []string { return values(indexed.(P)) })
}

// find returns nil for an object that does not exist.
func find[T any, P object[T]](ctx context.Context, reader client.Reader, namespace, name string, options ...client.GetOption) (P, error) {
	found := P(new(T))
	if err := reader.Get(ctx, client.ObjectKey{Namespace: namespace, Name: name}, found, options...); err != nil {
		return nil, client.IgnoreNotFound(err)
	}
	return found, nil
}

// listBy fills list with objects that share their memory with the cache, and so must not be changed.
func (o *operator) listBy(ctx context.Context, list client.ObjectList, namespace, index, value string) error {
	return o.client.List(ctx, list, client.InNamespace(namespace), client.MatchingFields{index: value}, client.UnsafeDisableDeepCopy)
}

// requestsBy is listBy for event handlers, which can only log an error.
func (o *operator) requestsBy(ctx context.Context, list client.ObjectList, namespace, index, value string) []reconcile.Request {
	var requests []reconcile.Request
	err := errors.Join(o.listBy(ctx, list, namespace, index, value), meta.EachListItem(list, func(item runtime.Object) error {
		requests = append(requests, requestFor(namespace, item.(client.Object).GetName()))
		return nil
	}))
	logDropped(ctx, err)
	return requests
}

func logDropped(ctx context.Context, err error) {
	if err != nil && ctx.Err() == nil {
		log.FromContext(ctx).Error(err, "an event was not followed up")
	}
}

func requestFor(namespace, name string) reconcile.Request {
	return reconcile.Request{NamespacedName: client.ObjectKey{Namespace: namespace, Name: name}}
}

// credentialsIn looks up labelled Secrets. Pure code calls the lookup, so a
// failure to read is kept in *failure, for the caller to check before it acts.
func (o *operator) credentialsIn(ctx context.Context, namespace string, failure *error) bundle.Lookup {
	return func(name string) *corev1.Secret {
		var found corev1.Secret
		err := o.credentials.Get(ctx, client.ObjectKey{Namespace: namespace, Name: name}, &found, client.UnsafeDisableDeepCopy)
		if err == nil {
			return &found
		}
		if !apierrors.IsNotFound(err) {
			*failure = err
		}
		return nil
	}
}

func pointers[T any](items []T) []*T {
	all := make([]*T, len(items))
	for i := range items {
		all[i] = &items[i]
	}
	return all
}
