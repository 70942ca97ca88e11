package auth

import (
	"cmp"
	"crypto/sha256"
	"slices"
	"sync"
	"time"

	"github.com/postern-mcp/postern/api/v1alpha1"
	"github.com/postern-mcp/postern/internal/keys"
	"github.com/postern-mcp/postern/server/limit"
)

// Account is the state of a caller's Account resource.
type Account struct {
	// Name is empty if the caller has no such resource.
	Name              string
	Paused, Disabled  bool
	RequestsPerMinute int
}

var noAccount = &Account{}

type digest = [sha256.Size]byte

// Directory knows the working keys and the accounts. Reading takes no lock, and
// a change costs only as much as its account has keys.
type Directory struct {
	grants     sync.Map // digest → *grant
	byExternal sync.Map // externalID → *Account

	mu       sync.Mutex
	accounts map[string]*entry
	sharing  map[string][]*Account // by externalID
}

type grant struct {
	caller   *Caller
	account  *Account
	notAfter time.Time
}

// entry is what one account has put into the directory.
type entry struct {
	account    *Account
	externalID string
	grants     map[digest]*grant
}

// NewDirectory returns an empty directory.
func NewDirectory() *Directory {
	return &Directory{accounts: map[string]*entry{}, sharing: map[string][]*Account{}}
}

// SetAccount replaces all that is known of one account. It is nil once deleted.
func (d *Directory) SetAccount(name string, account *v1alpha1.Account, apiKeys []*v1alpha1.ApiKey) {
	d.mu.Lock()
	defer d.mu.Unlock()
	old, fresh := cmp.Or(d.accounts[name], &entry{}), &entry{}
	if delete(d.accounts, name); account != nil {
		fresh = newEntry(account, apiKeys)
		d.accounts[name] = fresh
	}
	// The new go in before the old go out, so that a key that stays is never missing.
	for hash, grant := range fresh.grants {
		d.grants.Store(hash, grant)
	}
	for hash, grant := range old.grants {
		d.grants.CompareAndDelete(hash, grant)
	}
	d.share(fresh.externalID, func(all []*Account) []*Account { return append(all, fresh.account) })
	d.share(old.externalID, func(all []*Account) []*Account {
		return slices.DeleteFunc(all, func(a *Account) bool { return a == old.account })
	})
}

func newEntry(account *v1alpha1.Account, apiKeys []*v1alpha1.ApiKey) *entry {
	spec := account.Spec
	e := &entry{externalID: spec.ExternalID, grants: map[digest]*grant{}, account: &Account{
		Name: account.Name, Paused: spec.Paused, Disabled: spec.PublicAPI == v1alpha1.PublicAPIDisabled, RequestsPerMinute: int(spec.RequestsPerMinute),
	}}
	for _, key := range apiKeys {
		for _, credential := range keys.Working(account, key) {
			caller := newCaller(SourceKey, account.EffectiveID(), cmp.Or(key.Spec.Subject, key.Name), key.Spec.Roles)
			caller.KeyName, caller.Quota, caller.RequestsPerMinute = key.Name, limit.ForKey(key.Name), int(key.Spec.RequestsPerMinute)
			e.grants[credential.Digest] = &grant{caller: caller, account: e.account, notAfter: credential.NotAfter}
		}
	}
	return e
}

// share changes who holds an externalID. Of several holders the first by name
// counts, but any of them can pause.
func (d *Directory) share(externalID string, change func([]*Account) []*Account) {
	if externalID == "" {
		return
	}
	holders := change(d.sharing[externalID])
	if len(holders) == 0 {
		delete(d.sharing, externalID)
		d.byExternal.Delete(externalID)
		return
	}
	d.sharing[externalID] = holders
	merged := *slices.MinFunc(holders, func(a, b *Account) int { return cmp.Compare(a.Name, b.Name) })
	for _, holder := range holders {
		merged.Paused, merged.Disabled = merged.Paused || holder.Paused, merged.Disabled || holder.Disabled
	}
	d.byExternal.Store(externalID, &merged)
}

func (d *Directory) grantOf(hash digest) *grant {
	found, _ := d.grants.Load(hash)
	grant, _ := found.(*grant)
	return grant
}

// accountOf is how delegated and OIDC callers meet an Account.
func (d *Directory) accountOf(caller *Caller) *Account {
	if account, found := d.byExternal.Load(caller.Account); found {
		return account.(*Account)
	}
	return noAccount
}
