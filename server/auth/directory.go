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

// Directory knows the keys and the accounts. Reading takes no lock, and a change
// costs only as much as its account has keys.
type Directory struct {
	grants     sync.Map // digest → *grant
	named      sync.Map // digest → int: how many ApiKeys name it, working or not
	byExternal sync.Map // externalID → *Account

	mu       sync.Mutex
	accounts map[string]*entry
	sharing  map[string][]*entry // by externalID
}

type grant struct {
	caller   *Caller
	account  *Account
	notAfter time.Time
}

// entry is what one account has put into the directory. Without an Account it has only digests.
type entry struct {
	resource   *v1alpha1.Account
	account    *Account
	externalID string
	grants     map[digest]*grant
	digests    []digest
}

// NewDirectory returns an empty directory.
func NewDirectory() *Directory {
	return &Directory{accounts: map[string]*entry{}, sharing: map[string][]*entry{}}
}

// SetAccount replaces all that is known of one account. It is nil once deleted.
func (d *Directory) SetAccount(name string, account *v1alpha1.Account, apiKeys []*v1alpha1.ApiKey) {
	d.mu.Lock()
	defer d.mu.Unlock()
	old, fresh := cmp.Or(d.accounts[name], &entry{}), newEntry(account, apiKeys)
	if d.accounts[name] = fresh; account == nil && len(apiKeys) == 0 {
		delete(d.accounts, name)
	}
	// The new go in before the old go out, so that a key that stays is never missing.
	d.count(fresh.digests, +1)
	for hash, grant := range fresh.grants {
		d.grants.Store(hash, grant)
	}
	for hash, grant := range old.grants {
		d.grants.CompareAndDelete(hash, grant)
	}
	d.count(old.digests, -1)
	d.share(fresh.externalID, func(all []*entry) []*entry { return append(all, fresh) })
	d.share(old.externalID, func(all []*entry) []*entry {
		return slices.DeleteFunc(all, func(e *entry) bool { return e == old })
	})
}

func newEntry(account *v1alpha1.Account, apiKeys []*v1alpha1.ApiKey) *entry {
	e := &entry{resource: account, grants: map[digest]*grant{}}
	if account != nil {
		spec := account.Spec
		e.externalID, e.account = spec.ExternalID, &Account{
			Name: account.Name, Paused: spec.Paused, Disabled: spec.PublicAPI == v1alpha1.PublicAPIDisabled, RequestsPerMinute: int(spec.RequestsPerMinute),
		}
	}
	for _, key := range apiKeys {
		e.digests = append(e.digests, keys.Digests(key)...)
		for _, credential := range keys.Working(account, key) {
			caller := newCaller(sourceKey, account.EffectiveID(), cmp.Or(key.Spec.Subject, key.Name), key.Spec.Roles)
			caller.KeyName, caller.Quota, caller.RequestsPerMinute = key.Name, limit.ForKey(key.Name), int(key.Spec.RequestsPerMinute)
			e.grants[credential.Digest] = &grant{caller: caller, account: e.account, notAfter: credential.NotAfter}
		}
	}
	return e
}

func (d *Directory) count(digests []digest, change int) {
	for _, hash := range digests {
		stored, _ := d.named.Load(hash)
		if n, _ := stored.(int); n+change > 0 {
			d.named.Store(hash, n+change)
		} else {
			d.named.Delete(hash)
		}
	}
}

// share changes who holds an externalID. Of several holders the oldest counts, but any of them can pause.
func (d *Directory) share(externalID string, change func([]*entry) []*entry) {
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
	merged := *slices.MinFunc(holders, func(a, b *entry) int { return v1alpha1.Precedence(a.resource, b.resource) }).account
	for _, holder := range holders {
		merged.Paused, merged.Disabled = merged.Paused || holder.account.Paused, merged.Disabled || holder.account.Disabled
	}
	d.byExternal.Store(externalID, &merged)
}

// knows reports whether any ApiKey of the gateway names hash.
func (d *Directory) knows(hash digest) bool {
	_, found := d.named.Load(hash)
	return found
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
