package bundle

import (
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/postern-mcp/postern/api/v1alpha1"
	"github.com/postern-mcp/postern/internal/secret"
)

// Lookup finds a Secret in the gateway's namespace, or returns nil.
type Lookup func(name string) *corev1.Secret

// Resolve gathers what gateway refers to. The Bundle is returned even with
// errors, and then lacks the values that they name: those that cannot be read,
// and those that a server would reject. A credential of an Account
// that cannot be read is left out without an error, so it stops only that account.
func Resolve(gateway *v1alpha1.MCPGateway, toolSets []ToolSet, accounts []*v1alpha1.Account, lookup Lookup) (*Bundle, field.ErrorList) {
	b := &Bundle{
		Namespace:          gateway.Namespace,
		Name:               gateway.Name,
		Spec:               gateway.Spec,
		ToolSets:           toolSets,
		Secrets:            map[v1alpha1.SecretKeyRef]secret.Value{},
		AccountCredentials: map[AccountCredential]secret.Value{},
	}
	// Neither is a server's business, so changing them is no change of config.
	b.Spec.Deployment.Replicas, b.Spec.Management = nil, v1alpha1.Management{}

	var errs field.ErrorList
	for _, reference := range References(&b.Spec) {
		value, err := lookup.Read(reference.SecretKeyRef)
		if err != nil {
			errs = append(errs, field.Invalid(reference.Path, field.OmitValueType{}, err.Error()))
			continue
		}
		b.Secrets[reference.SecretKeyRef] = value
	}
	errs = append(errs, b.dropUnusable()...)
	b.setRedisURL()

	wanted := AccountCredentialNames(&b.Spec)
	for _, account := range accounts {
		for _, credential := range account.Spec.Credentials {
			if !wanted[credential.Name] {
				continue
			}
			if value, err := lookup.Read(credential.SecretKeyRef); err == nil {
				b.AccountCredentials[AccountCredential{Account: account.Name, Name: credential.Name}] = value
			}
		}
	}
	b.Stamp(nil)
	return b, errs
}

// FillFrom takes from last the values that Resolve left out, so that a
// Secret that is being replaced interrupts nothing.
func (b *Bundle) FillFrom(last *Bundle) {
	for _, reference := range References(&b.Spec) {
		if _, ok := b.Secrets[reference.SecretKeyRef]; !ok {
			b.Secrets[reference.SecretKeyRef] = last.Secrets[reference.SecretKeyRef]
		}
	}
	b.setRedisURL()
}

func (b *Bundle) setRedisURL() {
	if b.Spec.Redis != nil {
		b.RedisURL = b.Secrets[b.Spec.Redis.URLFrom.SecretKeyRef]
	}
}

// NotFound is Read's error for a Secret that is missing or may not be used.
func NotFound(name string) error {
	return fmt.Errorf("Secret %q does not exist or lacks the label %s: \"true\"", name, v1alpha1.CredentialLabel)
}

// Read returns the value that ref names, without the line end that echo or an
// editor leaves. Its error says what to fix.
func (lookup Lookup) Read(ref v1alpha1.SecretKeyRef) (secret.Value, error) {
	found := lookup(ref.Name)
	// One message for both, so that a spec cannot probe for Secrets that it may not use.
	if found == nil || found.Labels[v1alpha1.CredentialLabel] != "true" {
		return secret.Value{}, NotFound(ref.Name)
	}
	text, ok := found.StringData[ref.Key]
	if !ok {
		data, ok := found.Data[ref.Key]
		if !ok {
			return secret.Value{}, fmt.Errorf("Secret %q has no key %q; add it or correct the reference", ref.Name, ref.Key)
		}
		text = string(data)
	}
	text = strings.TrimRight(strings.TrimPrefix(text, "\ufeff"), "\r\n")
	if text == "" {
		return secret.Value{}, fmt.Errorf("key %q of Secret %q is empty", ref.Key, ref.Name)
	}
	return secret.New(text), nil
}
