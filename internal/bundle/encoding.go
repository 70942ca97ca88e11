package bundle

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/postern-mcp/postern/api/v1alpha1"
	"github.com/postern-mcp/postern/internal/secret"
)

// SecretKey is the key of the config Secret that holds the encoded Bundle.
const SecretKey = "bundle.json.gz"

const (
	// format changes only when an older server would misread a Bundle.
	format = 1
	// maxEncodedBytes leaves room for the config Secret's other keys.
	maxEncodedBytes = corev1.MaxSecretSize - 64<<10
	maxDecodedBytes = 64 << 20
)

// ErrTooLarge says that a Bundle does not fit in a Secret.
var ErrTooLarge = errors.New("the gateway's spec, tool sets and credentials do not fit in one Secret (1 MiB compressed, 64 MiB plain); split the gateway")

// stored is format 1. Values are bytes, since a Secret need not hold UTF-8.
type stored struct {
	Format             int                     `json:"format"`
	Revision           string                  `json:"revision"`
	Namespace          string                  `json:"namespace"`
	Name               string                  `json:"name"`
	URL                string                  `json:"url,omitempty"`
	Spec               v1alpha1.MCPGatewaySpec `json:"spec"`
	ToolSets           []ToolSet               `json:"toolSets,omitempty"`
	Secrets            []storedValue           `json:"secrets,omitempty"`
	AccountCredentials []storedValue           `json:"accountCredentials,omitempty"`
	RedisURL           []byte                  `json:"redisURL,omitempty"`
}

// storedValue is a key of a Secret, or a credential of an Account.
type storedValue struct {
	Object string `json:"object"`
	Key    string `json:"key"`
	Value  []byte `json:"value"`
}

// Stamp sets Revision from everything else in b. Servers report it, so where
// others can ask them, a secret salt keeps it from confirming a guessed password.
func (b *Bundle) Stamp(salt []byte) {
	b.Revision = ""
	digest := hmac.New(sha256.New, salt)
	// A hash takes every write, and a spec that was decoded encodes again.
	_ = json.NewEncoder(digest).Encode(b.stored())
	b.Revision = hex.EncodeToString(digest.Sum(nil)[:10])
}

// Encode writes b for the config Secret. Equal Bundles give equal bytes.
func Encode(b *Bundle) ([]byte, error) {
	plain, err := json.Marshal(b.stored())
	if err != nil {
		return nil, fmt.Errorf("encode the config: %w", err)
	}
	var encoded bytes.Buffer
	compressor := gzip.NewWriter(&encoded)
	_, err = compressor.Write(plain)
	if err := errors.Join(err, compressor.Close()); err != nil {
		return nil, fmt.Errorf("compress the config: %w", err)
	}
	if len(plain) > maxDecodedBytes || encoded.Len() > maxEncodedBytes {
		return nil, ErrTooLarge
	}
	return encoded.Bytes(), nil
}

// Decode reads what Encode wrote, in this release or an earlier one.
func Decode(encoded []byte) (*Bundle, error) {
	plain, err := gzip.NewReader(bytes.NewReader(encoded))
	if err != nil {
		return nil, fmt.Errorf("read the config: %w", err)
	}
	var s stored
	err = json.NewDecoder(io.LimitReader(plain, maxDecodedBytes)).Decode(&s)
	if s.Format > format {
		return nil, fmt.Errorf("the config has format %d, and this release reads up to %d; upgrade it", s.Format, format)
	}
	if err != nil {
		return nil, fmt.Errorf("read the config: %w", err)
	}
	if s.Format < 1 {
		return nil, errors.New("read the config: it names no format")
	}
	return s.bundle(), nil
}

func (b *Bundle) stored() *stored {
	s := &stored{
		Format: format, Revision: b.Revision, Namespace: b.Namespace, Name: b.Name, URL: b.URL,
		Spec: b.Spec, ToolSets: b.ToolSets, RedisURL: []byte(b.RedisURL.Reveal()),
	}
	for ref, value := range b.Secrets {
		s.Secrets = append(s.Secrets, storedValue{ref.Name, ref.Key, []byte(value.Reveal())})
	}
	for credential, value := range b.AccountCredentials {
		s.AccountCredentials = append(s.AccountCredentials, storedValue{credential.Account, credential.Name, []byte(value.Reveal())})
	}
	byName := func(a, b storedValue) int { return cmp.Or(cmp.Compare(a.Object, b.Object), cmp.Compare(a.Key, b.Key)) }
	slices.SortFunc(s.Secrets, byName)
	slices.SortFunc(s.AccountCredentials, byName)
	return s
}

func (s *stored) bundle() *Bundle {
	b := &Bundle{
		Revision: s.Revision, Namespace: s.Namespace, Name: s.Name, URL: s.URL,
		Spec: s.Spec, ToolSets: s.ToolSets, RedisURL: secret.New(string(s.RedisURL)),
		Secrets:            make(map[v1alpha1.SecretKeyRef]secret.Value, len(s.Secrets)),
		AccountCredentials: make(map[AccountCredential]secret.Value, len(s.AccountCredentials)),
	}
	for _, v := range s.Secrets {
		b.Secrets[v1alpha1.SecretKeyRef{Name: v.Object, Key: v.Key}] = secret.New(string(v.Value))
	}
	for _, v := range s.AccountCredentials {
		b.AccountCredentials[AccountCredential{Account: v.Object, Name: v.Key}] = secret.New(string(v.Value))
	}
	return b
}
