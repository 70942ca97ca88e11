package keys

import (
	"cmp"
	"slices"

	"github.com/postern-mcp/postern/api/v1alpha1"
)

// Lost lists those of key's hashes that belong to another ApiKey, or once did.
// It must remember them, or deleting that ApiKey would bring a revoked key back.
func (r Rules) Lost(key *v1alpha1.ApiKey) []v1alpha1.KeyHash {
	return slices.DeleteFunc(slices.Compact(Hashes(key)), func(hash v1alpha1.KeyHash) bool { return !r.lacks(key, hash) })
}

func (r Rules) lacks(key *v1alpha1.ApiKey, hash v1alpha1.KeyHash) bool {
	return hasLost(key, hash) || r.rival(key, hash) != nil
}

// Annotation writes hashes as the value of LostKeyHashesAnnotation: the format, then each, apart by spaces.
func Annotation(hashes []v1alpha1.KeyHash) string {
	words := make([]string, len(hashes))
	for i, hash := range hashes {
		words[i] = string(hash)
	}
	return writeWords(words)
}

// hasLost reads status, which outlives a kubectl replace, and the annotation, which outlives a backup.
func hasLost(key *v1alpha1.ApiKey, hash v1alpha1.KeyHash) bool {
	return slices.Contains(key.Status.LostKeyHashes, hash) || slices.Contains(readWords(key.Annotations[v1alpha1.LostKeyHashesAnnotation]), string(hash))
}

// rival is the other ApiKey that hash belongs to, if there is one. A holder wins; then
// one that has ended the hash or is leaving it, so that a copy cannot bring it back; then the oldest.
func (r Rules) rival(key *v1alpha1.ApiKey, hash v1alpha1.KeyHash) *v1alpha1.ApiKey {
	if hash == "" {
		return nil
	}
	claims := slices.DeleteFunc(slices.Clone(r.Claims(hash)), func(claim Claim) bool { return hasLost(claim.Key, hash) })
	if len(claims) == 0 {
		return nil
	}
	rank := func(claim Claim) int {
		switch {
		case exists(claim.Account) && admits(slotNamed(r.held(claim.Account), claim.Key.Name), hash):
			return 0
		case Ended(claim.Key, r.Now):
			return 1
		case HashOf(claim.Key) != hash:
			return 2
		}
		return 3
	}
	winner := slices.MinFunc(claims, func(a, b Claim) int {
		return cmp.Or(cmp.Compare(rank(a), rank(b)), v1alpha1.Precedence(a.Key, b.Key))
	})
	if winner.Key.Name == key.Name {
		return nil
	}
	return winner.Key
}
