package render

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/postern-mcp/postern/api/v1alpha1"
	"github.com/postern-mcp/postern/internal/bundle"
)

func (g *Gateway) serviceAccount() *corev1.ServiceAccount {
	return &corev1.ServiceAccount{TypeMeta: kind("v1", "ServiceAccount"), ObjectMeta: g.serverMeta()}
}

func (g *Gateway) role() *rbacv1.Role {
	read := []string{"get", "list", "watch"}
	postern := []string{v1alpha1.GroupVersion.Group}
	rules := []rbacv1.PolicyRule{
		{APIGroups: []string{corev1.GroupName}, Resources: []string{"secrets"}, ResourceNames: []string{bundle.SecretName(g.Object.Name)}, Verbs: read},
		{APIGroups: postern, Resources: []string{"accounts", "apikeys"}, Verbs: read},
		{APIGroups: []string{discoveryv1.GroupName}, Resources: []string{"endpointslices"}, Verbs: read},
	}
	if g.takesKeyRequests() {
		// Not the status, where approval lives.
		rules = append(rules, rbacv1.PolicyRule{APIGroups: postern, Resources: []string{"apikeyrequests"}, Verbs: []string{"create", "get", "update"}})
	}
	return &rbacv1.Role{TypeMeta: kind(rbacv1.SchemeGroupVersion.String(), "Role"), ObjectMeta: g.serverMeta(), Rules: rules}
}

func (g *Gateway) takesKeyRequests() bool {
	builtin := func(tool v1alpha1.Tool) bool { return tool.Builtin != "" }
	return slices.ContainsFunc(g.Bundle.Spec.Tools, builtin) ||
		slices.ContainsFunc(g.Bundle.ToolSets, func(set bundle.ToolSet) bool { return slices.ContainsFunc(set.Tools, builtin) })
}

func (g *Gateway) roleBinding() *rbacv1.RoleBinding {
	meta := g.serverMeta()
	return &rbacv1.RoleBinding{
		TypeMeta:   kind(rbacv1.SchemeGroupVersion.String(), "RoleBinding"),
		ObjectMeta: meta,
		RoleRef:    rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "Role", Name: meta.Name},
		Subjects:   []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Namespace: meta.Namespace, Name: meta.Name}},
	}
}
