package controllers

import (
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/postern-mcp/postern/api/v1alpha1"
	"github.com/postern-mcp/postern/internal/bundle"
)

// workloadState covers what no pod can show: that none is wanted, or that none can be created.
func workloadState(gateway *v1alpha1.MCPGateway, deployment *appsv1.Deployment) state {
	if replicas := gateway.Spec.Deployment.Replicas; replicas != nil && *replicas == 0 {
		return bad(v1alpha1.ReasonScaledToZero, "deployment.replicas is 0")
	}
	if deployment == nil {
		return bad(reasonProgressing, "Waiting for the servers to start")
	}
	for _, condition := range deployment.Status.Conditions {
		if condition.Type == appsv1.DeploymentReplicaFailure && condition.Status == corev1.ConditionTrue {
			return bad(reasonPodsFailing, "Deployment %q cannot create pods: %s", deployment.Name, condition.Message)
		}
	}
	return fine
}

// serversState is ok if some server is ready, every ready one has revision, and none is stuck.
func serversState(servers []server, revision string) state {
	var stuck []state
	progress := bad(reasonProgressing, "Waiting for the servers to start")
	var behind bool
	for _, s := range servers {
		switch {
		case s.report != nil && s.report.Error != "":
			stuck = append(stuck, bad(reasonConfigRejected, "Pod %q cannot load the config: %s", s.pod.Name, s.report.Error))
		case !podReady(s.pod):
			stuck = append(stuck, podState(s.pod))
		case s.report == nil:
			stuck = append(stuck, bad(reasonUnreachable, "Pod %q does not answer the operator on port %d; check NetworkPolicies", s.pod.Name, bundle.AdminPort))
		case s.report.Revision != revision:
			behind = true
		default:
			progress = good(reasonProgrammed, "Every ready server has the config")
		}
	}
	if behind {
		progress = bad(reasonProgressing, "Waiting for the servers to load the config")
	}
	return firstBad(append(stuck, progress)...)
}

func valkeyState(pods []*corev1.Pod) state {
	if slices.ContainsFunc(pods, podReady) {
		return fine
	}
	waiting := bad(reasonProgressing, "Waiting for the Valkey to start; until then each server enforces its share of each limit")
	if len(pods) == 0 {
		return waiting
	}
	return firstBad(podState(pods[0]), waiting)
}

// podState is ok for a pod that needs only time.
func podState(pod *corev1.Pod) state {
	for _, condition := range pod.Status.Conditions {
		if condition.Type == corev1.PodScheduled && condition.Reason == corev1.PodReasonUnschedulable {
			return bad(reasonPodsFailing, "Pod %q cannot be scheduled: %s", pod.Name, condition.Message)
		}
	}
	for _, container := range pod.Status.ContainerStatuses {
		waiting := container.State.Waiting
		if waiting != nil && waiting.Reason != "ContainerCreating" && waiting.Reason != "PodInitializing" {
			return bad(reasonPodsFailing, "Pod %q is in %s: %s", pod.Name, waiting.Reason, waiting.Message)
		}
	}
	return fine
}

func podReady(pod *corev1.Pod) bool {
	return slices.ContainsFunc(pod.Status.Conditions, func(condition corev1.PodCondition) bool {
		return condition.Type == corev1.PodReady && condition.Status == corev1.ConditionTrue
	})
}
