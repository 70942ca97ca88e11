package render

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"

	corev1 "k8s.io/api/core/v1"

	"github.com/postern-mcp/postern/internal/bundle"
	"github.com/postern-mcp/postern/internal/secret"
)

const (
	saltKey      = "salt"
	passwordKey  = "password"
	envKeyPrefix = "env."
	// restartAnnotation changes with the Secret values that a pod reads only at its start.
	restartAnnotation = "postern.dev/secrets-digest"
)

// GeneratedSecrets are a gateway's random values. Each is made once.
type GeneratedSecrets struct {
	// Salt keeps published digests from confirming a guessed credential.
	Salt           secret.Value
	ValkeyPassword secret.Value
}

// KeepOrGenerate takes the values from a gateway's config and Valkey Secrets,
// which may be empty, and makes those that are missing.
func KeepOrGenerate(config, valkey *corev1.Secret) GeneratedSecrets {
	keep := func(stored []byte) secret.Value {
		if len(stored) == 0 {
			return secret.New(rand.Text())
		}
		return secret.New(string(stored))
	}
	return GeneratedSecrets{Salt: keep(config.Data[saltKey]), ValkeyPassword: keep(valkey.Data[passwordKey])}
}

// configSecret also holds the values of spec.deployment.env. Pods that named the
// user's Secret would go on reading it after it lost its label.
func (g *Gateway) configSecret() (*corev1.Secret, error) {
	encoded, err := bundle.Encode(g.Bundle)
	if err != nil {
		return nil, err
	}
	data := map[string][]byte{bundle.SecretKey: encoded, saltKey: []byte(g.Secrets.Salt.Reveal())}
	for _, variable := range g.Bundle.Spec.Deployment.Env {
		if from := variable.ValueFrom; from != nil {
			data[envKeyPrefix+variable.Name] = []byte(g.Bundle.Secrets[from.SecretKeyRef].Reveal())
		}
	}
	return newSecret(g.meta(bundle.SecretName(g.Object.Name), ComponentServer), data), nil
}

func digest(key secret.Value, values ...secret.Value) string {
	sum := hmac.New(sha256.New, []byte(key.Reveal()))
	for _, value := range values {
		sum.Write([]byte(value.Reveal() + "\x00"))
	}
	return hex.EncodeToString(sum.Sum(nil)[:10])
}
