package keys

import (
	"fmt"
	"slices"

	"github.com/postern-mcp/postern/api/v1alpha1"
)

// ReasonDuplicateExternalID says that callers meet another Account under this one's externalID.
const ReasonDuplicateExternalID = "DuplicateExternalID"

// Shadowed says why account is not the one that callers meet, of those sharing
// its externalID, itself included. It is empty if it is.
func Shadowed(account *v1alpha1.Account, sharing []*v1alpha1.Account) string {
	if account.Spec.ExternalID == "" || len(sharing) == 0 {
		return ""
	}
	winner := slices.MinFunc(sharing, v1alpha1.Precedence)
	if winner.Name == account.Name {
		return ""
	}
	return fmt.Sprintf("Account %q has the same externalID, and is the one that delegated and OIDC callers meet; give this one another, or delete it", winner.Name)
}
