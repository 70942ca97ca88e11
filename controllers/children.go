package controllers

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"reflect"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/postern-mcp/postern/controllers/render"
)

const (
	fieldOwner = "postern"
	// appliedAnnotation is a digest of what was last applied. It shows that a
	// field is no longer wanted, which looking for the wanted ones cannot.
	appliedAnnotation = "postern.dev/applied"
)

// foreignError says that someone else's object has a child's name.
type foreignError struct{ kind, name string }

func (e *foreignError) Error() string {
	return fmt.Sprintf("%s %q exists and belongs to something else; delete or rename it", e.kind, e.name)
}

// readChild fills child, which names itself, and reports whether it exists. The
// cache holds only labelled objects and may lag, so a miss is checked live.
func (o *operator) readChild(ctx context.Context, child client.Object) (bool, error) {
	name := client.ObjectKeyFromObject(child)
	err := o.client.Get(ctx, name, child)
	if apierrors.IsNotFound(err) {
		err = o.live.Get(ctx, name, child)
	}
	return err == nil, client.IgnoreNotFound(err)
}

// belongsTo reports whether child is owner's, or is labelled as a child of that
// gateway and has no owner, as after a restore.
func belongsTo(child, owner metav1.Object, gateway string) bool {
	if controller := metav1.GetControllerOfNoCopy(child); controller != nil {
		return controller.UID == owner.GetUID()
	}
	return child.GetLabels()[render.ManagedByLabel] == render.ManagedBy && child.GetLabels()[render.GatewayLabel] == gateway
}

// ensure reads the object that desired names, and applies desired over it. It returns what it read.
func (o *operator) ensure(ctx context.Context, owner, desired client.Object) (client.Object, error) {
	current := reflect.New(reflect.TypeOf(desired).Elem()).Interface().(client.Object)
	current.SetNamespace(desired.GetNamespace())
	current.SetName(desired.GetName())
	if _, err := o.readChild(ctx, current); err != nil {
		return nil, err
	}
	return current, o.apply(ctx, owner, desired, current)
}

// apply writes desired unless current, which is empty if it does not exist,
// has all of it. Fields that others have added stay.
func (o *operator) apply(ctx context.Context, owner, desired, current client.Object) error {
	kind := desired.GetObjectKind().GroupVersionKind().Kind
	if current.GetUID() != "" && !belongsTo(current, owner, desired.GetLabels()[render.GatewayLabel]) {
		return &foreignError{kind, desired.GetName()}
	}
	if secret, isSecret := desired.(*corev1.Secret); isSecret {
		return o.writeSecret(ctx, secret, current.(*corev1.Secret))
	}
	wanted, err := stamped(desired)
	if err != nil {
		return err
	}
	has, err := runtime.DefaultUnstructuredConverter.ToUnstructured(current)
	if err != nil {
		return err
	}
	has["apiVersion"], has["kind"] = wanted.GetAPIVersion(), kind
	if contains(has, wanted.Object) && selectsAlike(has, wanted.Object) {
		return nil
	}
	if err := o.client.Apply(ctx, client.ApplyConfigurationFromUnstructured(wanted), client.ForceOwnership); err != nil {
		return fmt.Errorf("apply %s %q: %w", kind, desired.GetName(), err)
	}
	return nil
}

// writeSecret does not use apply, which cannot be told to only create. A Secret's
// next state is made from its last, so a write based on a stale read must fail.
func (o *operator) writeSecret(ctx context.Context, desired, current *corev1.Secret) error {
	next := current.DeepCopy()
	next.Data, next.Labels = desired.Data, labels.Merge(current.Labels, desired.Labels)
	if metav1.GetControllerOfNoCopy(current) == nil {
		next.OwnerReferences = append(next.OwnerReferences, desired.OwnerReferences...)
	}
	var err error
	if current.UID == "" {
		err = o.client.Create(ctx, desired)
	} else if !equality.Semantic.DeepEqual(current, next) {
		err = o.client.Update(ctx, next)
	}
	if err != nil {
		return fmt.Errorf("write Secret %q: %w", desired.Name, err)
	}
	return nil
}

func stamped(desired client.Object) (*unstructured.Unstructured, error) {
	wanted, err := render.Applied(desired)
	if err != nil {
		return nil, err
	}
	digest := sha256.New()
	if err := json.NewEncoder(digest).Encode(wanted.Object); err != nil {
		return nil, err
	}
	return wanted, unstructured.SetNestedField(wanted.Object, hex.EncodeToString(digest.Sum(nil)[:10]), "metadata", "annotations", appliedAnnotation)
}

// contains reports whether the JSON value has holds all of wants. Objects may
// have more members, such as Kubernetes' defaults; lists must be as long.
func contains(has, wants any) bool {
	switch wants := wants.(type) {
	case map[string]any:
		members, _ := has.(map[string]any)
		for name, want := range wants {
			if !contains(members[name], want) {
				return false
			}
		}
		return true
	case []any:
		items, _ := has.([]any)
		if len(items) != len(wants) {
			return false
		}
		for i, want := range wants {
			if !contains(items[i], want) {
				return false
			}
		}
		return true
	default:
		return has == wants
	}
}

// selectsAlike compares selectors whole, since a label that someone adds to one
// leaves it selecting no pod. Kubernetes treats them as atomic, so apply replaces them.
func selectsAlike(has, wants map[string]any) bool {
	hasSpec, _ := has["spec"].(map[string]any)
	wantsSpec, _ := wants["spec"].(map[string]any)
	return contains(wantsSpec["selector"], hasSpec["selector"]) && contains(wantsSpec["podSelector"], hasSpec["podSelector"])
}

// remove deletes the object of child's type and this name, if owner owns one.
func (o *operator) remove(ctx context.Context, owner, child client.Object, name string) error {
	err := o.client.Get(ctx, client.ObjectKey{Namespace: owner.GetNamespace(), Name: name}, child)
	if err == nil && metav1.IsControlledBy(child, owner) && child.GetDeletionTimestamp() == nil {
		err = o.client.Delete(ctx, child, client.Preconditions{UID: new(child.GetUID())})
	}
	return client.IgnoreNotFound(err)
}
