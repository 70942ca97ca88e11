package bundle

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/postern-mcp/postern/api/v1alpha1"
)

// Reference is one place where a spec names a Secret.
type Reference struct {
	v1alpha1.SecretKeyRef
	Path *field.Path
}

// References lists every place where spec names a Secret.
func References(spec *v1alpha1.MCPGatewaySpec) []Reference {
	var found references
	root := field.NewPath("spec")
	if redis := spec.Redis; redis != nil {
		found.source(&redis.URLFrom, root.Child("redis", "urlFrom"))
	}
	for path, settings := range tlsSettings(spec) {
		found.tls(settings, path)
	}
	for i := range spec.Upstreams {
		upstream, path := &spec.Upstreams[i], root.Child("upstreams").Index(i)
		found.values(upstream.Headers, path.Child("headers"))
		found.values(upstream.Query, path.Child("query"))
		if upstream.BasicAuth != nil {
			found.source(&upstream.BasicAuth.PasswordFrom, path.Child("basicAuth", "passwordFrom"))
		}
		if upstream.OAuth2 != nil {
			found.source(&upstream.OAuth2.ClientSecretFrom, path.Child("oauth2", "clientSecretFrom"))
		}
	}
	for i, variable := range spec.Deployment.Env {
		found.source(variable.ValueFrom, root.Child("deployment", "env").Index(i).Child("valueFrom"))
	}
	return found
}

// AccountCredentialNames is the set of Account credentials that spec's upstreams ask for.
func AccountCredentialNames(spec *v1alpha1.MCPGatewaySpec) map[string]bool {
	names := map[string]bool{}
	for _, upstream := range spec.Upstreams {
		for _, value := range slices.Concat(upstream.Headers, upstream.Query) {
			if value.AccountCredential != "" {
				names[value.AccountCredential] = true
			}
		}
	}
	return names
}

// tlsSettings yields every place where spec can have TLS settings; those that are not set are nil.
func tlsSettings(spec *v1alpha1.MCPGatewaySpec) iter.Seq2[*field.Path, *v1alpha1.TLS] {
	return func(yield func(*field.Path, *v1alpha1.TLS) bool) {
		root := field.NewPath("spec")
		more := spec.Redis == nil || yield(root.Child("redis", "tls"), spec.Redis.TLS)
		for i, issuer := range spec.Auth.OIDC {
			more = more && yield(root.Child("auth", "oidc").Index(i).Child("tls"), issuer.TLS)
		}
		for i := range spec.Upstreams {
			more = more && yield(root.Child("upstreams").Index(i).Child("tls"), spec.Upstreams[i].TLS)
		}
	}
}

type references []Reference

func (r references) String() string {
	names := make([]string, len(r))
	for i, reference := range r {
		names[i] = fmt.Sprintf("key %q of Secret %q", reference.Key, reference.Name)
	}
	return strings.Join(names, " and ")
}

func (r *references) source(source *v1alpha1.SecretSource, path *field.Path) {
	if source != nil {
		*r = append(*r, Reference{source.SecretKeyRef, path.Child("secretKeyRef")})
	}
}

func (r *references) values(values []v1alpha1.NamedValue, path *field.Path) {
	for i, value := range values {
		if value.SecretKeyRef != nil {
			*r = append(*r, Reference{*value.SecretKeyRef, path.Index(i).Child("secretKeyRef")})
		}
	}
}

func (r *references) tls(tls *v1alpha1.TLS, path *field.Path) {
	if tls != nil {
		r.source(tls.CAFrom, path.Child("caFrom"))
		r.source(tls.CertificateFrom, path.Child("certificateFrom"))
		r.source(tls.KeyFrom, path.Child("keyFrom"))
	}
}
