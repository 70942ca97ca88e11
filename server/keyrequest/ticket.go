package keyrequest

import (
	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/postern-mcp/postern/api/v1alpha1"
	"github.com/postern-mcp/postern/internal/secret"
)

// Ticket is what a requester is told.
type Ticket struct {
	// Name of the ApiKeyRequest.
	Name string
	// State is AwaitingApproval, Denied, AwaitingCollection or Collected. Beside
	// a Key that does not work yet, it is the reason why.
	State   string
	Message string
	// Key is set in one Ticket only.
	Key secret.Value
}

// ticketFor reads spec and verdict rather than Ready, which lags while the operator is away.
func ticketFor(request *v1alpha1.ApiKeyRequest) Ticket {
	ticket := Ticket{Name: request.Name}
	switch conditions := request.Status.Conditions; {
	case request.Spec.KeyHash != "":
		ticket.State = v1alpha1.ReasonCollected
		ticket.Message = "The key has been collected, and is not shown again. You can ask for another an hour after that."
	case meta.IsStatusConditionTrue(conditions, v1alpha1.ConditionApproved):
		ticket.State, ticket.Message = v1alpha1.ReasonAwaitingCollection, "The request is approved. Collect the key."
	case meta.IsStatusConditionFalse(conditions, v1alpha1.ConditionApproved):
		ticket.State, ticket.Message = v1alpha1.ReasonDenied, "The request was denied. You can ask again a day after that."
	default:
		ticket.State = v1alpha1.ReasonAwaitingApproval
		ticket.Message = "An administrator must approve the request, with: postern key approve " + request.Name + " -n " + request.Namespace
	}
	return ticket
}
