package catalog

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Target is what a resource URI stands for: a tool, or a path at an upstream.
type Target struct {
	Tool *Tool

	Resource *Resource
	Path     Segments
	// Below is the part of Path under the resource: empty for the collection.
	Below Segments

	// Policy guards the target. It is for the caller to enforce.
	Policy *Policy
	Query  Query
}

// ErrNoResource means that the groups asked offer no such URI.
var ErrNoResource = errors.New("no such resource")

// Resolve finds what uri means in the given groups of a view. Where several
// resources fit equally, it prefers one that the roles open.
func (v *View) Resolve(groups []*GroupView, uri string, write bool, roles []string) (Target, error) {
	segments, query, err := parseURI(uri)
	if err != nil {
		return Target{}, fmt.Errorf("the URI %.200q is not allowed: %w", uri, err)
	}
	s := seeker{view: v, segments: segments, write: write, roles: roles}
	target, found := s.declared(groups)
	if !found && !write {
		target, found = s.byPrefix(groups)
	}
	if !found {
		return Target{}, fmt.Errorf("%w: %.200s", ErrNoResource, segments)
	}
	if target.Resource != nil {
		s.handToOwner(&target)
		if target.Policy = s.policy(target.Resource); write && target.Policy == nil {
			return Target{}, fmt.Errorf("the resource %s cannot be written", target.Resource.URI)
		}
		if tool := s.guardingTool(target); tool != nil {
			target.Policy = &tool.Policy
		}
	}
	for i := range query {
		for name, value := range v.catalog.Spec.Placeholders {
			query[i].Value = strings.ReplaceAll(query[i].Value, "{"+name+"}", value)
		}
	}
	target.Query = query
	return target, nil
}

// seeker looks for one URI on behalf of one caller.
type seeker struct {
	view     *View
	segments Segments
	write    bool
	roles    []string
}

func (s seeker) policy(r *Resource) *Policy {
	if s.write {
		return r.Write
	}
	return &r.Read
}

func (s seeker) pathOf(r *Resource) Segments {
	if s.write {
		return r.writePath
	}
	return r.path
}

func (s seeker) mayUse(r *Resource) bool {
	policy := s.policy(r)
	return policy != nil && policy.Gate.Admits(s.roles)
}

// closest picks the resource with the longest match, where -1 is no match.
func (s seeker) closest(best *Resource, candidates []*Resource, match func(*Resource) int) *Resource {
	for _, r := range candidates {
		if length := match(r); length >= 0 && (best == nil || length > match(best) || length == match(best) && !s.mayUse(best) && s.mayUse(r)) {
			best = r
		}
	}
	return best
}

func (s seeker) matchURI(r *Resource) int {
	if s.segments.startsWith(r.uri) {
		return len(r.uri)
	}
	return -1
}

func (s seeker) at(r *Resource) (Target, bool) {
	if r == nil {
		return Target{}, false
	}
	below := s.segments[len(r.uri):]
	return Target{Resource: r, Path: slices.Concat(s.pathOf(r), below), Below: below}, true
}

func (s seeker) declared(groups []*GroupView) (Target, bool) {
	var best *Resource
	for _, group := range groups {
		if len(group.Tools) > 0 {
			uri := s.segments.String()
			for _, tool := range group.Tools {
				if tool.Resource.URI == uri && tool.Resource.Write == s.write {
					return Target{Tool: tool, Policy: &tool.Policy}, true
				}
			}
		}
		best = s.closest(best, group.Resources, s.matchURI)
	}
	return s.at(best)
}

// byPrefix lets allowPrefixes reach another group's resource, or else the bare upstream.
func (s seeker) byPrefix(groups []*GroupView) (Target, bool) {
	var prefix *Resource
	for _, group := range groups {
		prefix = s.closest(prefix, group.prefixes, s.matchURI)
	}
	if prefix != nil && s.mayUse(prefix) {
		if target, found := s.declared(s.view.catalog.View("").Groups); found {
			return target, true
		}
	}
	return s.at(prefix)
}

// handToOwner gives a target to the resource that names its upstream path most
// closely, so that no other URI for the same data escapes its roles and fields.
func (s seeker) handToOwner(target *Target) {
	reached := target.Resource
	matchPath := func(r *Resource) int {
		longest := -1
		for _, path := range [...]Segments{r.path, r.writePath} {
			if r.Upstream == reached.Upstream && target.Path.mayReach(path) {
				longest = max(longest, len(path))
			}
		}
		return longest
	}
	var owner *Resource
	for _, group := range s.view.catalog.Groups {
		owner = s.closest(owner, group.Resources, matchPath)
	}
	if owner != nil && (reached.isPrefix() || matchPath(owner) > len(s.pathOf(reached))) {
		target.Resource, target.Below = owner, target.Path[matchPath(owner):]
	}
}

func (r *Resource) isPrefix() bool { return r.URI == "" }

// guardingTool finds a tool whose roles keep the caller from a path that no
// resource owns and that only allowPrefixes leads to.
func (s seeker) guardingTool(target Target) *Tool {
	if !target.Resource.isPrefix() {
		return nil
	}
	var closed *Tool
	for _, tool := range s.view.catalog.Tools {
		if r := tool.Request; r != nil && IsSafe(r.Method) && r.Upstream == target.Resource.Upstream && r.mayReach(target.Path) {
			if tool.Gate.Admits(s.roles) {
				return nil
			}
			closed = tool
		}
	}
	return closed
}

// mayReach reports whether some arguments could give the request that path.
func (r *Request) mayReach(path Segments) bool {
	declared, _, _ := parseURI(r.Template)
	return slices.EqualFunc(path, declared, func(segment, declared string) bool {
		return strings.Contains(declared, "{") || resembles(segment, declared)
	})
}
