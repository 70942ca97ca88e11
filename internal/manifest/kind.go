package manifest

import (
	"slices"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"

	"github.com/postern-mcp/postern/api/v1alpha1"
)

const kindGateway = "MCPGateway"

// kind is one kind of resource that files may hold.
type kind struct {
	name, apiVersion string
	new              func() Object
	// rules are loaded when the first object of the kind is met.
	rules func() *rules
}

var kinds = []kind{
	customKind(kindGateway, func() Object { return &v1alpha1.MCPGateway{} }),
	customKind("MCPToolSet", func() Object { return &v1alpha1.MCPToolSet{} }),
	customKind("Account", func() Object { return &v1alpha1.Account{} }),
	customKind("ApiKey", func() Object { return &v1alpha1.ApiKey{} }),
	customKind("ApiKeyRequest", func() Object { return &v1alpha1.ApiKeyRequest{} }),
	{"Secret", "v1", func() Object { return &corev1.Secret{} }, func() *rules { return &rules{check: checkSecret} }},
}

func customKind(name string, newObject func() Object) kind {
	return kind{name, v1alpha1.GroupVersion.String(), newObject, sync.OnceValue(func() *rules { return loadCRD(name) })}
}

// kindLike finds a kind whatever the case of its name.
func kindLike(name string) (kind, bool) {
	i := slices.IndexFunc(kinds, func(k kind) bool { return strings.EqualFold(k.name, name) })
	if i < 0 {
		return kind{}, false
	}
	return kinds[i], true
}

func kindNames() string {
	var names []string
	for _, k := range kinds {
		if k.apiVersion == v1alpha1.GroupVersion.String() {
			names = append(names, k.name)
		}
	}
	return strings.Join(names, ", ")
}
