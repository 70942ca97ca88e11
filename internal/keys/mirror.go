package keys

import (
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/postern-mcp/postern/api/v1alpha1"
)

// RestoreGrace is how long a restored Account keeps a slot for an ApiKey that has not been restored yet.
const RestoreGrace = 15 * time.Minute

// mirrorFormat starts the annotation. Backups hold it, so every later release must read it.
const mirrorFormat = "v1"

// Mirror writes slots as the value of AdmittedKeysAnnotation: the format, then
// name=hash for each, apart by spaces. No slots need no annotation, and give "".
func Mirror(slots []v1alpha1.KeySlot) string {
	if len(slots) == 0 {
		return ""
	}
	words := []string{mirrorFormat}
	for _, slot := range slots {
		words = append(words, slot.Name+"="+string(slot.KeyHash))
	}
	return strings.Join(words, " ")
}

// held lists the slots as they stand: those in status or, for an Account that
// has the mirror but never had a status, those that it had before the backup.
func (r Rules) held(account *v1alpha1.Account) []v1alpha1.KeySlot {
	if account.Status.ObservedGeneration != 0 || len(account.Status.Keys) != 0 {
		return account.Status.Keys
	}
	words := strings.Fields(account.Annotations[v1alpha1.AdmittedKeysAnnotation])
	if len(words) == 0 || words[0] != mirrorFormat {
		return nil
	}
	until := metav1.NewTime(r.Now.Add(RestoreGrace).Truncate(time.Second))
	var slots []v1alpha1.KeySlot
	for _, word := range words[1:] {
		name, hash, _ := strings.Cut(word, "=")
		// Anyone who can create an Account can write the annotation, so it cannot lift the limit.
		if name != "" && len(slots) < r.Limit && slotNamed(slots, name) == nil {
			slots = append(slots, v1alpha1.KeySlot{Name: name, KeyHash: canonical(v1alpha1.KeyHash(hash)), ReservedUntil: &until})
		}
	}
	return slots
}
