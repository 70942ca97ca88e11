package keyrequest

import (
	"errors"
	"strings"
	"sync"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/postern-mcp/postern/api/v1alpha1"
	"github.com/postern-mcp/postern/internal/keyadmin"
	"github.com/postern-mcp/postern/internal/keys"
	"github.com/postern-mcp/postern/test/testenv"
	"github.com/postern-mcp/postern/test/testenv/kube"
)

func TestMain(m *testing.M) { kube.Main(m) }

var ada = Requester{Account: "acme", Source: "delegated", Subject: "ada", Roles: []string{"b", "a", "b"}}

// office is a desk in a namespace with no operator.
type office struct {
	*testing.T
	*Desk
	admin   client.Client
	account *v1alpha1.Account
}

func newOffice(t *testing.T) *office {
	cluster := kube.Shared(t)
	desk, err := New(cluster.Config, cluster.Namespace(t), "shop")
	o := &office{t, desk, cluster.Client, &v1alpha1.Account{ObjectMeta: metav1.ObjectMeta{Namespace: desk.namespace, Name: "acme"}}}
	testenv.Check(o, err)
	o.admissionWait = 50 * time.Millisecond
	testenv.Check(o, o.admin.Create(t.Context(), o.account))
	return o
}

func (o *office) wantState(state string) func(Ticket, error) Ticket {
	return func(ticket Ticket, err error) Ticket {
		o.Helper()
		if testenv.Check(o, err); ticket.State != state || ticket.Key.IsEmpty() == (state == keys.ReasonPending) {
			o.Fatalf("got %+v, want %s", ticket, state)
		}
		return ticket
	}
}

func (o *office) wantRefusal(text string) func(Ticket, error) {
	return func(ticket Ticket, err error) {
		o.Helper()
		if refusal, _ := errors.AsType[Refusal](err); !strings.Contains(string(refusal), text) || !ticket.Key.IsEmpty() {
			o.Fatalf("got %+v and %v, want a refusal with %q", ticket, err, text)
		}
	}
}

func (o *office) ask() client.ObjectKey {
	ticket := o.wantState(v1alpha1.ReasonAwaitingApproval)(o.Request(o.Context(), ada, "for\x1b[2J CI"))
	return client.ObjectKey{Namespace: o.namespace, Name: ticket.Name}
}

func TestOneRequestGivesOneKeyAfterApproval(t *testing.T) {
	o, ctx := newOffice(t), t.Context()
	o.wantRefusal("no open request")(o.Collect(ctx, ada, "shop_"))
	name := o.ask()
	if again := o.ask(); again != name {
		t.Fatalf("a second request, %s, was opened beside %s", again, name)
	}
	o.wantState(v1alpha1.ReasonAwaitingApproval)(o.Collect(ctx, ada, "shop_"))
	testenv.Check(o, keyadmin.Decide(ctx, o.admin, name, false))
	o.wantState(v1alpha1.ReasonDenied)(o.Collect(ctx, ada, "shop_"))
	testenv.Check(o, keyadmin.Decide(ctx, o.admin, name, true))
	for _, other := range []Requester{{"acme", "delegated", "ben", nil}, {"acme", "key", "ada", nil}, {"globex", "delegated", "ada", nil}} {
		o.wantRefusal("no open request")(o.Collect(ctx, other, "shop_"))
	}

	handed := make(chan Ticket, 10)
	var collectors sync.WaitGroup
	for range cap(handed) {
		collectors.Go(func() {
			if ticket, err := o.Collect(ctx, ada, "shop_"); !ticket.Key.IsEmpty() {
				handed <- ticket
			} else if ticket.State != v1alpha1.ReasonCollected {
				t.Errorf("a loser got %+v, %v", ticket, err)
			}
		})
	}
	collectors.Wait()
	if len(handed) != 1 {
		t.Fatalf("%d keys were handed over", len(handed))
	}
	ticket := o.wantState(keys.ReasonPending)(<-handed, nil)
	var request v1alpha1.ApiKeyRequest
	testenv.Check(o, o.admin.Get(ctx, name, &request))
	key, spec := ticket.Key.Reveal(), request.Spec
	if !strings.HasPrefix(key, "shop_") || spec.KeyHash != keys.Hash(key) || !strings.Contains(ticket.Message, "does not work yet") ||
		strings.Join(spec.Roles, ",") != "a,b" || spec.Purpose != "for [2J CI" {
		t.Errorf("got %+v for %+v", ticket, spec)
	}
	if keyadmin.Decide(ctx, o.admin, name, false) == nil {
		t.Error("a collected request was denied, as if that ended its key")
	}
}

func TestNoKeyIsHandedOverThatIsTooStrongOrCannotWork(t *testing.T) {
	o, ctx := newOffice(t), t.Context()
	testenv.Check(o, keyadmin.Decide(ctx, o.admin, o.ask(), true))
	demoted := ada
	demoted.Roles = []string{"a"}
	o.wantRefusal(`the role "b", which you no longer hold`)(o.Collect(ctx, demoted, ""))

	o.account.Status = v1alpha1.AccountStatus{MaxKeys: 1, Keys: []v1alpha1.KeySlot{{Name: "holder"}}}
	testenv.Check(o, o.admin.Status().Update(ctx, o.account))
	o.wantRefusal("all of its 1 keys")(o.Collect(ctx, ada, ""))
	testenv.Check(o, o.admin.Delete(ctx, o.account))
	o.wantRefusal("yours has none")(o.Collect(ctx, ada, ""))
	o.wantState(v1alpha1.ReasonAwaitingCollection)(o.Request(ctx, ada, ""))
}

func TestWhatCannotBeAsked(t *testing.T) {
	o, ctx := newOffice(t), t.Context()
	o.wantRefusal("need a cluster")((*Desk)(nil).Request(ctx, ada, ""))
	o.wantRefusal("yours has none")(o.Request(ctx, Requester{Source: "delegated", Subject: "ada"}, ""))
	o.wantRefusal("at most 512 characters")(o.Request(ctx, ada, strings.Repeat("é", 513)))

	testenv.Check(o, o.admin.Create(ctx, &v1alpha1.ApiKeyRequest{
		ObjectMeta: metav1.ObjectMeta{Namespace: o.namespace, Name: o.nameFor(ada)},
		Spec: v1alpha1.ApiKeyRequestSpec{
			GatewayRef: v1alpha1.LocalRef{Name: "shop"}, AccountRef: v1alpha1.LocalRef{Name: "globex"}, Source: "delegated", Subject: "ada",
		},
	}))
	o.wantRefusal("someone else's")(o.Collect(ctx, ada, ""))
}
