package controllers

import (
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// annotate sets one annotation, unless it is set or the object has changed since it was read.
// It empties one rather than remove it: the cache leaves out kubectl's, so a patch that
// removed the last one in sight would remove that too.
func (o *operator) annotate(ctx context.Context, annotated client.Object, name, value string) error {
	if annotated.GetAnnotations()[name] == value {
		return nil
	}
	before := annotated.DeepCopyObject().(client.Object)
	annotated.SetAnnotations(labels.Merge(annotated.GetAnnotations(), labels.Set{name: value}))
	if err := o.client.Patch(ctx, annotated, client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{})); err != nil {
		return fmt.Errorf("set the annotation %s: %w", name, err)
	}
	return nil
}
