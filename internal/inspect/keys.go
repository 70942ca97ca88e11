package inspect

import (
	"context"
	"errors"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/postern-mcp/postern/api/v1alpha1"
	"github.com/postern-mcp/postern/internal/bundle"
	"github.com/postern-mcp/postern/internal/keys"
)

// Key is an ApiKey with its use.
type Key struct {
	Namespace string       `json:"namespace"`
	Name      string       `json:"name"`
	Account   string       `json:"account"`
	Gateway   string       `json:"gateway"`
	Subject   string       `json:"subject,omitempty"`
	Roles     []string     `json:"roles,omitempty"`
	CreatedAt metav1.Time  `json:"createdAt"`
	ExpiresAt *metav1.Time `json:"expiresAt,omitempty"`
	Readiness
	// The rest is there only if all of the gateway's servers answered.
	LastUsed time.Time `json:"lastUsed,omitzero"`
	// UnusedSince is set in place of LastUsed: no server has seen the key since then.
	UnusedSince time.Time `json:"unusedSince,omitzero"`
	Quota       *Quota    `json:"quota,omitempty"`
}

// Quota is a key's own limit, and what is left of it in the present minute.
type Quota struct {
	Limit     int `json:"limit"`
	Remaining int `json:"remaining"`
}

// Keys lists the keys of an account and a gateway, either of which may be
// empty for all. The warnings say whose use could not be learned.
func (c *Cluster) Keys(ctx context.Context, account, gateway string) (found []Key, warnings []error, err error) {
	list, err := c.apiKeys(ctx, c.Namespace, account, gateway)
	// Keys that outlive what they refer to are still listed.
	if err == nil && len(list) == 0 {
		err = errors.Join(c.mustExist(ctx, "Account", account, &v1alpha1.AccountList{}), c.mustExist(ctx, "MCPGateway", gateway, &v1alpha1.MCPGatewayList{}))
	}
	if err != nil {
		return nil, nil, err
	}
	found = make([]Key, len(list))
	usage := map[client.ObjectKey][]bundle.Usage{}
	for i := range list {
		key := &list[i]
		name := client.ObjectKey{Namespace: key.Namespace, Name: key.Spec.GatewayRef.Name}
		if _, asked := usage[name]; !asked {
			if usage[name], err = c.usage(ctx, name); err != nil {
				warnings = append(warnings, fmt.Errorf("the use of the keys of MCPGateway %q is unknown: %w", name.Name, err))
			}
		}
		found[i] = describeKey(key, time.Now())
		found[i].addUsage(usage[name])
	}
	return found, warnings, nil
}

// mustExist passes an empty name. It lists, since the view may be of all namespaces.
func (c *Cluster) mustExist(ctx context.Context, kind, name string, list client.ObjectList) error {
	if name == "" {
		return nil
	}
	err := c.Client.List(ctx, list, client.InNamespace(c.Namespace), client.MatchingFields{metav1.ObjectNameField: name})
	if err == nil && meta.LenList(list) == 0 {
		return fmt.Errorf("%s %q does not exist", kind, name)
	}
	return err
}

func (c *Cluster) apiKeys(ctx context.Context, namespace, account, gateway string) ([]v1alpha1.ApiKey, error) {
	fields := client.MatchingFields{}
	if account != "" {
		fields["spec.accountRef.name"] = account
	}
	if gateway != "" {
		fields["spec.gatewayRef.name"] = gateway
	}
	var list v1alpha1.ApiKeyList
	err := c.Client.List(ctx, &list, client.InNamespace(namespace), fields)
	return list.Items, err
}

func describeKey(key *v1alpha1.ApiKey, now time.Time) Key {
	k := Key{
		Namespace: key.Namespace, Name: key.Name, Account: key.Spec.AccountRef.Name, Gateway: key.Spec.GatewayRef.Name,
		Subject: key.Spec.Subject, Roles: key.Spec.Roles, CreatedAt: key.CreationTimestamp, ExpiresAt: key.Spec.ExpiresAt,
		Readiness: readiness(key, key.Status.ObservedGeneration, key.Status.Conditions),
	}
	// Servers end a key without the operator, so its status may be behind.
	switch {
	case key.Spec.Revoked || key.DeletionTimestamp != nil:
		k.Readiness = Readiness{Reason: keys.ReasonRevoked}
	case keys.Ended(key, now):
		k.Readiness = Readiness{Reason: keys.ReasonExpired}
	}
	return k
}

// usage returns every server's, or none: a partial sum would make a busy key look idle.
func (c *Cluster) usage(ctx context.Context, name client.ObjectKey) ([]bundle.Usage, error) {
	gateway := &v1alpha1.MCPGateway{}
	if err := c.Client.Get(ctx, name, gateway); err != nil {
		return nil, client.IgnoreNotFound(err)
	}
	answers, err := askServers[bundle.Usage](ctx, c, gateway, bundle.UsagePath)
	var usage []bundle.Usage
	for _, a := range answers {
		usage, err = append(usage, a.value), errors.Join(err, a.err)
	}
	if err != nil {
		return nil, err
	}
	return usage, nil
}

func (k *Key) addUsage(servers []bundle.Usage) {
	used, limit := 0, 0
	for _, server := range servers {
		// Before the youngest server started, one that has gone may have seen the key.
		if server.Since.After(k.UnusedSince) {
			k.UnusedSince = server.Since
		}
		// Use from before its creation was that of an earlier key of this name.
		if seen := server.Keys[k.Name]; !seen.LastUsed.Before(k.CreatedAt.Time) {
			used += seen.Used
			if seen.LastUsed.After(k.LastUsed) {
				k.LastUsed, limit = seen.LastUsed, seen.Limit
			}
		}
	}
	if !k.LastUsed.IsZero() {
		k.UnusedSince, k.Quota = time.Time{}, &Quota{Limit: limit, Remaining: max(0, limit-used)}
	}
}
