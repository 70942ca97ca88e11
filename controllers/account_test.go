package controllers_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"
	watchtools "k8s.io/client-go/tools/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/postern-mcp/postern/api/v1alpha1"
	"github.com/postern-mcp/postern/internal/keys"
	"github.com/postern-mcp/postern/test/testenv"
)

// acme is a running world with the gateway shop and the account acme.
func acme(t *testing.T) *world {
	w := operated(t)
	w.shop(plainUpstream, tools("orders"), "auth: {apiKeys: {prefix: shop_}}")
	w.apply("Account", "acme", "")
	awaitReason[v1alpha1.Account](w, "acme", "Active")
	return w
}

// fill gives acme's eight slots to the keys h1 to h8.
func (w *world) fill() {
	for i := range 8 {
		w.key(fmt.Sprint("h", i+1), "acme")
	}
	w.awaitWorking("h1 h2 h3 h4 h5 h6 h7 h8")
}

// watchRevisions follows every revision of an account. Its result waits for the
// latest, and returns the most slots that any of them listed.
func (w *world) watchRevisions(name string) (mostSlots func() int) {
	source := &cache.ListWatch{WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
		return w.Watch(ctx, &v1alpha1.AccountList{}, &client.ListOptions{Namespace: w.namespace, Raw: &options})
	}}
	revisions, err := watchtools.NewRetryWatcherWithContext(w.Context(), await[v1alpha1.Account](w, name).ResourceVersion, source)
	testenv.Check(w, err)
	var most int
	var latest string
	var mutex sync.Mutex
	go func() {
		for event := range revisions.ResultChan() {
			if account, ok := event.Object.(*v1alpha1.Account); ok {
				mutex.Lock()
				most, latest = max(most, len(account.Status.Keys)), account.ResourceVersion
				mutex.Unlock()
			}
		}
	}()
	return func() (slots int) {
		w.eventually(func() error {
			current := await[v1alpha1.Account](w, name).ResourceVersion
			mutex.Lock()
			defer mutex.Unlock()
			slots = most
			return testenv.Equal("the last revision seen", latest, current)
		})
		return slots
	}
}

func TestFiftyKeysAtOnce(t *testing.T) {
	for name, disturb := range map[string]func(*world) (mend func()){
		"undisturbed": func(*world) func() { return func() {} },
		// As if two replicas both believed that they led.
		"two operators": func(w *world) func() { w.start(); return func() {} },
		"killed halfway": func(w *world) func() {
			w.crashAfter.Store(w.settle() + 30)
			return func() {
				w.eventually(func() error { return testenv.Equal("crashed", w.writes.Load() > w.crashAfter.Load(), true) })
				w.stop()
				w.crashAfter.Store(0)
				w.start()
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := acme(t)
			mostSlots := w.watchRevisions("acme")
			mend := disturb(w)
			var creating sync.WaitGroup
			for i := range 50 {
				creating.Go(func() {
					if err := w.tryApply("ApiKey", fmt.Sprintf("k%02d", i), "accountRef: {name: acme}, gatewayRef: {name: shop}"); err != nil {
						t.Error(err)
					}
				})
			}
			creating.Wait()
			mend()

			w.eventually(func() error { return testenv.Equal("working keys", len(w.working()), 8) })
			holders := w.working()
			var oldestWaiting *v1alpha1.ApiKey
			for i := range 50 {
				name, reason := fmt.Sprintf("k%02d", i), keys.ReasonKeyLimitReached
				if slices.Contains(holders, name) {
					reason = keys.ReasonAdmitted
				}
				key := awaitReason[v1alpha1.ApiKey](w, name, reason)
				testenv.Want(w, "the hash of "+name, keys.Hash(string(await[corev1.Secret](w, name+"-apikey").Data["key"])), keys.HashOf(key))
				if reason != keys.ReasonAdmitted && (oldestWaiting == nil || key.CreationTimestamp.Before(&oldestWaiting.CreationTimestamp)) {
					oldestWaiting = key
				}
			}
			w.eventually(func() error {
				status := await[v1alpha1.Account](w, "acme").Status
				return testenv.Equal("slots and waiting", fmt.Sprint(status.Slots, " ", status.Waiting), "8/8 42")
			})

			remove[v1alpha1.ApiKey](w, holders[0])
			w.awaitWorking(strings.Join(slices.Sorted(slices.Values(append(holders[1:], oldestWaiting.Name))), " "))
			testenv.Want(w, "most slots in any revision", mostSlots(), 8)
		})
	}
}

