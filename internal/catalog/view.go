package catalog

import (
	"cmp"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/postern-mcp/postern/api/v1alpha1"
	"github.com/postern-mcp/postern/internal/rawjson"
)

// Agent is a compiled agent.
type Agent struct {
	*v1alpha1.Agent
	Gate Gate
	omit *rawjson.Filter
}

// View is what one endpoint offers: the whole catalogue, or an agent's part of it.
// Roles narrow it further for each caller.
type View struct {
	// Agent is nil for the main endpoint.
	Agent        *Agent
	Instructions string
	// Omit, if set, is applied to everything that the endpoint returns.
	Omit *rawjson.Filter
	// Tools can be called. Listed are those in tools/list, which differ under tool search.
	Tools, Listed []*Tool
	// ListSize is about how many bytes the entries of Listed take.
	ListSize int
	Groups   []*GroupView
	// Bare are the groups behind the methods that name none.
	Bare []*GroupView
	// Prompts are the agents offered as prompts.
	Prompts []*Agent
	Offers  []*Offer

	catalog *Catalog
	byName  map[string]*Tool
}

// GroupView is the part of a group that a view offers.
type GroupView struct {
	Name      string
	Gate      Gate
	Resources []*Resource
	// Tools are offered as resources.
	Tools    []*Tool
	prefixes []*Resource
}

// View returns the view of an agent, or for "" the main one. It is nil for an unknown agent.
func (c *Catalog) View(agent string) *View { return c.views()[agent] }

// Tool returns the tool of that name, or nil.
func (v *View) Tool(name []byte) *Tool { return v.byName[string(name)] }

// Group returns the group of that name alone, or nothing.
func (v *View) Group(name string) []*GroupView {
	for i, group := range v.Groups {
		if group.Name == name {
			return v.Groups[i : i+1]
		}
	}
	return nil
}

func (c *compiler) compileAgents(agentsPath *field.Path) {
	for i := range c.Spec.Agents {
		spec, agentPath := &c.Spec.Agents[i], agentsPath.Index(i)
		c.subject = fmt.Sprintf("agent %q: ", spec.Name)
		for j, name := range spec.ResourceGroups {
			c.group(name, agentPath.Child("resourceGroups").Index(j))
		}
		c.checkRoles(spec.Roles, agentPath.Child("roles"))
		c.claims[promptClaim(spec.Name)] = "an agent"
		c.Agents = append(c.Agents, &Agent{Agent: spec, Gate: Gate{}.and(spec.Roles), omit: c.filter(nil, spec.Omit, agentPath)})
	}
	c.subject = ""
}

// agentWarnings are not errors, since a tool set or an upstream may yet bring the tool.
func (c *Catalog) agentWarnings() []string {
	if slices.ContainsFunc(c.Upstreams, c.awaitsDiscovery) {
		return nil
	}
	var warnings []string
	for _, agent := range c.Agents {
		for _, pattern := range agent.Tools {
			if !slices.ContainsFunc(c.View("").Tools, func(t *Tool) bool { return matches(pattern, t.Name) }) {
				warnings = append(warnings, fmt.Sprintf("spec.agents: agent %q lists %q, which matches no tool", agent.Name, pattern))
			}
		}
	}
	return warnings
}

func (c *Catalog) awaitsDiscovery(u *Upstream) bool {
	return (u.Spec.MCP != nil || u.Spec.OpenAPI != nil) && !slices.ContainsFunc(c.Tools, func(t *Tool) bool { return t.Calls(u) })
}

func (c *Catalog) buildViews() map[string]*View {
	everything := func(string) bool { return true }
	main := &View{Instructions: c.Spec.Server.Instructions, Prompts: c.Agents, Offers: c.Offers}
	views := map[string]*View{"": c.fill(main, everything, everything)}
	for i, agent := range c.Agents {
		views[agent.Name] = c.fill(
			&View{Agent: agent, Instructions: agent.Instructions, Omit: agent.omit, Prompts: c.Agents[i : i+1]},
			func(tool string) bool {
				return slices.ContainsFunc(agent.Tools, func(pattern string) bool { return matches(pattern, tool) })
			},
			func(group string) bool { return slices.Contains(agent.ResourceGroups, group) },
		)
	}
	return views
}

func (c *Catalog) fill(v *View, hasTool, hasGroup func(name string) bool) *View {
	v.catalog, v.byName = c, map[string]*Tool{}
	toolsByGroup := map[string][]*Tool{}
	for _, tool := range c.Tools {
		if hasTool(tool.Name) || tool.Resource != nil && hasGroup(tool.Resource.Group) {
			v.Tools = append(v.Tools, tool)
			if tool.Resource != nil {
				toolsByGroup[tool.Resource.Group] = append(toolsByGroup[tool.Resource.Group], tool)
			}
		}
	}
	var defaultGroup string
	for _, group := range c.Groups {
		view := &GroupView{Name: group.Name, Gate: group.Gate, Tools: toolsByGroup[group.Name]}
		if hasGroup(group.Name) {
			view.Resources, view.prefixes = group.Resources, group.prefixes
		} else if len(view.Tools) == 0 {
			continue
		}
		if v.Groups = append(v.Groups, view); group.Default {
			defaultGroup = group.Name
		}
	}
	if v.Bare = v.Group(defaultGroup); v.Bare == nil {
		v.Bare = v.Groups
	}
	v.Tools = append(v.Tools, v.resourceTools()...)
	if v.Listed = v.Tools; c.Spec.Server.ToolSearch {
		v.Listed = searchTools()
	}
	for _, tool := range slices.Concat(v.Tools, v.Listed) {
		v.byName[tool.Name] = tool
	}
	for _, tool := range v.Listed {
		v.ListSize += len(tool.listing.members) + len("},")
	}
	return v
}

// Entry is one line of a resource list.
type Entry struct {
	Group, URI, Name, Description string
	Readable, Writable            bool
	// Tool is nil for a collection, which has items below it.
	Tool *Tool
}

// Entries lists the resources of some groups that a caller with these roles may use.
func Entries(groups []*GroupView, roles []string) []Entry {
	var entries []Entry
	for _, group := range groups {
		for _, r := range group.Resources {
			if r.Read.Gate.Admits(roles) {
				entries = append(entries, Entry{
					Group: group.Name, URI: r.URI, Name: r.Name, Description: r.Description,
					Readable: true, Writable: r.Write != nil && r.Write.Gate.Admits(roles),
				})
			}
		}
		for _, t := range group.Tools {
			if t.Gate.Admits(roles) {
				entries = append(entries, Entry{
					Group: group.Name, URI: t.Resource.URI, Name: cmp.Or(t.Title, t.Name), Description: t.Description,
					Readable: !t.Resource.Write, Writable: t.Resource.Write, Tool: t,
				})
			}
		}
	}
	return entries
}
