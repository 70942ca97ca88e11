package controllers_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/postern-mcp/postern/api/v1alpha1"
	"github.com/postern-mcp/postern/internal/keys"
	"github.com/postern-mcp/postern/test/testenv"
)

func (w *world) request(name string) {
	w.apply("ApiKeyRequest", name, "gatewayRef: {name: shop}, accountRef: {name: acme}, source: oidc, subject: ann, roles: [reader]")
	awaitReason[v1alpha1.ApiKeyRequest](w, name, v1alpha1.ReasonAwaitingApproval, "postern key approve "+name)
}

func (w *world) decide(name string, verdict metav1.ConditionStatus) {
	w.eventually(func() error {
		request := await[v1alpha1.ApiKeyRequest](w, name)
		meta.SetStatusCondition(&request.Status.Conditions, metav1.Condition{Type: v1alpha1.ConditionApproved, Status: verdict, Reason: "Decided"})
		return w.Status().Update(w.Context(), request)
	})
}

func TestAnApprovedRequestMakesOneKeyUnderTheCap(t *testing.T) {
	w := acme(t)
	w.fill()
	w.request("ann")
	w.decide("ann", metav1.ConditionTrue)
	awaitReason[v1alpha1.ApiKeyRequest](w, "ann", v1alpha1.ReasonAwaitingCollection)

	patch[v1alpha1.ApiKeyRequest](w, "ann", "spec: {"+hashOf("ann's")+"}")
	if err := tryPatch[v1alpha1.ApiKeyRequest](w, "ann", "spec: {"+hashOf("another")+"}"); err == nil || !strings.Contains(err.Error(), "set once") {
		t.Errorf("a second collection: %v", err)
	}
	awaitReason[v1alpha1.ApiKeyRequest](w, "ann", keys.ReasonKeyLimitReached)
	remove[v1alpha1.ApiKey](w, "h1")
	name := awaitReason[v1alpha1.ApiKeyRequest](w, "ann", v1alpha1.ReasonCollected).Status.KeyName
	key := awaitReason[v1alpha1.ApiKey](w, name, keys.ReasonAdmitted)
	testenv.Want(w, "the key", fmt.Sprint(key.Spec.Subject, key.Spec.Roles, key.Spec.KeyHash, key.OwnerReferences), fmt.Sprint("ann[reader]", keys.Hash("ann's"), "[]"))

	remove[v1alpha1.ApiKey](w, name)
	awaitGone[v1alpha1.ApiKeyRequest](w, "ann")
	w.settle()
	awaitGone[v1alpha1.ApiKey](w, name)
}

func TestStaleRequestsAreDeleted(t *testing.T) {
	w := acme(t)
	for _, name := range []string{"ignored", "denied", "forgotten", "collected"} {
		w.request(name)
	}
	w.decide("denied", metav1.ConditionFalse)
	w.decide("forgotten", metav1.ConditionTrue)
	w.decide("collected", metav1.ConditionTrue)
	patch[v1alpha1.ApiKeyRequest](w, "collected", "spec: {"+hashOf("key")+"}")
	key := awaitReason[v1alpha1.ApiKeyRequest](w, "collected", v1alpha1.ReasonCollected).Status.KeyName

	w.skipAhead(2 * time.Hour)
	awaitGone[v1alpha1.ApiKeyRequest](w, "collected")
	awaitReason[v1alpha1.ApiKeyRequest](w, "denied", v1alpha1.ReasonDenied)
	w.skipAhead(24 * time.Hour)
	awaitGone[v1alpha1.ApiKeyRequest](w, "denied")
	awaitReason[v1alpha1.ApiKeyRequest](w, "forgotten", v1alpha1.ReasonAwaitingCollection)
	w.skipAhead(7 * 24 * time.Hour)
	awaitGone[v1alpha1.ApiKeyRequest](w, "ignored")
	awaitGone[v1alpha1.ApiKeyRequest](w, "forgotten")
	w.awaitWorking(key)
}