func TestEndedKeysFreeTheirSlots(t *testing.T) {
	w := acme(t)
	w.fill()
	w.key("w1", "acme")
	w.key("w2", "acme")
	awaitReason[v1alpha1.ApiKey](w, "w2", keys.ReasonKeyLimitReached, "8 keys")

	w.key("h1", "acme", "revoked: true")
	awaitReason[v1alpha1.ApiKey](w, "h1", keys.ReasonRevoked)
	awaitReason[v1alpha1.ApiKey](w, "w1", keys.ReasonAdmitted)

	// No event marks an expiry.
	w.key("h2", "acme", "expiresAt: '"+time.Now().Add(2*time.Second).UTC().Format(time.RFC3339)+"'")
	awaitReason[v1alpha1.ApiKey](w, "h2", keys.ReasonExpired)
	w.awaitWorking("h3 h4 h5 h6 h7 h8 w1 w2")
}

func TestAnAccountSaysThatAnOlderOneHasItsExternalID(t *testing.T) {
	w := acme(t)
	w.apply("Account", "globex", "externalID: '7'")
	w.key("ci", "globex")
	awaitReason[v1alpha1.Account](w, "globex", "Active")
	w.apply("Account", "acme", "externalID: '7'")
	awaitReason[v1alpha1.Account](w, "globex", keys.ReasonDuplicateExternalID, `"acme"`)
	awaitReason[v1alpha1.Account](w, "acme", "Active")
	w.awaitWorking("ci")
	w.apply("Account", "acme", "externalID: '8'")
	awaitReason[v1alpha1.Account](w, "globex", "Active")
}

func TestKeysFollowTheirAccountAndGateway(t *testing.T) {
	w := operated(t)
	w.key("ci", "acme")
	awaitReason[v1alpha1.ApiKey](w, "ci", keys.ReasonAccountNotFound)
	w.apply("Account", "acme", "paused: true")
	awaitReason[v1alpha1.Account](w, "acme", "Paused")
	awaitReason[v1alpha1.ApiKey](w, "ci", "GatewayNotFound")
	w.shop(plainUpstream, tools("orders"))
	awaitReason[v1alpha1.ApiKey](w, "ci", keys.ReasonAdmitted)

	remove[v1alpha1.MCPGateway](w, "shop")
	awaitReason[v1alpha1.ApiKey](w, "ci", "GatewayNotFound")
	remove[v1alpha1.Account](w, "acme")
	testenv.Want(w, "working keys", len(w.working()), 0)
	awaitReason[v1alpha1.ApiKey](w, "ci", keys.ReasonAccountNotFound)
}

func TestARotationKeepsItsSlotInAFullAccount(t *testing.T) {
	w := acme(t)
	w.fill()
	w.key("a-waiting", "acme")
	deadline := time.Now().Add(time.Hour).UTC().Format(time.RFC3339)
	w.generatedKey("h1", "acme", hashOf("new"), "previous: {"+hashOf("h1")+", expiresAt: '"+deadline+"'}")
	key := awaitReason[v1alpha1.ApiKey](w, "h1", keys.ReasonAdmitted)
	hashes := func(count int) {
		w.eventually(func() error {
			return testenv.Equal("hashes", len(keys.Working(await[v1alpha1.Account](w, "acme"), key)), count)
		})
	}
	hashes(2)
	w.skipAhead(2 * time.Hour)
	hashes(1)
	w.awaitWorking("h1 h2 h3 h4 h5 h6 h7 h8")
}
