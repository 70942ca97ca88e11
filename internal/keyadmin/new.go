package keyadmin

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/postern-mcp/postern/api/v1alpha1"
)

// NameFor makes up the name of a new key of account.
func NameFor(account string) string { return account + "-" + strings.ToLower(rand.Text()[:6]) }

// ParseExpiry reads a length of time from now (90d, 12h), a date, which ends
// as that day begins in UTC, or an RFC 3339 time.
func ParseExpiry(text string, now time.Time) (*metav1.Time, error) {
	var at time.Time
	digits, inDays := strings.CutSuffix(text, "d")
	if days, err := strconv.ParseUint(digits, 10, 16); inDays && err == nil {
		at = now.UTC().AddDate(0, 0, int(days))
	} else if length, err := time.ParseDuration(text); err == nil {
		at = now.Add(length)
	} else if at, err = time.Parse(time.DateOnly, text); err != nil {
		if at, err = time.Parse(time.RFC3339, text); err != nil {
			return nil, errors.New("must be like 90d, 12h, 2030-01-31 or 2030-01-31T12:00:00Z")
		}
	}
	if !at.After(now) {
		return nil, errors.New("must be in the future")
	}
	return &metav1.Time{Time: at.UTC()}, nil
}

// Gateway returns the gateway of that name, or the namespace's only one if name is empty.
func Gateway(ctx context.Context, c client.Client, namespace, name string) (*v1alpha1.MCPGateway, error) {
	if name != "" {
		gateway := &v1alpha1.MCPGateway{}
		return gateway, c.Get(ctx, client.ObjectKey{Namespace: namespace, Name: name}, gateway)
	}
	var list v1alpha1.MCPGatewayList
	if err := c.List(ctx, &list, client.InNamespace(namespace)); err != nil {
		return nil, err
	}
	switch len(list.Items) {
	case 0:
		return nil, fmt.Errorf("namespace %q has no MCPGateway; name another with -n", namespace)
	case 1:
		return &list.Items[0], nil
	}
	names := make([]string, len(list.Items))
	for i := range list.Items {
		names[i] = list.Items[i].Name
	}
	return nil, fmt.Errorf("namespace %q has several MCPGateways; name one of %s with --gateway", namespace, strings.Join(names, ", "))
}
