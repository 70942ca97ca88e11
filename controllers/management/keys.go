package management

import (
	"net/http"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/postern-mcp/postern/api/v1alpha1"
	"github.com/postern-mcp/postern/internal/keyadmin"
	"github.com/postern-mcp/postern/internal/keys"
)

const (
	descriptionAnnotation = "postern.dev/description"
	createdByAnnotation   = "postern.dev/management-token"
	maxDescriptionBytes   = 512
)

// keySettings are what a caller chooses about a key.
type keySettings struct {
	Description string       `json:"description,omitempty"`
	Subject     string       `json:"subject,omitempty"`
	Roles       []string     `json:"roles,omitempty"`
	ExpiresAt   *metav1.Time `json:"expiresAt,omitempty"`
}

type keyView struct {
	Name string `json:"name"`
	keySettings
	CreatedAt metav1.Time `json:"createdAt"`
	State     string      `json:"state"`
}

type keyList struct {
	Keys []keyView `json:"keys"`
}

// createdKey is the one reply that holds a key.
type createdKey struct {
	keyView
	Key string `json:"key"`
	URL string `json:"url"`
}

func viewOfKey(key *v1alpha1.ApiKey) keyView {
	view := keyView{
		Name:        key.Name,
		keySettings: keySettings{key.Annotations[descriptionAnnotation], key.Spec.Subject, key.Spec.Roles, key.Spec.ExpiresAt},
		CreatedAt:   key.CreationTimestamp,
		State:       keys.ReasonPending,
	}
	if key.Spec.Revoked {
		view.State = keys.ReasonRevoked
	} else if ready := meta.FindStatusCondition(key.Status.Conditions, v1alpha1.ConditionReady); ready != nil {
		view.State = ready.Reason
	}
	return view
}

func (c *call) listKeys() (int, keyList, error) {
	_, owned, err := c.accountWithKeys()
	list := keyList{Keys: []keyView{}}
	for i := range owned {
		if owned[i].Spec.GatewayRef.Name == c.gateway.Name {
			list.Keys = append(list.Keys, viewOfKey(&owned[i]))
		}
	}
	return http.StatusOK, list, err
}

func (c *call) createKey() (int, *createdKey, error) {
	settings, err := decode[keySettings](c.Request)
	if err != nil {
		return 0, nil, err
	}
	if err := c.check(&settings); err != nil {
		return 0, nil, err
	}
	account, err := c.account()
	if err != nil {
		return 0, nil, err
	}
	key := &v1alpha1.ApiKey{
		ObjectMeta: metav1.ObjectMeta{
			Namespace:    account.Namespace,
			GenerateName: account.Name + "-",
			Annotations:  map[string]string{descriptionAnnotation: settings.Description, createdByAnnotation: c.token.Name},
		},
		Spec: v1alpha1.ApiKeySpec{
			AccountRef: v1alpha1.LocalRef{Name: account.Name},
			GatewayRef: v1alpha1.LocalRef{Name: c.gateway.Name},
			Subject:    settings.Subject,
			Roles:      settings.Roles,
			ExpiresAt:  settings.ExpiresAt,
		},
	}
	minted, err := keyadmin.Create(c.Context(), c.Client, key, c.gateway.Spec.Auth.APIKeys.Prefix)
	return http.StatusCreated, &createdKey{viewOfKey(key), minted.Reveal(), c.gateway.Status.URL}, err
}

func (c *call) check(settings *keySettings) error {
	for _, role := range settings.Roles {
		if !slices.Contains(c.token.GrantableRoles, role) {
			return refuse(http.StatusForbidden, "RoleNotGrantable", "this token may not grant the role %q", role)
		}
	}
	if len(settings.Description) > maxDescriptionBytes {
		return invalid("description may have %d bytes", maxDescriptionBytes)
	}
	if settings.ExpiresAt != nil && !settings.ExpiresAt.After(time.Now()) {
		return invalid("expiresAt is in the past")
	}
	return nil
}

func (c *call) revokeKey() (int, *keyView, error) {
	var key v1alpha1.ApiKey
	name, err := c.name("key")
	if err == nil {
		err = c.Live.Get(c.Context(), name, &key)
	}
	if err != nil && !apierrors.IsNotFound(err) {
		return 0, nil, err
	}
	// Another account's or gateway's key looks like one that does not exist.
	if key.Spec.GatewayRef.Name != c.gateway.Name || key.Spec.AccountRef.Name != c.PathValue("account") {
		return 0, nil, refuse(http.StatusNotFound, "NotFound", "the account has no key %q", name.Name)
	}
	err = keyadmin.Revoke(c.Context(), c.Client, &key)
	return http.StatusOK, new(viewOfKey(&key)), err
}
