package controllers

import (
	"context"
	"errors"
	"net/http"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/postern-mcp/postern/api/v1alpha1"
	"github.com/postern-mcp/postern/controllers/render"
	"github.com/postern-mcp/postern/internal/toolset"
)

// Servers cannot be watched, so they are asked: soon after a change, then at this pace.
const (
	minPoll = 100 * time.Millisecond
	maxPoll = 15 * time.Second
)

// gatewayReconciler runs a gateway's servers, and reports on it and on its MCPToolSets.
type gatewayReconciler struct {
	*operator
	routes *routeWatch
	// servers asks pods for their report.
	servers *http.Client
	// compilations holds each gateway's last *compilation, by client.ObjectKey.
	compilations sync.Map
}

func (r *gatewayReconciler) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	var sets v1alpha1.MCPToolSetList
	gateway, err := find[v1alpha1.MCPGateway](ctx, r.client, request.Namespace, request.Name)
	if err := errors.Join(err, r.listBy(ctx, &sets, request.Namespace, byGateway, request.Name)); err != nil {
		return reconcile.Result{}, err
	}
	if gateway == nil || gateway.DeletionTimestamp != nil {
		// The children go with their owner.
		r.compilations.Delete(request.NamespacedName)
		missing := bad(v1alpha1.ReasonGatewayNotFound, "MCPGateway %q does not exist; create it", request.Name)
		return r.outcome(time.Time{}, r.reportToolSets(ctx, sets.Items, &compilation{}, missing))
	}
	result, err := r.outcome(r.run(ctx, gateway, sets.Items))
	// Polls of servers that do not answer are slow, and must not hold up another gateway's edit.
	result.Priority = new(handler.LowPriority)
	return result, err
}

func (r *gatewayReconciler) run(ctx context.Context, gateway *v1alpha1.MCPGateway, sets []v1alpha1.MCPToolSet) (next time.Time, err error) {
	config, err := r.configure(ctx, gateway, sets)
	if err != nil {
		return next, err
	}
	applied, err := r.applyChildren(ctx, gateway, config)
	if err != nil {
		return next, err
	}
	servers, err := r.observe(ctx, gateway, config.bundle)
	if err != nil {
		return next, err
	}
	config.sayWhatServes(gateway.Name, servers.ready)
	written := config.written
	if !written.ok {
		servers.programmed = written
	}
	err = errors.Join(r.reportToolSets(ctx, sets, config.compilation, written), r.report(ctx, gateway, config, applied, servers))
	return r.nextPoll(gateway), err
}

func (r *gatewayReconciler) report(ctx context.Context, gateway *v1alpha1.MCPGateway, config *configuration, applied state, servers *fleet) error {
	before := gateway.DeepCopy()
	status := &gateway.Status
	status.ObservedGeneration = gateway.Generation
	status.Selector = labels.Set(render.Selector(gateway.Name, render.ComponentServer)).String()
	status.Replicas, status.ReadyReplicas = servers.replicas, servers.ready
	if config.bundle != nil {
		status.URL = config.bundle.URL
	}
	switch seen := servers.report; {
	case seen != nil:
		status.Tools, status.Upstreams, status.Warnings = seen.Tools, seen.Upstreams, seen.Warnings
	case servers.ready == 0:
		status.Tools, status.Upstreams, status.Warnings = config.tools, nil, config.warnings
	}

	r.setCondition(&status.Conditions, gateway, v1alpha1.ConditionAccepted, config.accepted)
	r.setCondition(&status.Conditions, gateway, v1alpha1.ConditionResolvedRefs, config.resolved)
	r.setCondition(&status.Conditions, gateway, v1alpha1.ConditionProgrammed, servers.programmed)
	ready := firstBad(config.accepted, config.resolved, applied, servers.programmed, servers.valkey,
		good(reasonServing, "The gateway serves at %s", status.URL))
	return r.writeStatus(ctx, before, gateway, &status.Conditions, ready)
}

// nextPoll backs off as the time since Programmed last changed grows.
func (r *gatewayReconciler) nextPoll(gateway *v1alpha1.MCPGateway) time.Time {
	programmed := meta.FindStatusCondition(gateway.Status.Conditions, v1alpha1.ConditionProgrammed)
	wait := r.Now().Sub(programmed.LastTransitionTime.Time) / 4
	if programmed.Reason == reasonProgrammed {
		wait = max(4*wait, time.Second)
	}
	return r.Now().Add(min(max(wait, minPoll), maxPoll))
}

// reportToolSets takes gateway, the state of the config that the sets are part of.
func (r *gatewayReconciler) reportToolSets(ctx context.Context, sets []v1alpha1.MCPToolSet, compiled *compilation, gateway state) error {
	var failures []error
	for _, before := range pointers(sets) {
		set, faults, tools := before.DeepCopy(), compiled.setFaults[before.Name], len(toolset.Tools(compiled.toolSets, before.Name))
		ready := good(reasonAccepted, "MCPGateway %q has the set's tools", set.Spec.GatewayRef.Name)
		switch {
		case gateway.reason == v1alpha1.ReasonGatewayNotFound:
			ready = gateway
		case !gateway.ok:
			ready = bad(reasonGatewayNotReady, "MCPGateway %q: %s", set.Spec.GatewayRef.Name, gateway.message)
		case len(faults) > 0 && tools > 0:
			ready = bad(reasonInvalidSpec, "%s. The set's last good tools go on serving", explain(faults))
		case len(faults) > 0:
			ready = bad(reasonInvalidSpec, "%s", explain(faults))
		}
		set.Status.ObservedGeneration, set.Status.Tools = set.Generation, int32(tools)
		failures = append(failures, r.writeStatus(ctx, before, set, &set.Status.Conditions, ready))
	}
	return errors.Join(failures...)
}
