// Package keys mints and hashes API keys, and decides which of them work.
package keys

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"strings"

	"github.com/postern-mcp/postern/api/v1alpha1"
	"github.com/postern-mcp/postern/internal/secret"
)

const hashScheme = "sha256:"

// Mint makes a key: prefix, or the default one if that is empty, and 256 random bits.
func Mint(prefix string) secret.Value {
	if prefix == "" {
		prefix = v1alpha1.DefaultKeyPrefix
	}
	var random [32]byte
	rand.Read(random[:])
	return secret.New(prefix + hex.EncodeToString(random[:]))
}

// Hash is the form in which a whole key is stored.
func Hash(key string) v1alpha1.KeyHash {
	digest := sha256.Sum256([]byte(key))
	return v1alpha1.KeyHash(hashScheme + hex.EncodeToString(digest[:]))
}

// HashOf is key's current hash in lower case: the one in its spec, else that of
// the key that the operator made. It is empty until there is one.
func HashOf(key *v1alpha1.ApiKey) v1alpha1.KeyHash {
	if key.Spec.KeyHash != "" {
		return canonical(key.Spec.KeyHash)
	}
	return generatedHashOf(key)
}

func generatedHashOf(key *v1alpha1.ApiKey) v1alpha1.KeyHash {
	// Status comes first: it outlives a kubectl replace, and only the operator writes it.
	if key.Status.GeneratedKeyHash != "" {
		return canonical(key.Status.GeneratedKeyHash)
	}
	return canonical(v1alpha1.KeyHash(key.Annotations[v1alpha1.GeneratedKeyHashAnnotation]))
}

// Hashes lists every hash that key names: its current one, and during a rotation the old one.
func Hashes(key *v1alpha1.ApiKey) []v1alpha1.KeyHash {
	var hashes []v1alpha1.KeyHash
	for _, hash := range []v1alpha1.KeyHash{HashOf(key), previousHashOf(key)} {
		if hash != "" {
			hashes = append(hashes, hash)
		}
	}
	return hashes
}

func previousHashOf(key *v1alpha1.ApiKey) v1alpha1.KeyHash {
	if key.Spec.Previous == nil {
		return ""
	}
	if hash := canonical(key.Spec.Previous.KeyHash); hash != HashOf(key) {
		return hash
	}
	return ""
}

// canonical lowers hash's case. What is no hash becomes empty, since no schema checks annotations.
func canonical(hash v1alpha1.KeyHash) v1alpha1.KeyHash {
	if _, ok := digestOf(hash); !ok {
		return ""
	}
	return v1alpha1.KeyHash(strings.ToLower(string(hash)))
}

func digestOf(hash v1alpha1.KeyHash) (digest [sha256.Size]byte, ok bool) {
	digits, ok := strings.CutPrefix(string(hash), hashScheme)
	if !ok || len(digits) != hex.EncodedLen(sha256.Size) {
		return digest, false
	}
	_, err := hex.Decode(digest[:], []byte(digits))
	return digest, err == nil
}
