package inspect

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/postern-mcp/postern/api/v1alpha1"
)

// Account is an Account and its slots.
type Account struct {
	Namespace  string      `json:"namespace"`
	Name       string      `json:"name"`
	ExternalID string      `json:"externalID,omitempty"`
	CreatedAt  metav1.Time `json:"createdAt"`
	// State is Active, Paused or PublicAPIDisabled.
	State   string `json:"state"`
	Keys    int    `json:"keys"`
	MaxKeys int32  `json:"maxKeys"`
	Waiting int32  `json:"waiting"`
	// Warning says why an Active account is not Ready.
	Warning string `json:"warning,omitempty"`

	readiness Readiness
}

// Accounts lists the accounts.
func (c *Cluster) Accounts(ctx context.Context) ([]Account, error) {
	return c.accountsIn(ctx, c.Namespace)
}

func (c *Cluster) accountsIn(ctx context.Context, namespace string) ([]Account, error) {
	var list v1alpha1.AccountList
	if err := c.Client.List(ctx, &list, client.InNamespace(namespace)); err != nil {
		return nil, err
	}
	accounts := make([]Account, len(list.Items))
	for i, account := range list.Items {
		accounts[i] = Account{
			Namespace: account.Namespace, Name: account.Name, ExternalID: account.Spec.ExternalID, CreatedAt: account.CreationTimestamp,
			State: account.State(), Keys: len(account.Status.Keys), MaxKeys: account.Status.MaxKeys, Waiting: account.Status.Waiting,
			readiness: readiness(&account, account.Status.ObservedGeneration, account.Status.Conditions),
		}
		if a := &accounts[i]; a.State == v1alpha1.ReasonActive && !a.readiness.Ready {
			a.Warning = a.readiness.Message
		}
	}
	return accounts, nil
}
