package controllers

import (
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
)

// changed passes creations, deletions, and the updates that change what aspect gives.
func changed[T client.Object, A comparable](aspect func(T) A) predicate.Predicate {
	return predicate.Funcs{UpdateFunc: func(update event.UpdateEvent) bool {
		return aspect(update.ObjectOld.(T)) != aspect(update.ObjectNew.(T))
	}}
}

// replaced passes an object that was deleted and made again while the watch was
// down. That arrives as an update, often from generation 1 to generation 1.
var replaced = changed(client.Object.GetUID)

// specEdited passes every event but those of status and metadata.
var specEdited = predicate.Or[client.Object](predicate.GenerationChangedPredicate{}, replaced)
