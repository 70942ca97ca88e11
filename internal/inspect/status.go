package inspect

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/postern-mcp/postern/api/v1alpha1"
	"github.com/postern-mcp/postern/internal/bundle"
	"github.com/postern-mcp/postern/internal/keys"
)

// Gateway is how a gateway is doing.
type Gateway struct {
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	Readiness
	URL           string `json:"url,omitempty"`
	Tools         int32  `json:"tools"`
	Replicas      int32  `json:"replicas"`
	ReadyReplicas int32  `json:"readyReplicas"`
	WorkingKeys   int    `json:"workingKeys"`
	// Faults keep it from serving as specified. Notes do not.
	Faults []Finding `json:"faults"`
	Notes  []Finding `json:"notes"`

	// unseen names the gateway's resources whose status is missing or behind.
	unseen []string
}

// Finding is one thing to know, and what to do about it.
type Finding struct {
	Message string `json:"message"`
	Next    string `json:"next,omitempty"`
}

func (g *Gateway) fault(next, format string, args ...any) {
	g.Faults = append(g.Faults, Finding{fmt.Sprintf(format, args...), next})
}

func (g *Gateway) note(next, format string, args ...any) {
	g.Notes = append(g.Notes, Finding{fmt.Sprintf(format, args...), next})
}

// awaits notes a resource if state shows that it waits for the operator, and reports whether it does.
func (g *Gateway) awaits(kind, name string, state Readiness) bool {
	if state.Reason == reasonUnseen {
		g.unseen = append(g.unseen, fmt.Sprintf("%s %q", kind, name))
	}
	return state.Reason == reasonUnseen
}

// reportUnseen makes one fault of all that waits for the operator.
func (g *Gateway) reportUnseen() {
	if len(g.unseen) == 0 {
		return
	}
	const mostNamed = 3
	named := strings.Join(g.unseen[:min(len(g.unseen), mostNamed)], ", ")
	if len(g.unseen) > mostNamed {
		named += " and more"
	}
	g.Faults = append([]Finding{{
		Message: "The operator has not seen the present version of " + named + ", so it may not be running",
		Next:    "Check that the operator runs, and watches this namespace: kubectl get pods -A -l app.kubernetes.io/name=postern,app.kubernetes.io/component=operator",
	}}, g.Faults...)
}

// kubectl is a command line in the gateway's namespace.
func (g *Gateway) kubectl(words ...string) string {
	return "kubectl -n " + g.Namespace + " " + strings.Join(words, " ")
}

// Status examines the gateway of that name, or all if name is empty.
func (c *Cluster) Status(ctx context.Context, name string) ([]Gateway, error) {
	var list v1alpha1.MCPGatewayList
	options := []client.ListOption{client.InNamespace(c.Namespace)}
	if name != "" {
		options = append(options, client.MatchingFields{metav1.ObjectNameField: name})
	}
	if err := c.Client.List(ctx, &list, options...); err != nil {
		return nil, err
	}
	gateways := make([]Gateway, len(list.Items))
	for i := range list.Items {
		gateway, g := &list.Items[i], &gateways[i]
		*g = examine(gateway)
		for _, part := range []struct {
			name    string
			examine func(context.Context, *v1alpha1.MCPGateway, *Gateway) error
		}{
			{"Ingress", c.examineIngress}, {"HTTPRoute", c.examineRoute}, {"servers", c.examineServers}, {"tool sets", c.examineToolSets},
			{"keys", c.examineKeys}, {"key requests", c.examineRequests},
		} {
			if err := part.examine(ctx, gateway, g); err != nil {
				g.note("", "Its %s could not be examined: %v", part.name, err)
			}
		}
		g.reportUnseen()
	}
	return gateways, nil
}

func examine(gateway *v1alpha1.MCPGateway) Gateway {
	status := &gateway.Status
	g := Gateway{
		Namespace: gateway.Namespace, Name: gateway.Name, Readiness: readiness(gateway, status.ObservedGeneration, status.Conditions),
		URL: status.URL, Tools: status.Tools, Replicas: status.Replicas, ReadyReplicas: status.ReadyReplicas,
		Faults: []Finding{}, Notes: []Finding{},
	}
	if g.awaits("MCPGateway", g.Name, g.Readiness) {
		return g
	}
	pods := g.kubectl("describe pods -l", status.Selector)
	if g.Reason == v1alpha1.ReasonScaledToZero {
		pods = g.kubectl("scale mcpgateway", g.Name, "--replicas 2")
	}
	for _, step := range []struct{ condition, next string }{
		{v1alpha1.ConditionAccepted, "Correct the spec; `postern validate -f` shows the lines"},
		{v1alpha1.ConditionResolvedRefs, g.secretsStep(gateway)},
		{v1alpha1.ConditionProgrammed, pods},
		{v1alpha1.ConditionReady, g.kubectl("describe mcpgateway", g.Name)},
	} {
		condition := meta.FindStatusCondition(status.Conditions, step.condition)
		// The last two mostly follow from what stands before them.
		follows := len(g.Faults) > 0 && step.condition != v1alpha1.ConditionResolvedRefs
		if condition != nil && condition.Status != metav1.ConditionTrue && !follows {
			g.fault(step.next, "%s: %s", condition.Reason, condition.Message)
		}
	}
	for _, upstream := range status.Upstreams {
		if !upstream.Healthy {
			g.fault("Check that the upstream runs, and its URL and credentials", "Upstream %q: %s", upstream.Name, upstream.Message)
		}
		if upstream.SkippedCount > 0 {
			g.note(g.kubectl("describe mcpgateway", g.Name), "Upstream %q: operations that are not served: %d", upstream.Name, upstream.SkippedCount)
		}
	}
	for _, warning := range status.Warnings {
		g.note("", "%s", warning)
	}
	return g
}

