package keys_test

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"pgregory.net/rapid"

	"github.com/postern-mcp/postern/api/v1alpha1"
	"github.com/postern-mcp/postern/internal/keys"
	_ "github.com/postern-mcp/postern/test/testenv/seeded"
)

var epoch = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

func newAccount(name string) *v1alpha1.Account {
	return &v1alpha1.Account{ObjectMeta: metav1.ObjectMeta{Name: name}}
}

// newKey's key is its name.
func newKey(name, account string, second int) *v1alpha1.ApiKey {
	return &v1alpha1.ApiKey{
		ObjectMeta: metav1.ObjectMeta{Name: name, UID: types.UID(fmt.Sprint(name, second)), CreationTimestamp: metav1.NewTime(epoch.Add(time.Duration(second) * time.Second))},
		Spec:       v1alpha1.ApiKeySpec{AccountRef: v1alpha1.LocalRef{Name: account}, KeyHash: keys.Hash(name)},
	}
}

// admit returns the holders' names.
func admit(account *v1alpha1.Account, limit int, now time.Time, all ...*v1alpha1.ApiKey) string {
	keys.AdmitAll([]*v1alpha1.Account{account}, all, limit, now)
	account.Status.ObservedGeneration = 1
	var names []string
	for _, slot := range account.Status.Keys {
		names = append(names, slot.Name)
	}
	return strings.Join(names, " ")
}

func want[T any](t *testing.T, what string, got, wanted T) {
	t.Helper()
	if fmt.Sprint(got) != fmt.Sprint(wanted) {
		t.Errorf("%s: got %v, want %v", what, got, wanted)
	}
}

func TestMintAndHash(t *testing.T) {
	if key := keys.Mint("").Reveal(); !regexp.MustCompile(`^pst_[0-9a-f]{64}$`).MatchString(key) || key == keys.Mint("").Reveal() {
		t.Errorf("minted %s", key)
	}
	// The vector of FIPS 180-2.
	want(t, "hash", keys.Hash("abc"), "sha256:ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad")
}

func TestTheQueue(t *testing.T) {
	account, holder := newAccount("acme"), newKey("holder", "acme", 9)
	a, b, c := newKey("a", "acme", 2), newKey("b", "acme", 1), newKey("c", "acme", 1)
	want(t, "alone", admit(account, 1, epoch, holder), "holder")
	want(t, "older keys arrive", admit(account, 1, epoch, a, b, c, holder), "holder")
	want(t, "by age, then name", admit(account, 2, epoch, c, a, b, holder), "b holder")
	want(t, "a lowered limit", admit(account, 1, epoch, a, b, c, holder), "b holder")

	successor := newKey("holder", "acme", 10)
	successor.Spec.KeyHash = keys.Hash("another")
	want(t, "a new key under a holder's name", admit(account, 2, epoch, a, b, c, successor), "b c")
}

func TestALoweredLimitSaysHowManyKeysMustGo(t *testing.T) {
	account, waiting := newAccount("acme"), newKey("waiting", "acme", 9)
	all := []*v1alpha1.ApiKey{newKey("a", "acme", 1), newKey("b", "acme", 2), newKey("c", "acme", 3), waiting}
	admit(account, 3, epoch, all...)
	want(t, "the message", keys.AdmitAll([]*v1alpha1.Account{account}, all, 2, epoch)["waiting"].Message,
		`Account "acme" has 3 keys, above its limit of 2; revoke or delete 2, and the oldest waiting key takes the slot`)
}

func TestEditsBiteWithoutTheOperator(t *testing.T) {
	deadline := metav1.NewTime(epoch.Add(time.Hour))
	old := keys.Credential{Digest: sha256.Sum256([]byte("ci"))}
	for name, c := range map[string]struct {
		edit   func(*v1alpha1.ApiKey)
		wanted []keys.Credential
	}{
		"none":         {func(*v1alpha1.ApiKey) {}, []keys.Credential{old}},
		"revoked":      {func(key *v1alpha1.ApiKey) { key.Spec.Revoked = true }, nil},
		"deleting":     {func(key *v1alpha1.ApiKey) { key.DeletionTimestamp = &deadline }, nil},
		"another hash": {func(key *v1alpha1.ApiKey) { key.Spec.KeyHash = keys.Hash("new") }, nil},
		"year 1":       {func(key *v1alpha1.ApiKey) { key.Spec.ExpiresAt = &metav1.Time{} }, []keys.Credential{{Digest: old.Digest, NotAfter: time.Unix(0, 0)}}},
		"rotated, expiring before the overlap ends": {func(key *v1alpha1.ApiKey) {
			key.Spec.Previous = &v1alpha1.PreviousKey{KeyHash: key.Spec.KeyHash, ExpiresAt: metav1.NewTime(epoch.Add(2 * time.Hour))}
			key.Spec.KeyHash, key.Spec.ExpiresAt = keys.Hash("new"), &deadline
		}, []keys.Credential{{Digest: old.Digest, NotAfter: deadline.Time}}},
	} {
		account, key := newAccount("acme"), newKey("ci", "acme", 0)
		admit(account, 8, epoch, key)
		c.edit(key)
		want(t, name, keys.Working(account, key), c.wanted)
	}
}

