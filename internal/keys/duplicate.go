package keys

import (
	"cmp"
	"slices"

	"github.com/postern-mcp/postern/api/v1alpha1"
)

// Contest is what an ApiKey must remember about hashes that others name too, so
// that a key that has ended cannot come back through a duplicate.
type Contest struct {
	// Won are the hashes that belong to this ApiKey, or did until it was given another.
	Won []v1alpha1.KeyHash
	// Dead are those that have ended under the ApiKey that they belonged to.
	Dead []v1alpha1.KeyHash
	// Stay says that the ApiKey must not go yet: a duplicate may have to learn from it that a hash has ended.
	Stay bool
}

// Contest is decided for each ApiKey from what the others remember, so none needs to write to another.
func (r Rules) Contest(key *v1alpha1.ApiKey) Contest {
	var contest Contest
	for _, hash := range Claimed(key) {
		rival, named := r.rival(key, hash), slices.Contains(namedHashes(key), hash)
		if named && (isDead(key, hash) || rival != nil && r.hasEnded(rival, hash)) {
			contest.Dead = append(contest.Dead, hash)
		}
		if rival != nil {
			continue
		}
		var contested, unaware bool
		for _, claim := range r.Claims(hash) {
			if other := claim.Key; other.Name != key.Name && other.DeletionTimestamp == nil && slices.Contains(namedHashes(other), hash) {
				contested, unaware = true, unaware || !isDead(other, hash)
			}
		}
		if contested {
			contest.Won = append(contest.Won, hash)
		}
		// Deleting an ApiKey whose hash has not ended hands that on, which is how one is renamed.
		contest.Stay = contest.Stay || unaware && (key.DeletionTimestamp == nil || r.hasEnded(key, hash))
	}
	return contest
}

// Claimed lists the hashes that key names, and those that it has won and since given up.
func Claimed(key *v1alpha1.ApiKey) []v1alpha1.KeyHash {
	return slices.Compact(slices.Sorted(slices.Values(append(namedHashes(key), won(key)...))))
}

// Annotation writes hashes as the value of an annotation: the format, then each, apart by spaces.
func Annotation(hashes []v1alpha1.KeyHash) string {
	words := make([]string, len(hashes))
	for i, hash := range hashes {
		words[i] = string(hash)
	}
	return writeWords(words)
}

func annotatedHashes(key *v1alpha1.ApiKey, annotation string) (hashes []v1alpha1.KeyHash) {
	for _, word := range readWords(key.Annotations[annotation]) {
		if hash := canonical(v1alpha1.KeyHash(word)); hash != "" {
			hashes = append(hashes, hash)
		}
	}
	return hashes
}

func won(key *v1alpha1.ApiKey) []v1alpha1.KeyHash {
	return annotatedHashes(key, v1alpha1.WonKeyHashesAnnotation)
}

// isDead reads status, which outlives a kubectl replace, and the annotation, which outlives a backup.
func isDead(key *v1alpha1.ApiKey, hash v1alpha1.KeyHash) bool {
	return slices.Contains(key.Status.DeadKeyHashes, hash) || slices.Contains(annotatedHashes(key, v1alpha1.DeadKeyHashesAnnotation), hash)
}

// hasEnded reports whether key has put an end to hash: by revocation, expiry or rotation.
func (r Rules) hasEnded(key *v1alpha1.ApiKey, hash v1alpha1.KeyHash) bool {
	inUse := hash == HashOf(key) || hash == previousHashOf(key) && key.Spec.Previous.ExpiresAt.After(r.Now)
	return !inUse || key.Spec.Revoked || expired(key, r.Now) || isDead(key, hash)
}

// rival is the other ApiKey that hash belongs to, if there is one. A holder
// wins; then an earlier winner; then one that has ended the hash or is leaving
// it, so that a copy cannot bring it back; then the oldest.
func (r Rules) rival(key *v1alpha1.ApiKey, hash v1alpha1.KeyHash) *v1alpha1.ApiKey {
	if hash == "" {
		return nil
	}
	claims := r.Claims(hash)
	if len(claims) == 0 {
		return nil
	}
	merits := func(claim Claim) []bool {
		return []bool{
			exists(claim.Account) && admits(slotNamed(r.held(claim.Account), claim.Key.Name), hash),
			slices.Contains(won(claim.Key), hash),
			r.hasEnded(claim.Key, hash),
			claim.Key.DeletionTimestamp != nil || HashOf(claim.Key) != hash,
		}
	}
	winner := slices.MinFunc(claims, func(a, b Claim) int {
		return cmp.Or(slices.CompareFunc(merits(a), merits(b), trueFirst), v1alpha1.Precedence(a.Key, b.Key))
	})
	if winner.Key.Name == key.Name {
		return nil
	}
	return winner.Key
}

func trueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	default:
		return 1
	}
}
