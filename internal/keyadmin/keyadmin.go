// Package keyadmin does the day-to-day work on a cluster's keys and accounts,
// for the commands and the management API alike. Only the operator gives out
// slots, so whatever needs one waits for its verdict.
package keyadmin

import (
	"context"
	"errors"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/postern-mcp/postern/api/v1alpha1"
	"github.com/postern-mcp/postern/internal/keys"
	"github.com/postern-mcp/postern/internal/secret"
)

// Patience is how long the operator has for a verdict, unless the context has a deadline.
const Patience = 30 * time.Second

var (
	// ErrKeyLimit says that the account has all of its keys.
	ErrKeyLimit = errors.New(keys.ReasonKeyLimitReached)
	// errNoVerdict says that the operator did not answer in time.
	errNoVerdict = errors.New("the operator has not admitted the key in time; check that it is running")
)

// Create mints a key and creates key, which may have a GenerateName, with its
// hash. It returns once the key works. If the key is refused, or there is no
// verdict, it deletes the ApiKey again.
func Create(ctx context.Context, c client.Client, key *v1alpha1.ApiKey, prefix string) (secret.Value, error) {
	minted := keys.Mint(prefix)
	key.Spec.KeyHash = keys.Hash(minted.Reveal())
	if err := seeThrough(ctx, func(ctx context.Context) error { return c.Create(ctx, key) }); err != nil {
		return secret.Value{}, err
	}
	err := awaitVerdict(ctx, c, key)
	if err == nil {
		return minted, nil
	}
	remove := func(ctx context.Context) error { return c.Delete(ctx, key, client.Preconditions{UID: &key.UID}) }
	if failed := client.IgnoreNotFound(seeThrough(ctx, remove)); failed != nil {
		err = fmt.Errorf("%w; ApiKey %q is left behind, so delete it: %w", err, key.Name, failed)
	}
	return secret.Value{}, err
}

// seeThrough makes a write even if ctx ends meanwhile. One that was cut short
// could leave a hash in a slot whose key nobody has.
func seeThrough(ctx context.Context, write func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), Patience)
	defer cancel()
	return write(ctx)
}

// Rotate gives an ApiKey a new key in the same slot and quota. The old one
// works for overlap more; one from an earlier, finished rotation stops at once. A key that
// is returned beside an error has been stored, but does not work yet.
func Rotate(ctx context.Context, c client.Client, name types.NamespacedName, prefix string, overlap time.Duration) (*v1alpha1.ApiKey, secret.Value, error) {
	minted := keys.Mint(prefix)
	var key *v1alpha1.ApiKey
	err := retry.RetryOnConflict(retry.DefaultBackoff, func() error {
		key = &v1alpha1.ApiKey{}
		if err := c.Get(ctx, name, key); err != nil {
			return err
		}
		now := time.Now()
		if keys.Ended(key, now) {
			return fmt.Errorf("ApiKey %q is revoked or expired; create a new one", key.Name)
		}
		account := &v1alpha1.Account{}
		if err := c.Get(ctx, client.ObjectKey{Namespace: key.Namespace, Name: key.Spec.AccountRef.Name}, account); client.IgnoreNotFound(err) != nil {
			return err
		}
		change := client.MergeFromWithOptions(key.DeepCopy(), client.MergeFromWithOptimisticLock{})
		key.Spec.Previous = keys.Overlapping(account, key, now, overlap)
		key.Spec.KeyHash = keys.Hash(minted.Reveal())
		return seeThrough(ctx, func(ctx context.Context) error { return c.Patch(ctx, key, change) })
	})
	if err != nil {
		return nil, secret.Value{}, err
	}
	return key, minted, awaitVerdict(ctx, c, key)
}

// awaitVerdict returns nil, with key brought up to date, once its present generation works.
func awaitVerdict(ctx context.Context, c client.Client, key *v1alpha1.ApiKey) error {
	if _, bounded := ctx.Deadline(); !bounded {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, Patience)
		defer cancel()
	}
	var ready *metav1.Condition
	decided := Poll(ctx, func() bool {
		current := &v1alpha1.ApiKey{}
		// A client's cache may not have the key yet, and other errors may pass.
		if c.Get(ctx, client.ObjectKeyFromObject(key), current) != nil || current.UID != key.UID || current.Status.ObservedGeneration < key.Generation {
			return false
		}
		key.Status = current.Status
		ready = meta.FindStatusCondition(current.Status.Conditions, v1alpha1.ConditionReady)
		return ready != nil && ready.Reason != keys.ReasonPending
	})
	switch {
	case !decided:
		return errNoVerdict
	case ready.Status == metav1.ConditionTrue:
		return nil
	case ready.Reason == keys.ReasonKeyLimitReached:
		return fmt.Errorf("%w: %s", ErrKeyLimit, ready.Message)
	}
	return fmt.Errorf("%s: %s", ready.Reason, ready.Message)
}

// Poll asks until done says yes or ctx ends, and reports which. The operator
// usually answers within milliseconds, so the pauses start short.
func Poll(ctx context.Context, done func() bool) bool {
	for pause := 10 * time.Millisecond; !done(); pause = min(2*pause, 500*time.Millisecond) {
		select {
		case <-ctx.Done():
			return false
		case <-time.After(pause):
		}
	}
	return true
}

// Revoke ends a key for good, and frees its slot.
func Revoke(ctx context.Context, c client.Client, key *v1alpha1.ApiKey) error {
	return c.Patch(ctx, key, client.RawPatch(types.MergePatchType, []byte(`{"spec":{"revoked":true}}`)))
}

// SetPaused pauses or resumes an account.
func SetPaused(ctx context.Context, c client.Client, account *v1alpha1.Account, paused bool) error {
	patch := `{"spec":{"paused":null}}`
	if paused {
		patch = `{"spec":{"paused":true}}`
	}
	return c.Patch(ctx, account, client.RawPatch(types.MergePatchType, []byte(patch)))
}

// Decide approves or denies a request.
func Decide(ctx context.Context, c client.Client, name types.NamespacedName, approve bool) error {
	verdict := metav1.Condition{Type: v1alpha1.ConditionApproved, Status: metav1.ConditionFalse, Reason: v1alpha1.ReasonDenied}
	if approve {
		verdict.Status, verdict.Reason = metav1.ConditionTrue, v1alpha1.ConditionApproved
	}
	return retry.RetryOnConflict(retry.DefaultBackoff, func() error {
		request := &v1alpha1.ApiKeyRequest{}
		if err := c.Get(ctx, name, request); err != nil {
			return err
		}
		if request.Spec.KeyHash != "" && !approve {
			return fmt.Errorf("the key of ApiKeyRequest %q has been collected; revoke its ApiKey instead", request.Name)
		}
		change := client.MergeFromWithOptions(request.DeepCopy(), client.MergeFromWithOptimisticLock{})
		verdict.ObservedGeneration = request.Generation
		meta.SetStatusCondition(&request.Status.Conditions, verdict)
		return c.Status().Patch(ctx, request, change)
	})
}
