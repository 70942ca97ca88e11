// Package keyrequest lets a caller ask for a key of their own and, once an
// administrator has approved the ApiKeyRequest, collect it.
package keyrequest

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"time"
	"unicode/utf8"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/postern-mcp/postern/api/v1alpha1"
	"github.com/postern-mcp/postern/internal/keyadmin"
	"github.com/postern-mcp/postern/internal/keys"
	"github.com/postern-mcp/postern/internal/kubeclient"
	"github.com/postern-mcp/postern/internal/prose"
	"github.com/postern-mcp/postern/internal/secret"
)

const (
	// timeout bounds the talk with the API server.
	timeout = 10 * time.Second
	// admissionWait is how long Collect waits to be able to say that the key works.
	admissionWait = 5 * time.Second
	// maxPurpose is the CRD's limit, in characters.
	maxPurpose = 512
)

// Requester is a caller as the gateway authenticated them.
type Requester struct {
	// Account is the Account's name, or empty if the caller meets none.
	Account, Source, Subject string
	Roles                    []string
}

// Desk takes requests for one gateway. A nil Desk says that it needs a cluster.
//
// An error that is a Refusal is for the caller to read. Any other is for the log.
type Desk struct {
	client             client.Client
	namespace, gateway string
	admissionWait      time.Duration
}

// Refusal says why a caller cannot ask or collect.
type Refusal string

func (r Refusal) Error() string { return string(r) }

const (
	errNoCluster Refusal = "Key requests need a cluster, and this server runs from files. Ask its administrator for a key."
	errNoAccount Refusal = "Keys belong to an Account, and yours has none on this gateway. Ask an administrator to create it."
	errNoRequest Refusal = "You have no open request for a key. Ask for one first."
)

// New returns a Desk. It does no I/O.
func New(config *rest.Config, namespace, gateway string) (*Desk, error) {
	c, err := kubeclient.New(config)
	return &Desk{client: c, namespace: namespace, gateway: gateway, admissionWait: admissionWait}, err
}

