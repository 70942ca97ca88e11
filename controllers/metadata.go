package controllers

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// editMetadata writes what edit does to the annotations and finalizers of
// edited, unless that is nothing or the object has changed since it was read.
func (o *operator) editMetadata(ctx context.Context, edited client.Object, edit func()) error {
	before := edited.DeepCopyObject().(client.Object)
	edit()
	if maps.Equal(before.GetAnnotations(), edited.GetAnnotations()) && slices.Equal(before.GetFinalizers(), edited.GetFinalizers()) {
		return nil
	}
	if err := o.client.Patch(ctx, edited, client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{})); err != nil {
		return fmt.Errorf("write metadata: %w", err)
	}
	return nil
}

func (o *operator) annotate(ctx context.Context, annotated client.Object, name, value string) error {
	return o.editMetadata(ctx, annotated, func() { setAnnotation(annotated, name, value) })
}

// setAnnotation empties an annotation rather than removing it. The cache leaves out
// kubectl's, so a patch that removed the last one in sight would remove that too.
func setAnnotation(annotated client.Object, name, value string) {
	if annotated.GetAnnotations()[name] != value {
		annotated.SetAnnotations(labels.Merge(annotated.GetAnnotations(), labels.Set{name: value}))
	}
}
