package controllers

import (
	"context"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/postern-mcp/postern/api/v1alpha1"
	"github.com/postern-mcp/postern/controllers/render"
	"github.com/postern-mcp/postern/internal/bundle"
)

// configuration is what a gateway is to serve, and how its spec fared.
type configuration struct {
	*compilation
	// bundle is nil until one spec has both compiled and resolved.
	bundle             *bundle.Bundle
	accepted, resolved state
	// written says whether bundle has reached the config Secret.
	written   state
	generated render.GeneratedSecrets
	// stored holds, by name, the Secrets that all this was made from. One that does not exist is empty.
	stored map[string]*corev1.Secret
}

// configure picks the gateway's spec if that compiles and resolves, else the last
// one that did. Either way the credentials and the tool sets are today's.
func (r *gatewayReconciler) configure(ctx context.Context, gateway *v1alpha1.MCPGateway, sets []v1alpha1.MCPToolSet) (*configuration, error) {
	config := &configuration{}
	last, err := r.load(ctx, gateway, config)
	credentials := r.credentialsIn(ctx, gateway.Namespace, &err)
	_, unresolved := bundle.Resolve(gateway, nil, nil, credentials)
	if err != nil {
		return nil, err
	}
	config.compilation = r.compiled(gateway, len(unresolved) == 0, sets, last)

	config.accepted = good(reasonAccepted, "The spec compiles")
	if len(config.faults) > 0 {
		config.accepted = bad(reasonInvalidSpec, "%s", explain(config.faults))
	}
	config.resolved = good(reasonResolvedRefs, "Every Secret that the spec names can be read")
	if len(unresolved) > 0 {
		config.resolved = bad(reasonSecretNotResolved, "%s", explain(unresolved))
	}
	config.written = bad(reasonNoConfig, "There is nothing to serve until the spec compiles and its Secrets can be read")
	if config.spec == nil {
		return config, nil
	}

	var accounts v1alpha1.AccountList
	if len(bundle.AccountCredentialNames(config.spec)) > 0 {
		err = r.client.List(ctx, &accounts, client.InNamespace(gateway.Namespace), client.UnsafeDisableDeepCopy)
	}
	serving := &v1alpha1.MCPGateway{ObjectMeta: gateway.ObjectMeta, Spec: *config.spec}
	next, _ := bundle.Resolve(serving, config.toolSets, pointers(accounts.Items), credentials)
	if last != nil {
		next.FillFrom(last)
	}
	if next.Spec.Redis == nil {
		next.RedisURL = render.ValkeyURL(gateway.Namespace, gateway.Name, config.generated.ValkeyPassword)
	}
	next.URL = render.URL(gateway.Namespace, gateway.Name, &next.Spec)
	next.Stamp([]byte(config.generated.Salt.Reveal()))
	config.bundle = next
	return config, err
}

// sayWhatServes adds to each fault of the spec what callers get meanwhile.
func (c *configuration) sayWhatServes(gateway string, readyServers int32) {
	consequence := "The last good config goes on serving"
	if c.bundle == nil {
		if readyServers == 0 {
			return
		}
		consequence = fmt.Sprintf("Secret %q is lost and cannot be made again until this is fixed, so the last good config now lives only in the running pods; do not restart them", bundle.SecretName(gateway))
		c.written = bad(reasonNoConfig, "The spec does not compile or its Secrets cannot be used. %s", consequence)
	}
	for _, outcome := range []*state{&c.accepted, &c.resolved} {
		if !outcome.ok {
			outcome.message += ". " + consequence
		}
	}
}

// load reads the gateway's own Secrets into config, and returns the Bundle that was last written, or nil.
func (r *gatewayReconciler) load(ctx context.Context, gateway *v1alpha1.MCPGateway, config *configuration) (*bundle.Bundle, error) {
	var failures []error
	config.stored = map[string]*corev1.Secret{}
	own := func(name string) *corev1.Secret {
		stored := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: gateway.Namespace, Name: name}}
		exists, err := r.readChild(ctx, stored)
		failures = append(failures, err)
		config.stored[name] = stored
		if !exists || !belongsTo(stored, gateway, gateway.Name) {
			return &corev1.Secret{}
		}
		return stored
	}
	stored := own(bundle.SecretName(gateway.Name))
	config.generated = render.KeepOrGenerate(stored, own(bundle.ValkeyName(gateway.Name)))
	// One that cannot be read is as good as none, and is replaced.
	last, _ := bundle.Decode(stored.Data[bundle.SecretKey])
	return last, errors.Join(failures...)
}
