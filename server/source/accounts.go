package source

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/postern-mcp/postern/api/v1alpha1"
)

// accounts groups keys by account, and tracks which accounts have changed. It
// keeps of each object only what a server reads, which saves memory and lets
// it ignore the operator's many writes to conditions.
type accounts struct {
	named   map[string]*v1alpha1.Account
	keys    map[string]*v1alpha1.ApiKey
	keysOf  map[string]map[string]*v1alpha1.ApiKey
	changed map[string]bool
}

func newAccounts() *accounts {
	return &accounts{
		named:   map[string]*v1alpha1.Account{},
		keys:    map[string]*v1alpha1.ApiKey{},
		keysOf:  map[string]map[string]*v1alpha1.ApiKey{},
		changed: map[string]bool{},
	}
}

// setAccount stores an account, or with nil forgets it.
func (a *accounts) setAccount(name string, account *v1alpha1.Account) {
	if account != nil {
		account = &v1alpha1.Account{
			ObjectMeta: essentials(account), Spec: account.Spec,
			Status: v1alpha1.AccountStatus{Keys: account.Status.Keys},
		}
	}
	if reflect.DeepEqual(account, a.named[name]) {
		return
	}
	a.changed[name] = true
	if a.named[name] = account; account == nil {
		delete(a.named, name)
	}
}

// setKey stores a key, or with nil forgets it.
func (a *accounts) setKey(name string, key *v1alpha1.ApiKey) {
	if key != nil {
		generated := key.Annotations[v1alpha1.GeneratedKeyHashAnnotation]
		key = &v1alpha1.ApiKey{
			ObjectMeta: essentials(key), Spec: key.Spec,
			Status: v1alpha1.ApiKeyStatus{GeneratedKeyHash: key.Status.GeneratedKeyHash},
		}
		if generated != "" && key.Status.GeneratedKeyHash == "" {
			key.Annotations = map[string]string{v1alpha1.GeneratedKeyHashAnnotation: generated}
		}
	}
	old := a.keys[name]
	if reflect.DeepEqual(key, old) {
		return
	}
	if old != nil {
		owner := old.Spec.AccountRef.Name
		a.changed[owner] = true
		delete(a.keys, name)
		if delete(a.keysOf[owner], name); len(a.keysOf[owner]) == 0 {
			delete(a.keysOf, owner)
		}
	}
	if key != nil {
		owner := key.Spec.AccountRef.Name
		if a.keysOf[owner] == nil {
			a.keysOf[owner] = map[string]*v1alpha1.ApiKey{}
		}
		a.changed[owner], a.keys[name], a.keysOf[owner][name] = true, key, key
	}
}

func essentials(object metav1.Object) metav1.ObjectMeta {
	return metav1.ObjectMeta{
		Name: object.GetName(), Namespace: object.GetNamespace(), UID: object.GetUID(),
		CreationTimestamp: object.GetCreationTimestamp(), DeletionTimestamp: object.GetDeletionTimestamp(),
	}
}

// flush delivers the accounts that have changed.
func (a *accounts) flush(sink Sink) {
	for name := range a.changed {
		keys := slices.SortedFunc(maps.Values(a.keysOf[name]), func(x, y *v1alpha1.ApiKey) int { return strings.Compare(x.Name, y.Name) })
		sink.SetAccount(name, a.named[name], keys)
	}
	// A new map, since a cleared one would be as slow to walk as at its largest.
	a.changed = map[string]bool{}
}

// replace calls set for each of objects, and with nil for each known name that is not among them.
func replace[T metav1.Object, V any](objects []T, known map[string]V, set func(name string, object T)) {
	present := make(map[string]bool, len(objects))
	for _, object := range objects {
		present[object.GetName()] = true
		set(object.GetName(), object)
	}
	var gone T
	for name := range known {
		if !present[name] {
			set(name, gone)
		}
	}
}
