package source

import (
	"context"
	"fmt"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"
)

// feed keeps a mirror up with one resource. It is a reflector's store that
// stores nothing, so no informer holds a second, whole copy of each object.
type feed struct {
	mirror   *mirror
	resource schema.GroupVersionResource
	selector metav1.ListOptions
	example  any
	apply    func(object any, deleted bool)
	applyAll func(objects []any)

	listed, watching bool
}

// newFeed calls set with each object, and with nil for one of known that has gone.
func newFeed[T metav1.Object, V any](m *mirror, resource schema.GroupVersionResource, selector metav1.ListOptions,
	known map[string]V, set func(name string, object T)) *feed {
	var none T
	return &feed{
		mirror: m, resource: resource, selector: selector, example: none,
		apply: func(object any, deleted bool) {
			if typed := object.(T); deleted {
				set(typed.GetName(), none)
			} else {
				set(typed.GetName(), typed)
			}
		},
		applyAll: func(objects []any) {
			typed := make([]T, len(objects))
			for i, object := range objects {
				typed[i] = object.(T)
			}
			replace(typed, known, set)
		},
	}
}

// run lists and watches until ctx ends. It retries sooner than a reflector
// would, whose pauses grow to a minute, as a revocation may be waiting.
func (f *feed) run(ctx context.Context, api *apiServer) {
	ctx = logr.NewContext(ctx, logr.Discard())
	for complained := false; ctx.Err() == nil; {
		began := time.Now()
		attempt, fail := context.WithCancelCause(ctx)
		reflector := cache.NewReflectorWithOptions(&listWatch{f.listWatch(api, fail)}, f.example, f, cache.ReflectorOptions{Name: f.resource.Resource})
		fail(reflector.ListAndWatchWithContext(attempt))
		err := fmt.Errorf("watch %s: %w", f.resource.Resource, context.Cause(attempt))
		f.mirror.update(func() {
			complained, f.watching = complained && !f.watching, false
			switch {
			case ctx.Err() != nil:
			case f != f.mirror.replicas:
				f.mirror.lose(err)
			case !complained:
				complained = true
				f.mirror.logger.Warn("cannot count the ready replicas", "error", err)
			}
		})
		// A watch that has merely grown too old is replaced at once.
		sleep(ctx, wait.Jitter(retryInterval, 1)-time.Since(began))
	}
}

func (f *feed) listWatch(api *apiServer, fail func(error)) *cache.ListWatch {
	selected := func(options metav1.ListOptions) *metav1.ListOptions {
		options.FieldSelector, options.LabelSelector = f.selector.FieldSelector, f.selector.LabelSelector
		return &options
	}
	return &cache.ListWatch{
		ListWithContextFunc: func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
			// Never a lagging cache's answer, which could bring a revoked key back.
			options.ResourceVersion, options.ResourceVersionMatch = "", ""
			page, err := api.get(f.resource, selected(options)).Do(ctx).Get()
			if err != nil {
				return nil, err
			}
			// All pages are held until the last has come, and this is half their weight.
			return page, meta.EachListItem(page, func(item runtime.Object) error {
				item.(metav1.Object).SetManagedFields(nil)
				return nil
			})
		},
		WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
			options.Watch = true
			stream, err := api.get(f.resource, selected(options)).Watch(ctx)
			if err != nil {
				fail(err)
			}
			f.mirror.update(func() { f.watching = err == nil })
			return stream, err
		},
	}
}

// listWatch opts out of streaming lists, so that an open watch means that the list is complete.
type listWatch struct{ *cache.ListWatch }

func (*listWatch) IsWatchListSemanticsUnSupported() bool { return true }

func (f *feed) Add(object any) error { return f.Update(object) }

func (f *feed) Update(object any) error {
	f.mirror.update(func() { f.apply(object, false) })
	return nil
}

func (f *feed) Delete(object any) error {
	f.mirror.update(func() { f.apply(object, true) })
	return nil
}

func (f *feed) Replace(objects []any, _ string) error {
	f.mirror.update(func() {
		f.applyAll(objects)
		f.listed = true
	})
	return nil
}

func (*feed) Resync() error { return nil }
