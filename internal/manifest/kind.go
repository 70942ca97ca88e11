package manifest

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/postern-mcp/postern/api/v1alpha1"
)

const kindGateway = "MCPGateway"

// kind is one kind of resource that files may hold.
type kind struct {
	name, apiVersion string
	new              func() Object
	loadRules        func() *rules
}

// ruleBook loads a kind's rules when its first object is met. They take
// megabytes, so a book lasts for one reading of the files.
type ruleBook map[string]*rules

func (b ruleBook) rulesFor(k kind) *rules {
	if b[k.name] == nil {
		b[k.name] = k.loadRules()
	}
	return b[k.name]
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
	return kind{name, v1alpha1.GroupVersion.String(), newObject, func() *rules { return loadCRD(name) }}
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