// storedMirror is format 1 of the annotation, as backups hold it.
const storedMirror = "v1 abc=sha256:ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad lost="

func TestARestoredAccountKeepsItsHoldersSlots(t *testing.T) {
	account := newAccount("acme")
	account.Annotations = map[string]string{v1alpha1.AdmittedKeysAnnotation: storedMirror + " forged="}
	waiting, holder := newKey("waiting", "acme", 0), newKey("abc", "acme", 5)
	want(t, "a waiting key is restored first", admit(account, 2, epoch, waiting), "abc lost")
	want(t, "the mirror", keys.Mirror(account.Status.Keys), storedMirror)
	want(t, "then a holder", admit(account, 2, epoch, waiting, holder), "abc lost")
	want(t, "the holder's hashes", len(keys.Working(account, holder)), 1)
	want(t, "the other never comes", admit(account, 2, epoch.Add(keys.RestoreGrace), waiting, holder), "abc waiting")
}

// storedHashes is format 1 of the annotation of lost hashes, as backups hold it.
const storedHashes = "v1 sha256:ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"

func TestRestoredKeysRememberWhatTheyLost(t *testing.T) {
	want(t, "the annotation", keys.Annotation([]v1alpha1.KeyHash{keys.Hash("abc")}), storedHashes)
	key := newKey("abc", "acme", 5)
	key.Annotations = map[string]string{v1alpha1.LostKeyHashesAnnotation: storedHashes}
	want(t, "a lost hash", admit(newAccount("acme"), 8, epoch, key), "")

	revoked := newKey("copy", "acme", 0)
	revoked.Spec.KeyHash, revoked.Spec.Revoked = key.Spec.KeyHash, true
	key.Annotations, revoked.Annotations = nil, key.Annotations
	want(t, "a winner that is restored after its revoked copy", admit(newAccount("acme"), 8, epoch, revoked, key), "abc")
}

func TestAnyHistoryKeepsThePromises(t *testing.T) {
	const limit = 3
	rapid.Check(t, func(t *rapid.T) {
		accounts := []*v1alpha1.Account{newAccount("a"), newAccount("b")}
		var all []*v1alpha1.ApiKey
		before := map[string]keys.Verdict{}
		hash := rapid.Map(rapid.IntRange(0, 20), func(n int) v1alpha1.KeyHash { return keys.Hash(fmt.Sprint(n)) })
		for step := range 40 {
			touched := newKey(fmt.Sprint("k", step), rapid.SampledFrom(accounts).Draw(t, "account").Name, rapid.IntRange(0, 9).Draw(t, "age"))
			action := rapid.SampledFrom([]string{"create", "create", "create", "revoke", "rotate", "delete"}).Draw(t, "action")
			if action == "create" || len(all) == 0 {
				touched.Spec.KeyHash, all = hash.Draw(t, "hash"), append(all, touched)
			} else {
				i := rapid.IntRange(0, len(all)-1).Draw(t, "key")
				switch touched = all[i]; action {
				case "revoke":
					touched.Spec.Revoked = true
				case "rotate":
					touched.Spec.Previous = &v1alpha1.PreviousKey{KeyHash: touched.Spec.KeyHash, ExpiresAt: metav1.NewTime(epoch.Add(time.Hour))}
					touched.Spec.KeyHash = hash.Draw(t, "hash")
				default:
					all = slices.Delete(all, i, i+1)
				}
			}
			// One account's change can settle a dispute in the other, which the operator would then visit again.
			keys.AdmitAll(accounts, all, limit, epoch)
			verdicts := keys.AdmitAll(accounts, all, limit, epoch)

			users := map[[32]byte]string{}
			for _, key := range all {
				account := accounts[key.Spec.AccountRef.Name[0]-'a']
				working, verdict := keys.Working(account, key), verdicts[key.Name]
				for _, credential := range working {
					if other, taken := users[credential.Digest]; taken {
						t.Fatalf("%s and %s work with one hash", other, key.Name)
					}
					users[credential.Digest] = key.Name
				}
				switch {
				case len(account.Status.Keys) > limit:
					t.Fatalf("%d slots", len(account.Status.Keys))
				case verdict.Admitted() != (len(working) > 0), verdict.Reason == keys.ReasonPending:
					t.Fatalf("%s is %s, with %d working hashes", key.Name, verdict.Reason, len(working))
				case key != touched && before[key.Name].Admitted() && !verdict.Admitted():
					t.Fatalf("%s lost its slot to a change of %s", key.Name, touched.Name)
				}
			}
			before = verdicts
		}
	})
}
