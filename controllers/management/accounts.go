package management

import (
	"context"
	"fmt"
	"net/http"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/postern-mcp/postern/api/v1alpha1"
	"github.com/postern-mcp/postern/internal/keyadmin"
	"github.com/postern-mcp/postern/internal/keys"
)

type accountView struct {
	Name       string `json:"name"`
	ExternalID string `json:"externalID,omitempty"`
	Paused     bool   `json:"paused"`
	Disabled   bool   `json:"disabled"`
	Keys       int    `json:"keys"`
	MaxKeys    int32  `json:"maxKeys"`
}

func viewOfAccount(account *v1alpha1.Account) *accountView {
	return &accountView{
		Name:       account.Name,
		ExternalID: account.Spec.ExternalID,
		Paused:     account.Spec.Paused,
		Disabled:   account.Spec.PublicAPI == v1alpha1.PublicAPIDisabled,
		Keys:       len(account.Status.Keys),
		MaxKeys:    account.Status.MaxKeys,
	}
}

// name checks the path parameter that names a resource.
func (c *call) name(parameter string) (client.ObjectKey, error) {
	name := client.ObjectKey{Namespace: c.gateway.Namespace, Name: c.PathValue(parameter)}
	if faults := validation.IsDNS1123Subdomain(name.Name); len(faults) > 0 {
		return name, invalid("%s: %s", parameter, faults[0])
	}
	return name, nil
}

func (c *call) account() (*v1alpha1.Account, error) {
	var account v1alpha1.Account
	name, err := c.name("account")
	if err == nil {
		err = c.Live.Get(c.Context(), name, &account)
	}
	return &account, err
}

func (c *call) getAccount() (int, *accountView, error) {
	account, err := c.account()
	return http.StatusOK, viewOfAccount(account), err
}

// putAccount changes no account that exists: its externalID decides whose data its keys reach.
func (c *call) putAccount() (int, *accountView, error) {
	name, err := c.name("account")
	if err != nil {
		return 0, nil, err
	}
	body, err := decode[struct {
		ExternalID string `json:"externalID"`
	}](c.Request)
	if err != nil {
		return 0, nil, err
	}
	account := &v1alpha1.Account{
		ObjectMeta: metav1.ObjectMeta{Namespace: name.Namespace, Name: name.Name},
		Spec:       v1alpha1.AccountSpec{ExternalID: body.ExternalID},
	}
	status := http.StatusOK
	if _, err = c.account(); apierrors.IsNotFound(err) {
		if err = c.createAlone(account); err == nil {
			status = http.StatusCreated
		}
	}
	if client.IgnoreAlreadyExists(err) != nil {
		return 0, nil, err
	}

	// Once the leader has seen the account, the caller's next call can make its first key.
	ctx, cancel := context.WithTimeout(c.Context(), keyadmin.Patience)
	defer cancel()
	if !keyadmin.Poll(ctx, func() bool { return c.Live.Get(ctx, name, account) == nil && account.Status.ObservedGeneration > 0 }) {
		return 0, nil, ctx.Err()
	}
	if account.Spec.ExternalID != body.ExternalID {
		return 0, nil, refuse(http.StatusConflict, "AccountExists", "the account exists with another externalID")
	}
	return status, viewOfAccount(account), nil
}

// createAlone makes account unless another has its ID. It looks again afterwards,
// since another replica may have made one meanwhile. Both may then give way.
func (c *call) createAlone(account *v1alpha1.Account) error {
	// A caller that leaves must not stop this between the creation and the second look.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(c.Context()), keyadmin.Patience)
	defer cancel()
	if err := c.checkIDIsFree(ctx, account); err != nil {
		return err
	}
	if err := c.Client.Create(ctx, account); err != nil {
		return err
	}
	taken := c.checkIDIsFree(ctx, account)
	if taken != nil {
		if err := c.Client.Delete(ctx, account, client.Preconditions{UID: &account.UID}); client.IgnoreNotFound(err) != nil {
			return fmt.Errorf("Account %q may share its ID with another and is left behind, so delete it: %w", account.Name, err)
		}
	}
	return taken
}

func (c *call) checkIDIsFree(ctx context.Context, account *v1alpha1.Account) error {
	var all v1alpha1.AccountList
	if err := c.Live.List(ctx, &all, client.InNamespace(account.Namespace)); err != nil {
		return err
	}
	for i := range all.Items {
		if other := &all.Items[i]; other.Name != account.Name && other.EffectiveID() == account.EffectiveID() {
			return refuse(http.StatusConflict, "ExternalIDTaken", "upstreams already know the account %q as %q; choose another externalID", other.Name, other.EffectiveID())
		}
	}
	return nil
}

func (c *call) pause() (int, *accountView, error)  { return c.setPaused(true) }
func (c *call) resume() (int, *accountView, error) { return c.setPaused(false) }

// setPaused refuses an account that other gateways' keys use, since a pause holds on all of them.
func (c *call) setPaused(paused bool) (int, *accountView, error) {
	account, owned, err := c.accountWithKeys()
	if err != nil {
		return 0, nil, err
	}
	for i := range owned {
		if key := &owned[i]; key.Spec.GatewayRef.Name != c.gateway.Name && !keys.Ended(key, metav1.Now().Time) {
			return 0, nil, refuse(http.StatusForbidden, "SharedAccount", "the account has keys for another gateway, so only the cluster's administrators can pause or resume it")
		}
	}
	err = keyadmin.SetPaused(c.Context(), c.Client, account, paused)
	return http.StatusOK, viewOfAccount(account), err
}

func (c *call) accountWithKeys() (*v1alpha1.Account, []v1alpha1.ApiKey, error) {
	var owned v1alpha1.ApiKeyList
	account, err := c.account()
	if err == nil {
		err = c.Live.List(c.Context(), &owned, client.InNamespace(account.Namespace), client.MatchingFields{"spec.accountRef.name": account.Name})
	}
	return account, owned.Items, err
}
