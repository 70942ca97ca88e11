package controllers

import (
	"github.com/postern-mcp/postern/api/v1alpha1"
	"github.com/postern-mcp/postern/internal/keys"
)

// Reasons of conditions, beside those in packages v1alpha1 and keys. docs/runbook.md explains each.
const (
	reasonServing           = "Serving"
	reasonAccepted          = "Accepted"
	reasonResolvedRefs      = "ResolvedRefs"
	reasonProgrammed        = "Programmed"
	reasonInvalidSpec       = "InvalidSpec"
	reasonSecretNotResolved = "SecretNotResolved"
	reasonNoConfig          = "NoConfig"
	reasonNameConflict      = "NameConflict"
	reasonApplyFailed       = "ApplyFailed"
	reasonGatewayAPIMissing = "GatewayAPIMissing"
	reasonRouteNotAccepted  = "RouteNotAccepted"
	reasonProgressing       = "Progressing"
	reasonPodsFailing       = "PodsFailing"
	reasonConfigRejected    = "ConfigRejected"
	reasonUnreachable       = "Unreachable"

	reasonGatewayNotReady = "GatewayNotReady"
)

// expectedReasons are not Ready, yet nothing to warn of.
var expectedReasons = map[string]bool{
	reasonProgressing: true, v1alpha1.ReasonScaledToZero: true, v1alpha1.ReasonPaused: true, v1alpha1.ReasonPublicAPIDisabled: true,
	keys.ReasonPending: true, keys.ReasonRevoked: true, keys.ReasonExpired: true,
	v1alpha1.ReasonAwaitingApproval: true, v1alpha1.ReasonAwaitingCollection: true, v1alpha1.ReasonDenied: true,
}