// Request opens a request, or reports on the one that the requester has open.
func (d *Desk) Request(ctx context.Context, who Requester, purpose string) (Ticket, error) {
	if err := d.serves(who); err != nil {
		return Ticket{}, err
	}
	if utf8.RuneCountInString(purpose) > maxPurpose {
		return Ticket{}, Refusal(fmt.Sprintf("The purpose must have at most %d characters.", maxPurpose))
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	request := &v1alpha1.ApiKeyRequest{
		ObjectMeta: metav1.ObjectMeta{Namespace: d.namespace, Name: d.nameFor(who)},
		Spec: v1alpha1.ApiKeyRequestSpec{
			GatewayRef: v1alpha1.LocalRef{Name: d.gateway},
			AccountRef: v1alpha1.LocalRef{Name: who.Account},
			Source:     who.Source,
			Subject:    who.Subject,
			Roles:      slices.Compact(slices.Sorted(slices.Values(who.Roles))),
			Purpose:    prose.Printable(purpose),
		},
	}
	err := d.client.Create(ctx, request)
	if apierrors.IsAlreadyExists(err) {
		request, err = d.find(ctx, who)
	}
	if err != nil {
		return Ticket{}, err
	}
	return ticketFor(request), nil
}

// Collect hands over the key of an approved request, to one call only. Until
// then, and afterwards, it reports on the request.
func (d *Desk) Collect(ctx context.Context, who Requester, keyPrefix string) (Ticket, error) {
	if err := d.serves(who); err != nil {
		return Ticket{}, err
	}
	minted := keys.Mint(keyPrefix)
	hash := keys.Hash(minted.Reveal())
	request, err := d.claim(ctx, who, hash)
	if err != nil {
		return Ticket{}, err
	}
	if request.Spec.KeyHash != hash {
		return ticketFor(request), nil
	}
	return d.handOver(ctx, request, minted), nil
}

// claim sets the request's hash if it is ready for one. Optimistic locking
// lets one of several collectors win, on whichever replica.
func (d *Desk) claim(ctx context.Context, who Requester, hash v1alpha1.KeyHash) (request *v1alpha1.ApiKeyRequest, err error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	// An update whose answer was lost may have been stored, which the next try sees.
	worthRetrying := func(err error) bool {
		_, refused := errors.AsType[Refusal](err)
		return !refused && ctx.Err() == nil
	}
	err = retry.OnError(retry.DefaultBackoff, worthRetrying, func() error {
		if request, err = d.find(ctx, who); err != nil || ticketFor(request).State != v1alpha1.ReasonAwaitingCollection {
			return err
		}
		if err := d.checkUsable(ctx, request, who); err != nil {
			return err
		}
		request.Spec.KeyHash = hash
		return d.client.Update(ctx, request)
	})
	return request, err
}

// checkUsable refuses, and leaves the request open, while its key would be too strong or could not work.
func (d *Desk) checkUsable(ctx context.Context, request *v1alpha1.ApiKeyRequest, who Requester) error {
	for _, role := range request.Spec.Roles {
		if !slices.Contains(who.Roles, role) {
			return Refusal(fmt.Sprintf("You asked with the role %q, which you no longer hold. Have an administrator delete request %s, then ask again.", role, request.Name))
		}
	}
	account := &v1alpha1.Account{}
	if err := d.client.Get(ctx, client.ObjectKey{Namespace: d.namespace, Name: who.Account}, account); apierrors.IsNotFound(err) {
		return errNoAccount
	} else if err != nil {
		return err
	}
	if slots := int(account.Status.MaxKeys); slots > 0 && len(account.Status.Keys) >= slots {
		return Refusal(keys.NoRoom(account.Name, len(account.Status.Keys), slots) + ". The request stays approved: collect the key once a slot is free.")
	}
	return nil
}

// handOver waits a moment for the operator, so as to say whether the key works.
func (d *Desk) handOver(ctx context.Context, request *v1alpha1.ApiKeyRequest, key secret.Value) Ticket {
	ctx, cancel := context.WithTimeout(ctx, d.admissionWait)
	defer cancel()
	var ready *metav1.Condition
	decided := keyadmin.Poll(ctx, func() bool {
		current := &v1alpha1.ApiKeyRequest{}
		if d.client.Get(ctx, client.ObjectKeyFromObject(request), current) != nil || current.Status.ObservedGeneration < request.Generation {
			return false
		}
		ready = meta.FindStatusCondition(current.Status.Conditions, v1alpha1.ConditionReady)
		return ready != nil && ready.Reason != keys.ReasonPending
	})
	const once = "Store this key now: it is shown only once."
	ticket := Ticket{Name: request.Name, State: v1alpha1.ReasonCollected, Message: once, Key: key}
	switch {
	case !decided:
		ticket.State, ticket.Message = keys.ReasonPending, once+" It does not work yet, but will once the operator has admitted it."
	case ready.Status != metav1.ConditionTrue:
		ticket.State, ticket.Message = ready.Reason, once+" It does not work yet. "+ready.Message
	}
	return ticket
}

func (d *Desk) serves(who Requester) error {
	switch {
	case d == nil:
		return errNoCluster
	case who.Account == "":
		return errNoAccount
	}
	return nil
}

// nameFor gives a requester one name, so the API server allows them one request.
func (d *Desk) nameFor(who Requester) string {
	digest := sha256.Sum256(fmt.Appendf(nil, "%q%q%q", who.Account, who.Source, who.Subject))
	return fmt.Sprintf("%s-%x", d.gateway, digest[:8])
}

func (d *Desk) find(ctx context.Context, who Requester) (*v1alpha1.ApiKeyRequest, error) {
	request := &v1alpha1.ApiKeyRequest{}
	if err := d.client.Get(ctx, client.ObjectKey{Namespace: d.namespace, Name: d.nameFor(who)}, request); apierrors.IsNotFound(err) {
		return nil, errNoRequest
	} else if err != nil {
		return nil, err
	}
	spec := &request.Spec
	if spec.GatewayRef.Name != d.gateway || spec.AccountRef.Name != who.Account || spec.Source != who.Source || spec.Subject != who.Subject {
		return nil, Refusal(fmt.Sprintf("Request %s is someone else's. Have an administrator delete it.", request.Name))
	}
	return request, nil
}
