package bundle

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"

	"github.com/postern-mcp/postern/api/v1alpha1"
)

// TLSConfig builds the client settings that spec, which may be nil, describes.
func (b *Bundle) TLSConfig(spec *v1alpha1.TLS) (*tls.Config, error) {
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	if spec == nil {
		return config, nil
	}
	pem := func(from *v1alpha1.SecretSource) []byte { return []byte(b.Secrets[from.SecretKeyRef].Reveal()) }
	config.ServerName = spec.ServerName
	if spec.CAFrom != nil {
		config.RootCAs = x509.NewCertPool()
		if !config.RootCAs.AppendCertsFromPEM(pem(spec.CAFrom)) {
			return nil, errors.New("the CA holds no PEM certificate")
		}
	}
	if spec.CertificateFrom != nil && spec.KeyFrom != nil {
		pair, err := tls.X509KeyPair(pem(spec.CertificateFrom), pem(spec.KeyFrom))
		if err != nil {
			return nil, fmt.Errorf("the client certificate and its key do not load: %w", err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return config, nil
}
