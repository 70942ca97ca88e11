package keys

import (
	"fmt"
	"time"

	"github.com/postern-mcp/postern/api/v1alpha1"
)

// Reasons of a Verdict, and so of an ApiKey's Ready condition.
const (
	ReasonAdmitted         = "Admitted"
	ReasonPending          = "Pending"
	ReasonKeyLimitReached  = "KeyLimitReached"
	ReasonDuplicateKeyHash = "DuplicateKeyHash"
	ReasonAccountNotFound  = "AccountNotFound"
	ReasonRevoked          = "Revoked"
	ReasonExpired          = "Expired"
)

// Verdict says whether a key works, and why.
type Verdict struct{ Reason, Message string }

// Admitted reports whether the key works.
func (v Verdict) Admitted() bool { return v.Reason == ReasonAdmitted }

// Judge explains key's state under the slots that account, which may be nil, lists now.
func (r Rules) Judge(account *v1alpha1.Account, key *v1alpha1.ApiKey) Verdict {
	if verdict, refused := r.refusal(key); refused {
		return verdict
	}
	name := key.Spec.AccountRef.Name
	if !exists(account) {
		return Verdict{ReasonAccountNotFound, fmt.Sprintf("Account %q does not exist; create it", name)}
	}
	slot := slotNamed(account.Status.Keys, key.Name)
	switch {
	case admits(slot, HashOf(key)):
		return Verdict{ReasonAdmitted, fmt.Sprintf("The key holds a slot of Account %q", name)}
	case slot == nil && len(account.Status.Keys) >= r.Limit:
		return Verdict{ReasonKeyLimitReached, NoRoom(name, len(account.Status.Keys), r.Limit) + ", and the oldest waiting key takes the slot"}
	case HashOf(key) == "":
		return Verdict{ReasonPending, "The key has no keyHash, and no operator has made one"}
	default:
		return Verdict{ReasonPending, fmt.Sprintf("Account %q has not admitted this hash yet", name)}
	}
}

// NoRoom says what it takes to free a slot. held is above limit once that has been lowered.
func NoRoom(account string, held, limit int) string {
	if held > limit {
		return fmt.Sprintf("Account %q has %d keys, above its limit of %d; revoke or delete %d", account, held, limit, held-limit+1)
	}
	return fmt.Sprintf("Account %q has all of its %d keys; revoke or delete one", account, limit)
}

// refusal says why key can have no slot, however many are free.
func (r Rules) refusal(key *v1alpha1.ApiKey) (Verdict, bool) {
	if expired(key, r.Now) && !key.Spec.Revoked {
		return Verdict{ReasonExpired, "The key expired at " + key.Spec.ExpiresAt.UTC().Format(time.RFC3339)}, true
	}
	if Ended(key, r.Now) {
		return Verdict{ReasonRevoked, "The key is revoked"}, true
	}
	if rival := r.rival(key, HashOf(key)); rival != nil {
		return Verdict{ReasonDuplicateKeyHash, fmt.Sprintf("ApiKey %q has the same hash; make a new key for this one", rival.Name)}, true
	}
	if hasLost(key, HashOf(key)) {
		return Verdict{ReasonDuplicateKeyHash, "Another ApiKey had the same hash, and may have ended it; make a new key for this one. If that was only renamed, delete this one and apply it again"}, true
	}
	return Verdict{}, false
}
