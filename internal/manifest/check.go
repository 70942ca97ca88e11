package manifest

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/postern-mcp/postern/api/v1alpha1"
	"github.com/postern-mcp/postern/internal/bundle"
	"github.com/postern-mcp/postern/internal/catalog"
	"github.com/postern-mcp/postern/internal/keys"
	"github.com/postern-mcp/postern/internal/toolset"
)

// Validate says what an API server and then an operator would say of files. A
// reference to something outside them is only a warning, since a cluster may
// have that already.
func Validate(paths []string, maxKeys int, now time.Time) (*Set, Problems) {
	set, problems := Load(paths...)
	found := set.check(maxKeys, now)
	switch {
	case len(problems.Faults()) > 0:
		// Warnings would mostly be about the absence of the faulty objects.
		found = found.Faults()
	case set.Len() == 0:
		found = Problems{{Message: "the files hold no resource of " + v1alpha1.GroupVersion.String()}}
	}
	problems = append(problems, found...)
	problems.Sort()
	return set, problems
}

func (s *Set) check(maxKeys int, now time.Time) Problems {
	var problems Problems
	for _, gateway := range s.Gateways {
		_, found := s.bundle(gateway, true)
		problems = append(problems, found...)
	}
	needGateway := func(object Object, ref v1alpha1.LocalRef) {
		if _, err := s.Gateway(object.GetNamespace() + "/" + ref.Name); err != nil {
			problems = append(problems, s.origin(object).fault("spec.gatewayRef.name", notHere(kindGateway, ref.Name)).asWarning())
		}
	}
	for _, set := range s.ToolSets {
		needGateway(set, set.Spec.GatewayRef)
	}
	problems = append(problems, s.checkExternalIDs()...)
	namespaces := map[string]bool{}
	for _, key := range s.Keys {
		needGateway(key, key.Spec.GatewayRef)
		if !namespaces[key.Namespace] {
			namespaces[key.Namespace] = true
			problems = append(problems, s.admit(key.Namespace, maxKeys, now, true)...)
		}
	}
	return problems
}

func (s *Set) checkExternalIDs() (problems Problems) {
	idOf := func(account *v1alpha1.Account) string { return account.Namespace + "/" + account.Spec.ExternalID }
	sharing := map[string][]*v1alpha1.Account{}
	for _, account := range s.Accounts {
		sharing[idOf(account)] = append(sharing[idOf(account)], account)
	}
	for _, account := range s.Accounts {
		if why := keys.Shadowed(account, sharing[idOf(account)]); why != "" {
			problems = append(problems, s.origin(account).fault("spec.externalID", why).asWarning())
		}
	}
	return problems
}

func notHere(kind, name string) string { return fmt.Sprintf("%s %q is not in these files", kind, name) }

// Bundle compiles gateway with its tool sets, and gathers its credentials.
// The Bundle is fit to serve unless the problems hold a fault.
func (s *Set) Bundle(gateway *v1alpha1.MCPGateway) (*bundle.Bundle, Problems) {
	return s.bundle(gateway, false)
}

func (s *Set) bundle(gateway *v1alpha1.MCPGateway, forCluster bool) (*bundle.Bundle, Problems) {
	toolSets, problems := s.compile(gateway, forCluster)
	lookup := s.Lookup(gateway.Namespace)
	b, errs := bundle.Resolve(gateway, toolSets, In(gateway.Namespace, s.Accounts), lookup)

	secretAt := map[string]string{}
	for _, reference := range bundle.References(&gateway.Spec) {
		secretAt[reference.Path.String()] = reference.Name
	}
	for _, problem := range s.origin(gateway).faults(errs) {
		if name := secretAt[problem.Field]; lookup(name) == nil {
			problem.Message, problem.Warning = notHere("Secret", name), forCluster
		}
		problems = append(problems, problem)
	}
	wanted := bundle.AccountCredentialNames(&gateway.Spec)
	for _, account := range In(gateway.Namespace, s.Accounts) {
		for i, credential := range account.Spec.Credentials {
			if _, err := lookup.Read(credential.SecretKeyRef); err != nil && wanted[credential.Name] {
				problems = append(problems, s.origin(account).fault(fmt.Sprintf("spec.credentials[%d].secretKeyRef", i), err.Error()).asWarning())
			}
		}
	}
	return b, problems
}

// compile returns the tool sets that gateway takes, in the order that settles a clash of names.
func (s *Set) compile(gateway *v1alpha1.MCPGateway, forCluster bool) ([]bundle.ToolSet, Problems) {
	compiled, errs := catalog.Compile(gateway.Name, &gateway.Spec)
	if len(errs) > 0 {
		return nil, s.origin(gateway).faults(errs)
	}
	sets := In(gateway.Namespace, s.ToolSets)
	folded := toolset.Fold(compiled, toolset.Of(gateway.Name, sets), toolset.Options{ForSecret: forCluster})
	var problems Problems
	for _, set := range sets {
		problems = append(problems, s.origin(set).faults(folded.Faults[set.Name])...)
	}
	for _, warning := range folded.Catalog.Warnings() {
		path, message, _ := strings.Cut(warning, ": ")
		if !strings.HasPrefix(path, "spec.") || strings.Contains(path, " ") {
			path, message = "", warning
		}
		problems = append(problems, s.origin(gateway).fault(path, message).asWarning())
	}
	return folded.Taken, problems
}

// Lookup finds the Secrets of a namespace.
func (s *Set) Lookup(namespace string) bundle.Lookup {
	named := map[string]*corev1.Secret{}
	for _, secret := range In(namespace, s.Secrets) {
		named[secret.Name] = secret
	}
	return func(name string) *corev1.Secret { return named[name] }
}

// Admit gives out the slots of a namespace's accounts, in their status, and
// warns of each key that is meant to work but does not. 0 maxKeys: the default.
func (s *Set) Admit(namespace string, maxKeys int, now time.Time) Problems {
	return s.admit(namespace, maxKeys, now, false)
}

func (s *Set) admit(namespace string, maxKeys int, now time.Time, forCluster bool) Problems {
	all := In(namespace, s.Keys)
	verdicts := keys.AdmitAll(In(namespace, s.Accounts), all, cmp.Or(maxKeys, keys.DefaultLimit), now)
	var problems Problems
	for _, key := range all {
		verdict, path := verdicts[key.Name], ""
		switch verdict.Reason {
		case keys.ReasonAdmitted, keys.ReasonRevoked, keys.ReasonExpired:
			continue
		case keys.ReasonPending:
			if forCluster {
				continue
			}
			verdict.Message = "without a cluster a key needs a keyHash; make one with `postern key create --dry-run`"
		case keys.ReasonAccountNotFound:
			path, verdict.Message = "spec.accountRef.name", notHere("Account", key.Spec.AccountRef.Name)
		case keys.ReasonDuplicateKeyHash:
			path = "spec.keyHash"
		}
		problems = append(problems, s.origin(key).fault(path, verdict.Message).asWarning())
	}
	return problems
}