// secretsStep goes by the operator's message, since the user may have no right to read Secrets.
func (g *Gateway) secretsStep(gateway *v1alpha1.MCPGateway) string {
	resolved := meta.FindStatusCondition(gateway.Status.Conditions, v1alpha1.ConditionResolvedRefs)
	var missing []string
	for _, reference := range bundle.References(&gateway.Spec) {
		if resolved != nil && strings.Contains(resolved.Message, bundle.NotFound(reference.Name).Error()) && !slices.Contains(missing, reference.Name) {
			missing = append(missing, reference.Name)
		}
	}
	if len(missing) == 0 {
		return "Correct that key of the Secret"
	}
	return "Create the Secret, or label it: " + g.kubectl("label --overwrite secret", strings.Join(missing, " "), v1alpha1.CredentialLabel+"=true")
}

func (c *Cluster) examineServers(ctx context.Context, gateway *v1alpha1.MCPGateway, g *Gateway) error {
	answers, err := askServers[bundle.Report](ctx, c, gateway, bundle.ReportPath)
	for _, a := range answers {
		logs := g.kubectl("logs", a.pod)
		if errors.Is(a.err, errNoProxyRight) {
			g.note("", "Its servers could not be asked: %v", errNoProxyRight)
			break
		}
		if a.err != nil {
			g.note(logs, "A server could not be asked: %v", a.err)
		}
		if a.value.Error != "" {
			g.fault(logs, "Pod %s cannot load the newest config: %s", a.pod, a.value.Error)
		}
		if stale := time.Duration(a.value.StaleSeconds) * time.Second; stale > 0 {
			g.fault(logs, "Pod %s has been out of touch with the API server for %s, and misses revocations", a.pod, stale)
		}
		if a.value.RedisDown {
			g.fault(logs, "Pod %s cannot reach Redis, and enforces its share of each limit alone", a.pod)
		}
	}
	return err
}

func (c *Cluster) examineToolSets(ctx context.Context, _ *v1alpha1.MCPGateway, g *Gateway) error {
	var list v1alpha1.MCPToolSetList
	err := c.Client.List(ctx, &list, client.InNamespace(g.Namespace))
	for i := range list.Items {
		set := &list.Items[i]
		state := readiness(set, set.Status.ObservedGeneration, set.Status.Conditions)
		if set.Spec.GatewayRef.Name == g.Name && !state.Ready && !g.awaits("MCPToolSet", set.Name, state) {
			g.fault(g.kubectl("describe mcptoolset", set.Name), "MCPToolSet %q: %s", set.Name, state.Message)
		} else if state.Reason == v1alpha1.ReasonGatewayNotFound {
			g.note(g.kubectl("describe mcptoolset", set.Name), "MCPToolSet %q belongs to no gateway: %s", set.Name, state.Message)
		}
	}
	return err
}

func (c *Cluster) examineKeys(ctx context.Context, gateway *v1alpha1.MCPGateway, g *Gateway) error {
	list, err := c.apiKeys(ctx, g.Namespace, "", g.Name)
	if err != nil {
		return err
	}
	accounts, err := c.accountsIn(ctx, g.Namespace)
	if err != nil {
		return err
	}
	stopped := map[string]bool{}
	for _, account := range accounts {
		stopped[account.Name] = account.State != v1alpha1.ReasonActive
		if !g.awaits("Account", account.Name, account.readiness) && account.readiness.Reason == keys.ReasonDuplicateExternalID {
			g.note(g.kubectl("edit account", account.Name), "Account %q: %s", account.Name, account.readiness.Message)
		}
	}
	troubled, ofStopped := map[string]int{}, 0
	for i := range list {
		switch key := describeKey(&list[i], time.Now()); {
		case g.awaits("ApiKey", key.Name, key.Readiness):
		case key.Ready && stopped[key.Account]:
			ofStopped++
		case key.Ready:
			g.WorkingKeys++
		case key.Reason != keys.ReasonRevoked && key.Reason != keys.ReasonExpired:
			troubled[key.Reason]++
		}
	}
	if ofStopped > 0 {
		g.note("postern account list -n "+g.Namespace, "Keys whose account is paused or disabled: %d", ofStopped)
	}
	for _, reason := range slices.Sorted(maps.Keys(troubled)) {
		g.note(fmt.Sprintf("postern key list -n %s --gateway %s", g.Namespace, g.Name), "Keys that are %s: %d", reason, troubled[reason])
	}
	if auth := gateway.Spec.Auth; len(list) == 0 && auth.Delegated == nil && auth.Anonymous == nil && len(auth.OIDC) == 0 {
		g.note(fmt.Sprintf("postern key create -n %s --gateway %s --account ACCOUNT", g.Namespace, g.Name), "It has no keys, so nobody can call it")
	}
	return nil
}

func (c *Cluster) examineRequests(ctx context.Context, _ *v1alpha1.MCPGateway, g *Gateway) error {
	var list v1alpha1.ApiKeyRequestList
	err := c.Client.List(ctx, &list, client.InNamespace(g.Namespace))
	for _, request := range list.Items {
		if spec := request.Spec; spec.GatewayRef.Name == g.Name && request.Verdict() == nil {
			g.note(fmt.Sprintf("postern key approve -n %s %s", g.Namespace, request.Name),
				"%q of Account %q asks for a key with the roles %q, for %q", spec.Subject, spec.AccountRef.Name, spec.Roles, spec.Purpose)
		}
	}
	return err
}
