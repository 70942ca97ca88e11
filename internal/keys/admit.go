package keys

import (
	"cmp"
	"slices"
	"time"

	"github.com/postern-mcp/postern/api/v1alpha1"
)

// DefaultLimit is the number of slots that an account has, across its gateways.
const DefaultLimit = 8

// Claim is an ApiKey that names a hash, with its Account if that exists.
type Claim struct {
	Key     *v1alpha1.ApiKey
	Account *v1alpha1.Account
}

// Rules is what admission depends on besides one account and its keys.
type Rules struct {
	// Limit is the number of slots.
	Limit int
	Now   time.Time
	// Claims lists the ApiKeys of the namespace that name hash.
	Claims func(hash v1alpha1.KeyHash) []Claim
}

// Admission is the next state of an account's slots.
type Admission struct {
	// Slots, by name, belong in the Account's status.
	Slots []v1alpha1.KeySlot
	// Waiting is the number of keys that lack only a slot.
	Waiting int
	// Until is when time alone changes the outcome. Zero: never.
	Until time.Time
}

// Admit gives out account's slots among its keys. Holders keep theirs, even
// above a lowered limit; free slots go to the oldest keys, then by name.
func (r Rules) Admit(account *v1alpha1.Account, keys []*v1alpha1.ApiKey) Admission {
	var next Admission
	held := r.held(account)
	var queue []*v1alpha1.ApiKey
	for _, key := range keys {
		if _, refused := r.refusal(key); refused {
			continue
		}
		next.Until = earlier(next.Until, NextExpiry(r.Now, key))
		if owns(key, slotNamed(held, key.Name)) {
			next.Slots = append(next.Slots, r.slotFor(key))
		} else {
			queue = append(queue, key)
		}
	}
	for _, slot := range held {
		restored := func(key *v1alpha1.ApiKey) bool { return key.Name == slot.Name }
		if slot.ReservedUntil != nil && r.Now.Before(slot.ReservedUntil.Time) && !slices.ContainsFunc(keys, restored) {
			next.Slots = append(next.Slots, slot)
			next.Until = earlier(next.Until, slot.ReservedUntil.Time)
		}
	}
	slices.SortFunc(queue, v1alpha1.Precedence)
	for _, key := range queue {
		if len(next.Slots) < r.Limit {
			next.Slots = append(next.Slots, r.slotFor(key))
		} else {
			next.Waiting++
		}
	}
	slices.SortFunc(next.Slots, func(a, b v1alpha1.KeySlot) int { return cmp.Compare(a.Name, b.Name) })
	return next
}

// AdmitAll does the operator's work on one namespace held in memory: it writes
// each account's status.keys, and returns the verdict on each key by name.
// Holders keep their slots only if accounts come with their earlier status.keys.
func AdmitAll(accounts []*v1alpha1.Account, keys []*v1alpha1.ApiKey, limit int, now time.Time) map[string]Verdict {
	accountNamed := make(map[string]*v1alpha1.Account, len(accounts))
	for _, account := range accounts {
		accountNamed[account.Name] = account
	}
	keysOf := map[string][]*v1alpha1.ApiKey{}
	claims := map[v1alpha1.KeyHash][]Claim{}
	for _, key := range keys {
		owner := key.Spec.AccountRef.Name
		keysOf[owner] = append(keysOf[owner], key)
		for _, hash := range Hashes(key) {
			claims[hash] = append(claims[hash], Claim{Key: key, Account: accountNamed[owner]})
		}
	}
	rules := Rules{Limit: limit, Now: now, Claims: func(hash v1alpha1.KeyHash) []Claim { return claims[hash] }}
	for _, account := range accounts {
		account.Status.Keys = rules.Admit(account, keysOf[account.Name]).Slots
	}
	verdicts := make(map[string]Verdict, len(keys))
	for _, key := range keys {
		verdicts[key.Name] = rules.Judge(accountNamed[key.Spec.AccountRef.Name], key)
	}
	return verdicts
}

// NextExpiry is the first of the keys' deadlines after now. Zero: there is none.
func NextExpiry(now time.Time, keys ...*v1alpha1.ApiKey) time.Time {
	var next time.Time
	for _, key := range keys {
		if at := key.Spec.ExpiresAt; at != nil && at.After(now) {
			next = earlier(next, at.Time)
		}
		if previous := key.Spec.Previous; previous != nil && previous.ExpiresAt.After(now) {
			next = earlier(next, previous.ExpiresAt.Time)
		}
	}
	return next
}

// Ended reports whether key needs no slot any more: it is revoked, expired or being deleted.
func Ended(key *v1alpha1.ApiKey, now time.Time) bool {
	return key.Spec.Revoked || key.DeletionTimestamp != nil || expired(key, now)
}

func expired(key *v1alpha1.ApiKey, now time.Time) bool {
	return key.Spec.ExpiresAt != nil && !key.Spec.ExpiresAt.After(now)
}

// owns knows a holder by its UID through a change of hash, and by its hash through a restore.
func owns(key *v1alpha1.ApiKey, slot *v1alpha1.KeySlot) bool {
	if slot == nil {
		return false
	}
	return slot.UID == key.UID || slices.ContainsFunc(Hashes(key), func(hash v1alpha1.KeyHash) bool { return admits(slot, hash) })
}

func (r Rules) slotFor(key *v1alpha1.ApiKey) v1alpha1.KeySlot {
	slot := v1alpha1.KeySlot{Name: key.Name, UID: key.UID, KeyHash: HashOf(key)}
	if old := previousHashOf(key); old != "" && key.Spec.Previous.ExpiresAt.After(r.Now) && !r.lacks(key, old) {
		slot.PreviousKeyHash = old
	}
	return slot
}
