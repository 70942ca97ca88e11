package controllers_test

import (
	"strings"
	"testing"
	"time"

	"github.com/postern-mcp/postern/api/v1alpha1"
	"github.com/postern-mcp/postern/internal/keys"
	"github.com/postern-mcp/postern/test/testenv"
)

// copied is a world where the key "original" works, and "copy" of another account names its hash.
func copied(t *testing.T) *world {
	w := acme(t)
	w.apply("Account", "globex", "")
	w.key("original", "acme")
	w.awaitWorking("original")
	w.generatedKey("copy", "globex", "keyHash: 'sha256:"+strings.ToUpper(string(keys.Hash("original"))[7:])+"'")
	awaitReason[v1alpha1.ApiKey](w, "copy", keys.ReasonDuplicateKeyHash, `"original"`)
	w.settle()
	w.awaitWorking("original")
	return w
}

func TestAKeyThatHasEndedDoesNotComeBackThroughItsCopy(t *testing.T) {
	t.Parallel()
	for name, edit := range map[string]string{
		"revoked":      "revoked: true",
		"expired":      "expiresAt: '2020-01-01T00:00:00Z'",
		"rotated away": hashOf("new"),
		"only deleted": "",
	} {
		t.Run(name, func(t *testing.T) {
			w := copied(t)
			w.stop()
			patch[v1alpha1.ApiKey](w, "original", "spec: {"+edit+"}")
			remove[v1alpha1.ApiKey](w, "original")
			awaitGone[v1alpha1.ApiKey](w, "original")
			w.start()
			awaitReason[v1alpha1.ApiKey](w, "copy", keys.ReasonDuplicateKeyHash, "Another ApiKey had")

			// As kubectl replace would.
			patch[v1alpha1.ApiKey](w, "copy", "metadata: {annotations: null}")
			w.settle()
			w.awaitWorking("")

			// As a backup and its restore would.
			saved := await[v1alpha1.ApiKey](w, "copy")
			remove[v1alpha1.ApiKey](w, "copy")
			restored := &v1alpha1.ApiKey{ObjectMeta: w.named("copy"), Spec: saved.Spec}
			restored.Annotations = saved.Annotations
			w.create(restored)
			awaitReason[v1alpha1.ApiKey](w, "copy", keys.ReasonDuplicateKeyHash)
			w.settle()
			w.awaitWorking("")

			w.key("copy", "globex")
			w.awaitWorking("copy")
		})
	}
}

func TestAKeyCanBeRenamed(t *testing.T) {
	w := copied(t)
	remove[v1alpha1.ApiKey](w, "original")
	remove[v1alpha1.ApiKey](w, "copy")
	w.generatedKey("copy", "acme", hashOf("original"))
	w.awaitWorking("copy")
}

func TestACopyDoesNotHarmTheOriginal(t *testing.T) {
	w := copied(t)
	w.key("original", "acme", "expiresAt: '2020-01-01T00:00:00Z'")
	awaitReason[v1alpha1.ApiKey](w, "original", keys.ReasonExpired)
	patch[v1alpha1.ApiKey](w, "copy", "spec: {revoked: true}")
	w.key("original", "acme")
	w.awaitWorking("original")
}

func TestARevokedKeyDoesNotComeBackAsAnothersPreviousKey(t *testing.T) {
	w := acme(t)
	w.key("leaked", "acme", "revoked: true")
	w.key("ci", "acme", "previous: {"+hashOf("leaked")+", expiresAt: '"+time.Now().Add(time.Hour).UTC().Format(time.RFC3339)+"'}")
	w.settle()
	remove[v1alpha1.ApiKey](w, "leaked")
	w.settle()
	key := awaitReason[v1alpha1.ApiKey](w, "ci", keys.ReasonAdmitted)
	testenv.Want(w, "working hashes", len(keys.Working(await[v1alpha1.Account](w, "acme"), key)), 1)
}
