// Package manifest reads Postern's resources from files, and says of them
// what a cluster would say, with file, line and field.
package manifest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/postern-mcp/postern/api/v1alpha1"
)

// Object is a resource of one of the kinds in Set.
type Object interface {
	metav1.Object
	runtime.Object
}

// Set is valid objects, defaulted and without status, in the order of their
// files. Its objects are its own, so its user may change them.
type Set struct {
	Gateways []*v1alpha1.MCPGateway
	ToolSets []*v1alpha1.MCPToolSet
	Accounts []*v1alpha1.Account
	Keys     []*v1alpha1.ApiKey
	Secrets  []*corev1.Secret

	origins map[Object]*origin
}

// Load reads files, and folders with everything below them. The Set holds
// what was valid even if there are problems.
func Load(paths ...string) (*Set, Problems) { return NewLoader(paths...).Load() }

// Len returns the number of objects.
func (s *Set) Len() int {
	return len(s.Gateways) + len(s.ToolSets) + len(s.Accounts) + len(s.Keys) + len(s.Secrets)
}

// Gateway returns the gateway of that name, or the only one if name is empty.
func (s *Set) Gateway(name string) (*v1alpha1.MCPGateway, error) {
	var all []string
	var matches []*v1alpha1.MCPGateway
	for _, gateway := range s.Gateways {
		qualified := gateway.Namespace + "/" + gateway.Name
		all = append(all, qualified)
		if name == "" || name == gateway.Name || name == qualified {
			matches = append(matches, gateway)
		}
	}
	switch {
	case len(matches) == 1:
		return matches[0], nil
	case len(all) == 0:
		return nil, fmt.Errorf("the files hold no MCPGateway of apiVersion %s", v1alpha1.GroupVersion)
	case len(matches) == 0:
		return nil, fmt.Errorf("the files hold no MCPGateway %q, only %s", name, strings.Join(all, ", "))
	}
	return nil, fmt.Errorf("the files hold several MCPGateways; name one of %s with --gateway", strings.Join(all, ", "))
}

// newSet gathers documents, and reports those that define an object again.
func newSet(documents []*document) (*Set, Problems) {
	s := &Set{origins: make(map[Object]*origin, len(documents))}
	namespace := defaultNamespace(documents)
	var problems Problems
	seen := make(map[identity]*origin, len(documents))
	for _, d := range documents {
		object := d.object.DeepCopyObject().(Object)
		object.SetNamespace(cmp.Or(object.GetNamespace(), namespace))
		id := identity{d.kind, object.GetNamespace(), d.name}
		if first := seen[id]; first != nil {
			problems = append(problems, d.fault("metadata.name", fmt.Sprintf("is already defined at %s:%d", first.file, first.lineOf("metadata.name"))))
			continue
		}
		seen[id], s.origins[object] = &d.origin, &d.origin
		switch object := object.(type) {
		case *v1alpha1.MCPGateway:
			s.Gateways = append(s.Gateways, object)
		case *v1alpha1.MCPToolSet:
			s.ToolSets = append(s.ToolSets, object)
		case *v1alpha1.Account:
			s.Accounts = append(s.Accounts, object)
		case *v1alpha1.ApiKey:
			s.Keys = append(s.Keys, object)
		case *corev1.Secret:
			s.Secrets = append(s.Secrets, object)
		}
	}
	return s, problems
}

// defaultNamespace stands in for `kubectl apply --namespace`: objects that
// name no namespace join the gateway's, or else the first that is named.
func defaultNamespace(documents []*document) string {
	named := func(d *document) bool { return d.object.GetNamespace() != "" }
	i := slices.IndexFunc(documents, func(d *document) bool { return d.kind == kindGateway && named(d) })
	if i < 0 {
		i = slices.IndexFunc(documents, named)
	}
	if i < 0 {
		return metav1.NamespaceDefault
	}
	return documents[i].object.GetNamespace()
}

// In returns those of objects that are in namespace.
func In[T Object](namespace string, objects []T) []T {
	return slices.DeleteFunc(slices.Clone(objects), func(object T) bool { return object.GetNamespace() != namespace })
}
