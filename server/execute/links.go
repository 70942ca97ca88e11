package execute

import (
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/postern-mcp/postern/api/v1alpha1"
	"github.com/postern-mcp/postern/internal/catalog"
	"github.com/postern-mcp/postern/internal/rawjson"
)

// expandLinks fills in the objects that hold a link but none of the wanted members.
func (r *run) expandLinks(ctx context.Context, result *Result, origin catalog.Target) {
	spec, body := origin.Resource.Links, rawjson.Value(result.Body)
	if rawjson.Check(body) != nil {
		return
	}
	type linked struct {
		target catalog.Target
		item   rawjson.Value
	}
	links := map[string]*linked{}
	var reads sync.WaitGroup
	followed := 0
	appendExpanded(nil, body, spec, func(link string) rawjson.Value {
		if _, known := links[link]; known || followed == int(spec.Max) {
			return nil
		}
		target, ok := r.linkTarget(link, origin)
		found := &linked{target: target}
		if links[link] = found; ok {
			followed++
			reads.Go(func() { found.item = r.readLinked(ctx, found.target) })
		}
		return nil
	})
	reads.Wait()
	result.Body = appendExpanded(nil, body, spec, func(link string) rawjson.Value {
		if found := links[link]; found != nil {
			return found.item
		}
		return nil
	})
}

// linkTarget reports false for a link that the caller may not read, or that leads back to what is being read.
func (r *run) linkTarget(link string, origin catalog.Target) (catalog.Target, bool) {
	if prefix := origin.Resource.Links.Prefix; !strings.HasPrefix(link, prefix+"/") {
		link = prefix + link
	}
	view, roles := r.call.View, r.call.Caller.Roles
	target, err := view.Resolve(view.Groups, link, false, roles)
	return target, err == nil && target.Resource != nil && target.Policy.Gate.Admits(roles) && !slices.Equal(target.Path, origin.Path)
}

func (r *run) readLinked(ctx context.Context, target catalog.Target) rawjson.Value {
	result, err := r.perform(ctx, r.call, target.Policy, uriArgument(target.Path.String()), func(ctx context.Context) (Result, *Error) {
		return r.resource(ctx, target, nil, false)
	})
	defer result.Release()
	if err != nil || result.Form != JSON {
		return nil
	}
	return slices.Clone(result.Body)
}

// appendExpanded copies a value. Each bare link gains the wanted members of what lookUp gives for it.
func appendExpanded(dst []byte, value rawjson.Value, spec *v1alpha1.ExpandLinks, lookUp func(link string) rawjson.Value) []byte {
	switch value.Kind() {
	case rawjson.Array:
		dst = append(dst, '[')
		for item := range value.Items() {
			dst = appendExpanded(rawjson.AppendComma(dst), item, spec, lookUp)
		}
		return append(dst, ']')
	case rawjson.Object:
		dst = append(dst, '{')
		var link rawjson.Value
		bare := true
		for name, member := range value.Members() {
			if string(name) == spec.Key {
				link = member
			}
			bare = bare && !slices.Contains(spec.Fields, string(name))
			dst = appendExpanded(rawjson.AppendName(dst, string(name)), member, spec, lookUp)
		}
		if bare && link.Is(rawjson.String) {
			item := lookUp(string(link.Text()))
			for _, name := range spec.Fields {
				dst = rawjson.AppendMember(dst, name, item.Get(name))
			}
		}
		return append(dst, '}')
	}
	return append(dst, value...)
}
