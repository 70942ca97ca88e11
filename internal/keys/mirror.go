package keys

import (
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/postern-mcp/postern/api/v1alpha1"
)

// RestoreGrace is how long a restored Account keeps a slot for an ApiKey that has not been restored yet.
const RestoreGrace = 15 * time.Minute

// annotationFormat starts each annotation that holds a list. Backups hold them, so every later release must read it.
const annotationFormat = "v1"

// writeWords gives "" for no words, which need no annotation.
func writeWords(words []string) string {
	if len(words) == 0 {
		return ""
	}
	return annotationFormat + " " + strings.Join(words, " ")
}

func readWords(annotation string) []string {
	if words := strings.Fields(annotation); len(words) > 0 && words[0] == annotationFormat {
		return words[1:]
	}
	return nil
}

// Mirror writes slots as the value of AdmittedKeysAnnotation: the format, then name=hash for each, apart by spaces.
func Mirror(slots []v1alpha1.KeySlot) string {
	words := make([]string, len(slots))
	for i, slot := range slots {
		words[i] = slot.Name + "=" + string(slot.KeyHash)
	}
	return writeWords(words)
}

// held lists the slots as they stand: those in status or, for an Account that
// has the mirror but never had a status, those that it had before the backup.
func (r Rules) held(account *v1alpha1.Account) []v1alpha1.KeySlot {
	if account.Status.ObservedGeneration != 0 || len(account.Status.Keys) != 0 {
		return account.Status.Keys
	}
	until := metav1.NewTime(r.Now.Add(RestoreGrace).Truncate(time.Second))
	var slots []v1alpha1.KeySlot
	for _, word := range readWords(account.Annotations[v1alpha1.AdmittedKeysAnnotation]) {
		name, hash, _ := strings.Cut(word, "=")
		// Anyone who can create an Account can write the annotation, so it cannot lift the limit.
		if name != "" && len(slots) < r.Limit && slotNamed(slots, name) == nil {
			slots = append(slots, v1alpha1.KeySlot{Name: name, KeyHash: canonical(v1alpha1.KeyHash(hash)), ReservedUntil: &until})
		}
	}
	return slots
}
