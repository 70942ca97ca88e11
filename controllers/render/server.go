package render

import (
	"slices"
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/postern-mcp/postern/api/v1alpha1"
	"github.com/postern-mcp/postern/internal/bundle"
	"github.com/postern-mcp/postern/internal/secret"
)

const (
	// drainDelay gives ingress controllers time to stop sending to a pod that is leaving.
	drainDelay = "5s"
	// gracePeriodSeconds covers drainDelay and the 30 s that open requests then get.
	gracePeriodSeconds = 45
)

func (g *Gateway) serverDeployment() *appsv1.Deployment {
	settings := &g.Bundle.Spec.Deployment
	pod := g.podSpec(g.serverContainer())
	pod.ServiceAccountName = bundle.ServerName(g.Object.Name)
	pod.TerminationGracePeriodSeconds = new(int64(gracePeriodSeconds))
	pod.TopologySpreadConstraints = g.spread()

	return &appsv1.Deployment{
		TypeMeta:   kind("apps/v1", "Deployment"),
		ObjectMeta: g.serverMeta(),
		Spec: appsv1.DeploymentSpec{
			Replicas: g.Object.Spec.Deployment.Replicas,
			Selector: g.selector(ComponentServer),
			Strategy: appsv1.DeploymentStrategy{
				Type:          appsv1.RollingUpdateDeploymentStrategyType,
				RollingUpdate: &appsv1.RollingUpdateDeployment{MaxUnavailable: new(intstr.FromInt32(0)), MaxSurge: new(intstr.FromString("25%"))},
			},
			Template: corev1.PodTemplateSpec{
				ObjectMeta: metav1.ObjectMeta{
					Labels:      labels.Merge(settings.Labels, labelsOf(g.Object.Name, ComponentServer)),
					Annotations: labels.Merge(settings.Annotations, g.restartOnEnvChange()),
				},
				Spec: pod,
			},
		},
	}
}

func (g *Gateway) serverContainer() corev1.Container {
	resources := g.serverResources()
	probe := func(path string, period, failures int32) *corev1.Probe {
		return &corev1.Probe{
			ProbeHandler:     corev1.ProbeHandler{HTTPGet: &corev1.HTTPGetAction{Path: path, Port: intstr.FromString(bundle.AdminPortName)}},
			PeriodSeconds:    period,
			TimeoutSeconds:   5,
			FailureThreshold: failures,
		}
	}
	return corev1.Container{
		Name:            "postern",
		Image:           g.Image,
		ImagePullPolicy: corev1.PullPolicy(g.ImagePullPolicy),
		Args: []string{
			"serve",
			"--gateway=" + g.Object.Name,
			"--namespace=" + g.Object.Namespace,
			"--listen=:" + strconv.Itoa(bundle.PublicPort),
			"--admin-listen=:" + strconv.Itoa(bundle.AdminPort),
			"--drain-delay=" + drainDelay,
		},
		Env: g.serverEnv(resources.Limits.Memory()),
		Ports: []corev1.ContainerPort{
			{Name: bundle.PublicPortName, ContainerPort: bundle.PublicPort, Protocol: corev1.ProtocolTCP},
			{Name: bundle.AdminPortName, ContainerPort: bundle.AdminPort, Protocol: corev1.ProtocolTCP},
		},
		ReadinessProbe: probe("/readyz", 2, 3),
		LivenessProbe:  probe("/healthz", 10, 6),
		Resources:      resources,
	}
}

func (g *Gateway) serverResources() corev1.ResourceRequirements {
	if set := g.Bundle.Spec.Deployment.Resources; set != nil {
		return corev1.ResourceRequirements{Requests: set.Requests, Limits: set.Limits}
	}
	return resources("50m", "64Mi", "512Mi")
}

func (g *Gateway) serverEnv(memoryLimit *resource.Quantity) []corev1.EnvVar {
	env := []corev1.EnvVar{{
		Name:      "POD_NAME",
		ValueFrom: &corev1.EnvVarSource{FieldRef: &corev1.ObjectFieldSelector{APIVersion: "v1", FieldPath: "metadata.name"}},
	}}
	if !memoryLimit.IsZero() {
		// Go collects harder near this figure, instead of being killed at the limit.
		env = append(env, corev1.EnvVar{Name: "GOMEMLIMIT", Value: strconv.FormatInt(memoryLimit.Value()/10*9, 10)})
	}
	for _, variable := range g.Bundle.Spec.Deployment.Env {
		// The kubelet would expand $(NAME) and shorten $$.
		own := corev1.EnvVar{Name: variable.Name, Value: strings.ReplaceAll(variable.Value, "$", "$$")}
		if variable.ValueFrom != nil {
			own.ValueFrom = &corev1.EnvVarSource{SecretKeyRef: &corev1.SecretKeySelector{
				LocalObjectReference: corev1.LocalObjectReference{Name: bundle.SecretName(g.Object.Name)},
				Key:                  envKeyPrefix + variable.Name,
			}}
		}
		env = append(slices.DeleteFunc(env, func(set corev1.EnvVar) bool { return set.Name == own.Name }), own)
	}
	return env
}

func (g *Gateway) restartOnEnvChange() map[string]string {
	var values []secret.Value
	for _, variable := range g.Bundle.Spec.Deployment.Env {
		if from := variable.ValueFrom; from != nil {
			values = append(values, g.Bundle.Secrets[from.SecretKeyRef])
		}
	}
	if len(values) == 0 {
		return nil
	}
	return map[string]string{restartAnnotation: digest(g.Secrets.Salt, values...)}
}

func (g *Gateway) spread() []corev1.TopologySpreadConstraint {
	spreads := g.Bundle.Spec.Deployment.Spread
	if len(spreads) == 0 {
		spreads = []v1alpha1.Spread{{TopologyKey: corev1.LabelHostname}, {TopologyKey: corev1.LabelTopologyZone}}
	}
	var constraints []corev1.TopologySpreadConstraint
	for _, spread := range spreads {
		constraint := corev1.TopologySpreadConstraint{
			TopologyKey:       spread.TopologyKey,
			MaxSkew:           1,
			WhenUnsatisfiable: corev1.ScheduleAnyway,
			LabelSelector:     g.selector(ComponentServer),
			// Without it, the pods that a rollout is about to remove would count.
			MatchLabelKeys: []string{appsv1.DefaultDeploymentUniqueLabelKey},
		}
		if spread.Required {
			constraint.WhenUnsatisfiable = corev1.DoNotSchedule
		}
		constraints = append(constraints, constraint)
	}
	return constraints
}

func (g *Gateway) serverService() *corev1.Service {
	return g.service(g.serverMeta(), ComponentServer,
		servicePort(bundle.PublicPortName, bundle.PublicPort), servicePort(bundle.AdminPortName, bundle.AdminPort))
}

// disruptionBudget lets one server go at a time, so even a single replica never blocks a drain.
func (g *Gateway) disruptionBudget() *policyv1.PodDisruptionBudget {
	return &policyv1.PodDisruptionBudget{
		TypeMeta:   kind("policy/v1", "PodDisruptionBudget"),
		ObjectMeta: g.serverMeta(),
		Spec: policyv1.PodDisruptionBudgetSpec{
			Selector:                   g.selector(ComponentServer),
			MaxUnavailable:             new(intstr.FromInt32(1)),
			UnhealthyPodEvictionPolicy: new(policyv1.AlwaysAllow),
		},
	}
}
