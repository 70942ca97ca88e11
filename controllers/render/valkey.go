package render

import (
	"fmt"
	"net/url"
	"path"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/postern-mcp/postern/internal/bundle"
	"github.com/postern-mcp/postern/internal/secret"
)

const (
	valkeyPort       = 6379
	valkeyPortName   = "valkey"
	valkeyConfigKey  = "valkey.conf"
	valkeyConfigPath = "/etc/valkey"
	// valkeyUser is the image's own, which it would switch to only if started as root.
	valkeyUser = 999
)

// valkeyConfig evicts nothing, since every policy that does could take the
// limiter's keys; servers stop caching well below maxmemory instead. Nothing is
// saved: limits last a minute, and the cache can be computed again.
const valkeyConfig = `requirepass %q
maxmemory 192mb
maxmemory-policy noeviction
save ""
appendonly no
`

// ValkeyURL is how a gateway's servers reach its own Valkey.
func ValkeyURL(namespace, gateway string, password secret.Value) secret.Value {
	address := url.URL{
		Scheme: "redis",
		User:   url.UserPassword("", password.Reveal()),
		Host:   fmt.Sprintf("%s:%d", serviceHost(namespace, bundle.ValkeyName(gateway)), valkeyPort),
	}
	return secret.New(address.String())
}

// valkeySecret holds a config file, since a password in arguments shows in the node's process list.
func (g *Gateway) valkeySecret() *corev1.Secret {
	password := g.Secrets.ValkeyPassword.Reveal()
	return newSecret(g.valkeyMeta(), map[string][]byte{
		passwordKey:     []byte(password),
		valkeyConfigKey: fmt.Appendf(nil, valkeyConfig, password),
	})
}

func (g *Gateway) valkeyService() *corev1.Service {
	return g.service(g.valkeyMeta(), ComponentValkey, servicePort(valkeyPortName, valkeyPort))
}

func (g *Gateway) valkeyDeployment() *appsv1.Deployment {
	listening := corev1.ProbeHandler{TCPSocket: &corev1.TCPSocketAction{Port: intstr.FromString(valkeyPortName)}}
	pod := g.podSpec(corev1.Container{
		Name:           "valkey",
		Image:          g.ValkeyImage,
		Command:        []string{"valkey-server", path.Join(valkeyConfigPath, valkeyConfigKey)},
		Ports:          []corev1.ContainerPort{{Name: valkeyPortName, ContainerPort: valkeyPort, Protocol: corev1.ProtocolTCP}},
		VolumeMounts:   []corev1.VolumeMount{{Name: "config", MountPath: valkeyConfigPath, ReadOnly: true}},
		ReadinessProbe: &corev1.Probe{ProbeHandler: listening, PeriodSeconds: 2},
		LivenessProbe:  &corev1.Probe{ProbeHandler: listening, PeriodSeconds: 10},
		Resources:      resources("20m", "32Mi", "320Mi"),
	})
	pod.SecurityContext.RunAsUser = new(int64(valkeyUser))
	pod.AutomountServiceAccountToken = new(false)
	pod.Volumes = []corev1.Volume{{
		Name:         "config",
		VolumeSource: corev1.VolumeSource{Secret: &corev1.SecretVolumeSource{SecretName: bundle.ValkeyName(g.Object.Name)}},
	}}

	replicas := int32(1)
	if servers := g.Object.Spec.Deployment.Replicas; servers != nil {
		replicas = min(replicas, *servers)
	}
	return &appsv1.Deployment{
		TypeMeta:   kind("apps/v1", "Deployment"),
		ObjectMeta: g.valkeyMeta(),
		Spec: appsv1.DeploymentSpec{
			Replicas: &replicas,
			Selector: g.selector(ComponentValkey),
			// Two at once would each grant the whole limit.
			Strategy: appsv1.DeploymentStrategy{Type: appsv1.RecreateDeploymentStrategyType},
			Template: corev1.PodTemplateSpec{
				ObjectMeta: metav1.ObjectMeta{
					Labels:      labelsOf(g.Object.Name, ComponentValkey),
					Annotations: map[string]string{restartAnnotation: digest(g.Secrets.ValkeyPassword, secret.New(valkeyConfig))},
				},
				Spec: pod,
			},
		},
	}
}
