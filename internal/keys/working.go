package keys

import (
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/postern-mcp/postern/api/v1alpha1"
)

// Credential is one hash that a server accepts.
type Credential struct {
	Digest [32]byte
	// NotAfter is when it stops working. Zero: never.
	NotAfter time.Time
}

// Working lists what a server accepts for key: nothing, its hash, or during a
// rotation the old one too. account may be nil. The caller checks NotAfter on
// each request, and the account's pause.
//
// A hash works only while the ApiKey names it and the Account admits it, so an
// edit stops the old key without the operator, and starts no new one without it.
func Working(account *v1alpha1.Account, key *v1alpha1.ApiKey) []Credential {
	if !exists(account) || account.Name != key.Spec.AccountRef.Name || key.Spec.Revoked || key.DeletionTimestamp != nil {
		return nil
	}
	slot := slotNamed(account.Status.Keys, key.Name)
	var notAfter time.Time
	if key.Spec.ExpiresAt != nil {
		notAfter = deadline(key.Spec.ExpiresAt.Time)
	}

	var credentials []Credential
	accept := func(hash v1alpha1.KeyHash, notAfter time.Time) {
		if digest, ok := digestOf(hash); ok && admits(slot, hash) {
			credentials = append(credentials, Credential{Digest: digest, NotAfter: notAfter})
		}
	}
	accept(HashOf(key), notAfter)
	if previous := key.Spec.Previous; previous != nil {
		accept(previousHashOf(key), earlier(notAfter, deadline(previous.ExpiresAt.Time)))
	}
	return credentials
}

// Digests lists every hash that key names or was made with, whether or not it works.
func Digests(key *v1alpha1.ApiKey) (digests [][32]byte) {
	for _, hash := range append(Hashes(key), generatedHashOf(key)) {
		if digest, ok := digestOf(hash); ok && !slices.Contains(digests, digest) {
			digests = append(digests, digest)
		}
	}
	return digests
}

// deadline keeps an expiry in the year 1 from reading as "never".
func deadline(t time.Time) time.Time {
	if t.IsZero() {
		return time.Unix(0, 0)
	}
	return t
}

// earlier takes the zero time for "never".
func earlier(a, b time.Time) time.Time {
	if a.IsZero() || (!b.IsZero() && b.Before(a)) {
		return b
	}
	return a
}

func exists(account *v1alpha1.Account) bool {
	return account != nil && account.DeletionTimestamp == nil
}

func slotNamed(slots []v1alpha1.KeySlot, name string) *v1alpha1.KeySlot {
	for i := range slots {
		if slots[i].Name == name {
			return &slots[i]
		}
	}
	return nil
}

func admits(slot *v1alpha1.KeySlot, hash v1alpha1.KeyHash) bool {
	return slot != nil && hash != "" && (slot.KeyHash == hash || slot.PreviousKeyHash == hash)
}

// Overlapping is the key, if any, that goes on working through a rotation.
func Overlapping(account *v1alpha1.Account, key *v1alpha1.ApiKey, now time.Time, overlap time.Duration) *v1alpha1.PreviousKey {
	switch slot, hash := slotNamed(account.Status.Keys, key.Name), HashOf(key); {
	case overlap <= 0 || hash == "" || hasLost(key, hash):
		return nil
	case !admits(slot, hash) && admits(slot, previousHashOf(key)):
		// The last rotation has yet to be admitted, so the key before it is the one in use.
		return key.Spec.Previous
	default:
		return &v1alpha1.PreviousKey{KeyHash: hash, ExpiresAt: metav1.NewTime(now.Add(overlap))}
	}
}
