package render

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// podSpec runs container at the restricted Pod Security level. It names no user,
// so that a platform such as OpenShift can pick one; the image must have a numeric one.
func (g *Gateway) podSpec(container corev1.Container) corev1.PodSpec {
	settings := &g.Bundle.Spec.Deployment
	container.SecurityContext = &corev1.SecurityContext{
		AllowPrivilegeEscalation: new(false),
		ReadOnlyRootFilesystem:   new(true),
		Capabilities:             &corev1.Capabilities{Drop: []corev1.Capability{"ALL"}},
	}
	container.TerminationMessagePolicy = corev1.TerminationMessageFallbackToLogsOnError
	pod := corev1.PodSpec{
		Containers: []corev1.Container{container},
		SecurityContext: &corev1.PodSecurityContext{
			RunAsNonRoot:   new(true),
			SeccompProfile: &corev1.SeccompProfile{Type: corev1.SeccompProfileTypeRuntimeDefault},
		},
		EnableServiceLinks: new(false),
		NodeSelector:       settings.NodeSelector,
		Tolerations:        settings.Tolerations,
		PriorityClassName:  settings.PriorityClassName,
	}
	if settings.NodeAffinity != nil {
		pod.Affinity = &corev1.Affinity{NodeAffinity: settings.NodeAffinity}
	}
	for _, name := range g.ImagePullSecrets {
		pod.ImagePullSecrets = append(pod.ImagePullSecrets, corev1.LocalObjectReference{Name: name})
	}
	return pod
}

func resources(cpu, memory, memoryLimit string) corev1.ResourceRequirements {
	return corev1.ResourceRequirements{
		Requests: corev1.ResourceList{corev1.ResourceCPU: resource.MustParse(cpu), corev1.ResourceMemory: resource.MustParse(memory)},
		Limits:   corev1.ResourceList{corev1.ResourceMemory: resource.MustParse(memoryLimit)},
	}
}

func (g *Gateway) service(meta metav1.ObjectMeta, component string, ports ...corev1.ServicePort) *corev1.Service {
	return &corev1.Service{
		TypeMeta:   kind("v1", "Service"),
		ObjectMeta: meta,
		Spec:       corev1.ServiceSpec{Type: corev1.ServiceTypeClusterIP, Selector: Selector(g.Object.Name, component), Ports: ports},
	}
}

func servicePort(name string, port int32) corev1.ServicePort {
	return corev1.ServicePort{Name: name, Port: port, TargetPort: intstr.FromString(name), Protocol: corev1.ProtocolTCP}
}

func serviceHost(namespace, name string) string { return name + "." + namespace + ".svc" }
