package catalog

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/postern-mcp/postern/api/v1alpha1"
)

// Gate is several sets of roles. A caller needs one role of each.
type Gate []v1alpha1.Roles

// and returns the gate with one more set, unless that is empty.
func (g Gate) and(roles v1alpha1.Roles) Gate {
	if len(roles) == 0 {
		return g
	}
	return append(slices.Clip(g), roles)
}

// Admits reports whether a caller who holds these roles may pass.
func (g Gate) Admits(held []string) bool { return g.lacking(held) == nil }

// Refusal tells a caller who may not pass what they lack.
func (g Gate) Refusal(what string, held []string) string {
	return what + " needs one of the roles: " + strings.Join(g.lacking(held), ", ")
}

func (g Gate) lacking(held []string) v1alpha1.Roles {
	for _, roles := range g {
		if !slices.ContainsFunc(roles, func(role string) bool { return slices.Contains(held, role) }) {
			return roles
		}
	}
	return nil
}

// checkRoles refuses an empty list, which reads as "nobody" and would mean "everybody".
func (c *compiler) checkRoles(roles v1alpha1.Roles, path *field.Path) {
	if roles != nil && len(roles) == 0 {
		c.fail(path, "the list is empty; name a role, or leave the field out to admit every caller")
	}
}
