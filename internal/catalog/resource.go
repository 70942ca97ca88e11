package catalog

import (
	"cmp"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/postern-mcp/postern/api/v1alpha1"
	"github.com/postern-mcp/postern/internal/rawjson"
)

// Group is a compiled resource group.
type Group struct {
	Name      string
	Default   bool
	Gate      Gate
	Resources []*Resource
	// prefixes stand for allowPrefixes, as resources that are not listed.
	prefixes []*Resource
}

// Resource is an upstream collection and every item below it.
type Resource struct {
	URI, Name, Description string
	Read                   Policy
	// Write is nil unless the resource may be written.
	Write    *Policy
	Upstream *Upstream
	Defaults []Parameter
	Links    *v1alpha1.ExpandLinks
	Shape    Shape

	uri, path, writePath Segments
}

func (c *compiler) compileGroups(groupsPath *field.Path) {
	for i := range c.Spec.ResourceGroups {
		spec, path := &c.Spec.ResourceGroups[i], groupsPath.Index(i)
		c.subject = fmt.Sprintf("group %q: ", spec.Name)
		group := &Group{Name: spec.Name, Default: spec.Default, Gate: Gate{}.and(spec.Roles)}
		c.checkRoles(spec.Roles, path.Child("roles"))
		if spec.Default {
			c.claim(path.Child("default"), "the default", fmt.Sprintf("group %q", spec.Name))
		}
		if spec.Name == "templates" {
			c.fail(path.Child("name"), "resources/templates/list is a method of MCP itself; pick another name")
		}
		for j := range spec.Resources {
			group.Resources = append(group.Resources, c.compileResource(&spec.Resources[j], spec, path.Child("resources").Index(j)))
		}
		for j, prefix := range spec.AllowPrefixes {
			segments := c.segments(prefix, path.Child("allowPrefixes").Index(j))
			group.prefixes = append(group.prefixes, &Resource{
				Read: Policy{Name: segments.String(), Gate: group.Gate}, Upstream: c.restUpstream(spec.Upstream, path), uri: segments, path: segments,
			})
		}
		c.Groups = append(c.Groups, group)
	}
	c.subject = ""
}

func (c *compiler) compileResource(spec *v1alpha1.Resource, group *v1alpha1.ResourceGroup, path *field.Path) *Resource {
	r := &Resource{
		Name:        cmp.Or(spec.Name, spec.URI),
		Description: spec.Description,
		Upstream:    c.restUpstream(cmp.Or(spec.Upstream, group.Upstream), path),
		Shape:       c.compileShape(spec.Response, path.Child("response")),
		uri:         c.segments(spec.URI, path.Child("uri")),
	}
	c.checkRoles(spec.Roles, path.Child("roles"))
	c.checkRoles(spec.WriteRoles, path.Child("writeRoles"))
	r.URI, r.path = r.uri.String(), r.uri
	if spec.Path != "" {
		r.path = c.segments(spec.Path, path.Child("path"))
	}
	r.writePath = r.path
	if spec.WritePath != "" {
		r.writePath = c.segments(spec.WritePath, path.Child("writePath"))
	}
	r.Read = Policy{Name: r.URI, Gate: Gate{}.and(group.Roles).and(spec.Roles), Audit: spec.Audit}
	c.claim(path.Child("uri"), resourceClaim(group.Name, r.URI, false), "another resource")
	if spec.AllowWrite {
		r.Write = &Policy{Name: r.URI, Gate: r.Read.Gate.and(spec.WriteRoles), Write: true, Audit: spec.Audit}
		c.claim(path.Child("uri"), resourceClaim(group.Name, r.URI, true), "another resource")
	} else if spec.WritePath != "" || len(spec.WriteRoles) > 0 {
		c.fail(path.Child("allowWrite"), "writePath and writeRoles mean nothing without allowWrite")
	}
	if spec.Audit != nil && slices.ContainsFunc(spec.Audit.Arguments, func(name string) bool { return name != "uri" }) {
		c.fail(path.Child("audit", "arguments"), "a resource's one argument is uri")
	}
	for i, preset := range spec.Defaults {
		parameter := NewParameter(preset.Name, v1alpha1.InQuery, "", nil)
		parameter.Source = Source{Program: c.program(preset.JQ, path.Child("defaults").Index(i)), Argument: noArgument}
		if preset.Value != nil {
			parameter.Value = rawjson.Trim(preset.Value.Raw)
		}
		if (preset.Value == nil) == (preset.JQ == "") {
			c.fail(path.Child("defaults").Index(i), "set exactly one of value and jq")
		}
		r.Defaults = append(r.Defaults, parameter)
	}
	if spec.ExpandLinks != nil {
		r.Links = new(*spec.ExpandLinks)
		r.Links.Key, r.Links.Max = cmp.Or(r.Links.Key, "@id"), cmp.Or(r.Links.Max, 10)
	}
	return r
}

func (c *compiler) segments(uri string, path *field.Path) Segments {
	segments, query, err := parseURI(uri)
	if err != nil {
		c.fail(path, "%v", err)
	} else if len(query) > 0 || pathVariable.MatchString(uri) {
		c.fail(path, "write a plain path, with no query or {name}")
	}
	return segments
}

func resourceClaim(group, uri string, write bool) string {
	if write {
		return fmt.Sprintf("writing %s in group %q", uri, group)
	}
	return fmt.Sprintf("reading %s in group %q", uri, group)
}

func (c *compiler) compileToolResource(tool *Tool, resource v1alpha1.ToolResource, path *field.Path) {
	resource.URI = c.segments(resource.URI, path.Child("uri")).String()
	tool.Resource = &resource
	if group := c.group(resource.Group, path.Child("group")); group != nil {
		// The group's roles hold on the tool's other faces too.
		tool.Gate = slices.Concat(group.Gate, tool.Gate)
	}
	if tool.Write && !resource.Write {
		c.fail(path.Child("write"), "the tool writes, so its resource needs write: true")
	}
}

func (c *compiler) group(name string, path *field.Path) *Group {
	names := namesOf(c.Groups, func(g *Group) string { return g.Name })
	if i := slices.Index(names, name); i >= 0 {
		return c.Groups[i]
	}
	c.fail(path, "no resource group is named %q; %s", name, choices(names))
	return nil
}
