package auth

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/postern-mcp/postern/api/v1alpha1"
	"github.com/postern-mcp/postern/internal/keys"
	"github.com/postern-mcp/postern/test/testenv"
)

// trusting is in front of an API that takes any token for a caller of the account 7.
func trusting(t *testing.T) *Authenticator {
	return delegating(t, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, `{"account":7,"subject":"ada"}`) })
}

// meets returns the Account of whoever sends token, or nil if they are refused.
func meets(t *testing.T, a *Authenticator, token string) *Account {
	_, account, _ := a.Authenticate(t.Context(), &Attempt{Header: http.Header{"Authorization": {"Bearer " + token}}})
	return account
}

func TestAKeyThatDoesNotWorkIsNotOfferedToTheUpstream(t *testing.T) {
	key := func(token, account string) *v1alpha1.ApiKey {
		return &v1alpha1.ApiKey{ObjectMeta: metav1.ObjectMeta{Name: token}, Spec: v1alpha1.ApiKeySpec{AccountRef: v1alpha1.LocalRef{Name: account}, KeyHash: keys.Hash(token)}}
	}
	past := metav1.Unix(1, 0)
	revoked, expired, rotated := key("revoked", "acme"), key("expired", "acme"), key("rotated", "acme")
	revoked.Spec.Revoked, expired.Spec.ExpiresAt = true, &past
	rotated.Spec.Previous, rotated.Status.GeneratedKeyHash = &v1alpha1.PreviousKey{KeyHash: keys.Hash("previous"), ExpiresAt: past}, keys.Hash("generated")
	a, acme := trusting(t), &v1alpha1.Account{ObjectMeta: metav1.ObjectMeta{Name: "acme"}}
	owned := []*v1alpha1.ApiKey{revoked, expired, rotated, key("waiting", "acme")}
	keys.AdmitAll([]*v1alpha1.Account{acme}, owned, 1, time.Now())
	a.directory.SetAccount("acme", acme, owned)
	a.directory.SetAccount("gone", nil, []*v1alpha1.ApiKey{key("orphan", "gone")})
	// A duplicate that comes and goes takes nothing with it.
	a.directory.SetAccount("other", nil, []*v1alpha1.ApiKey{key("revoked", "other"), key("deleted", "other")})
	a.directory.SetAccount("other", nil, nil)

	for _, token := range []string{"revoked", "expired", "previous", "generated", "waiting", "orphan"} {
		testenv.Want(t, token, meets(t, a, token), nil)
	}
	testenv.Want(t, "a key that works", meets(t, a, "rotated").Name, "acme")
	testenv.Want(t, "a token that no ApiKey names", meets(t, a, "deleted"), noAccount)
}

func TestTheOldestAccountHasASharedExternalIDAndAnyCanPauseIt(t *testing.T) {
	a := trusting(t)
	set := func(name string, second int64, paused bool) {
		a.directory.SetAccount(name, &v1alpha1.Account{
			ObjectMeta: metav1.ObjectMeta{Name: name, CreationTimestamp: metav1.Unix(second, 0)},
			Spec:       v1alpha1.AccountSpec{ExternalID: "7", Paused: paused},
		}, nil)
	}
	set("c", 1, false)
	set("a", 2, false)
	testenv.Want(t, "by age", *meets(t, a, "token"), Account{Name: "c"})
	set("b", 1, false)
	testenv.Want(t, "then by name", *meets(t, a, "token"), Account{Name: "b"})
	set("a", 2, true)
	testenv.Want(t, "a loser's pause", *meets(t, a, "token"), Account{Name: "b", Paused: true})
	set("a", 2, false)
	a.directory.SetAccount("b", nil, nil)
	testenv.Want(t, "the winner goes", *meets(t, a, "token"), Account{Name: "c"})
}
