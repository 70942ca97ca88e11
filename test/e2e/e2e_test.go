//go:build e2e

// Package e2e takes Postern from helm install to tool calls on real pods.
package e2e

import (
	"net/http"
	"testing"

	"github.com/postern-mcp/postern/test/contract"
	"github.com/postern-mcp/postern/test/testenv/live"
)

// plenty is a limit that polling does not reach.
const plenty = 100_000

// TestFromInstallToUninstall is one story, since each step builds on the cluster that the last has left.
func TestFromInstallToUninstall(t *testing.T) {
	release := live.Install(t, "management.enabled=true")
	ervazo := live.Deploy(t, "ervazo", "/api/mcp", "ingress: {host: %s}")
	key := ervazo.NewKey(t, "acme-ci", plenty)

	t.Run("the official clients call tools through the Ingress", func(t *testing.T) { officialClients(t, ervazo, key) })
	t.Run("two replicas share one limit", func(t *testing.T) { sharedLimit(t, ervazo) })
	t.Run("the commands see the servers", func(t *testing.T) { commands(t, ervazo) })
	t.Run("edits and rotations restart nothing", func(t *testing.T) { edits(t, ervazo, key) })
	t.Run("the management API makes a key that works", func(t *testing.T) { management(t, ervazo) })
	t.Run("flowtly hands over an approved key", flowtly)
	t.Run("the Ingress serves TLS", func(t *testing.T) { ingressTLS(t, ervazo, key) })

	withOperator, withoutOperator := newVictims(t, ervazo, "with"), newVictims(t, ervazo, "without")
	t.Run("changes bite on every replica", withOperator.bite)
	release.StopOperator(t)
	t.Run("and with the operator scaled to zero", withoutOperator.bite)

	release.Uninstall(t)
	t.Run("uninstall leaves the keys intact", func(t *testing.T) {
		contract.WantEqual(t, "the key's state", ervazo.Get(t, "{.status.conditions[0].reason}", "apikey/acme-ci"), "Admitted")
		live.AwaitStatus(t, http.StatusOK, ervazo.Replicas(t, key)...)
	})
	t.Run("deleting an Account and a namespace needs no operator", func(t *testing.T) {
		replicas := ervazo.Replicas(t, key)
		ervazo.Kubectl(t, "delete", "account/acme", "--timeout=1m")
		live.AwaitStatus(t, http.StatusUnauthorized, replicas...)
		ervazo.Kubectl(t, "delete", "namespace", string(ervazo.Namespace), "--timeout=5m")
	})
}
