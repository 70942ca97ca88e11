package bundle

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/postern-mcp/postern/api/v1alpha1"
	"github.com/postern-mcp/postern/internal/cachesettings"
	"github.com/postern-mcp/postern/internal/redisurl"
)

// use is something that a server makes of Secret values as it loads a config.
// The values stand or fall together, as a certificate does with its key.
type use struct {
	of references
	// try quotes no value in its error.
	try func() error
}

// dropUnusable treats values at which a server would reject the whole config as missing.
func (b *Bundle) dropUnusable() (errs field.ErrorList) {
	missing := func(reference Reference) bool { return b.Secrets[reference.SecretKeyRef].IsEmpty() }
	uses := b.uses()
	var unusable references
	for _, u := range uses {
		if slices.ContainsFunc(u.of, missing) {
			continue
		}
		if err := u.try(); err != nil {
			errs = append(errs, field.Invalid(u.of[0].Path, field.OmitValueType{}, fmt.Sprintf("%s: %v", u.of, err)))
			unusable = append(unusable, u.of...)
		}
	}
	b.drop(unusable)
	// Otherwise FillFrom could pair an old certificate with a new key.
	for before := -1; before != len(b.Secrets); {
		before = len(b.Secrets)
		for _, u := range uses {
			if slices.ContainsFunc(u.of, missing) {
				b.drop(u.of)
			}
		}
	}
	return errs
}

func (b *Bundle) drop(unusable references) {
	for _, reference := range unusable {
		delete(b.Secrets, reference.SecretKeyRef)
	}
}

func (b *Bundle) uses() (all []use) {
	add := func(of references, try func() error) {
		if len(of) > 0 {
			all = append(all, use{of, try})
		}
	}
	root := field.NewPath("spec")
	if redis := b.Spec.Redis; redis != nil {
		var url references
		url.source(&redis.URLFrom, root.Child("redis", "urlFrom"))
		add(url, func() error {
			needsTLS := redis.TLS != nil && (redis.TLS.CAFrom != nil || redis.TLS.CertificateFrom != nil)
			_, err := redisurl.Parse(b.Secrets[redis.URLFrom.SecretKeyRef], redis.Topology, needsTLS)
			return err
		})
	}
	for path, settings := range tlsSettings(&b.Spec) {
		if settings == nil {
			continue
		}
		for _, part := range []*v1alpha1.TLS{{CAFrom: settings.CAFrom}, {CertificateFrom: settings.CertificateFrom, KeyFrom: settings.KeyFrom}} {
			var pem references
			pem.tls(part, path)
			add(pem, func() error {
				_, err := b.TLSConfig(part)
				return err
			})
		}
	}
	for i := range b.Spec.Upstreams {
		var headers references
		headers.values(b.Spec.Upstreams[i].Headers, root.Child("upstreams").Index(i).Child("headers"))
		for _, header := range headers {
			add(references{header}, func() error { return checkHeader(b.Secrets[header.SecretKeyRef].Reveal()) })
		}
	}
	for i, variable := range b.Spec.Deployment.Env {
		var value references
		value.source(variable.ValueFrom, root.Child("deployment", "env").Index(i).Child("valueFrom"))
		add(value, func() error {
			return b.checkVariable(variable.Name, b.Secrets[variable.ValueFrom.SecretKeyRef].Reveal())
		})
	}
	return all
}

func checkHeader(value string) error {
	if !httpguts.ValidHeaderFieldValue(value) {
		return errors.New("a header cannot hold line breaks or control characters")
	}
	return nil
}

func (b *Bundle) checkVariable(name, value string) error {
	if strings.ContainsRune(value, 0) {
		return errors.New("a variable cannot hold a NUL byte")
	}
	alone := map[string]string{name: value}
	_, err := cachesettings.Read(v1alpha1.Cache{EnvPrefix: b.Spec.Cache.EnvPrefix}, func(name string) string { return alone[name] })
	return err
}
