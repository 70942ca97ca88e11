// Package inspect gathers what the commands show of a cluster, from its
// resources and from the servers' admin ports. It shows what it can get, and
// names what it cannot, so that it stays useful during an outage.
package inspect

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/postern-mcp/postern/api/v1alpha1"
	"github.com/postern-mcp/postern/internal/bundle"
	"github.com/postern-mcp/postern/internal/kubeclient"
)

// serverTimeout keeps one silent pod from holding up a listing.
const serverTimeout = 5 * time.Second

// Cluster is a view of one namespace, or of all if Namespace is empty.
type Cluster struct {
	Client    client.Client
	Namespace string

	pods corev1client.PodsGetter
}

// Open returns a Cluster. It does no I/O.
func Open(config *rest.Config, namespace string) (*Cluster, error) {
	c, err := kubeclient.New(config)
	if err != nil {
		return nil, err
	}
	config = rest.CopyConfig(config)
	config.QPS = -1
	core, err := corev1client.NewForConfig(config)
	return &Cluster{Client: c, Namespace: namespace, pods: core}, err
}

// answer is what one server said.
type answer[T any] struct {
	pod   string
	value T
	err   error
}

var errNoProxyRight = errors.New("you lack the right to get pods/proxy")

// askServers reads path from the admin port of each of gateway's running pods,
// through the API server, so that it works from wherever kubectl does.
func askServers[T any](ctx context.Context, c *Cluster, gateway *v1alpha1.MCPGateway, path string) ([]answer[T], error) {
	if gateway.Status.Selector == "" {
		return nil, nil
	}
	selector, err := labels.Parse(gateway.Status.Selector)
	if err != nil {
		return nil, err
	}
	var list corev1.PodList
	if err := c.Client.List(ctx, &list, client.InNamespace(gateway.Namespace), client.MatchingLabelsSelector{Selector: selector}); err != nil {
		return nil, err
	}
	pods := slices.DeleteFunc(list.Items, func(pod corev1.Pod) bool {
		return pod.Status.Phase != corev1.PodRunning || pod.DeletionTimestamp != nil
	})

	ctx, cancel := context.WithTimeout(ctx, serverTimeout)
	defer cancel()
	answers := make([]answer[T], len(pods))
	var asking sync.WaitGroup
	for i := range pods {
		asking.Go(func() {
			a := &answers[i]
			a.pod = pods[i].Name
			body, err := c.pods.Pods(gateway.Namespace).ProxyGet("http", a.pod, strconv.Itoa(bundle.AdminPort), path, nil).DoRaw(ctx)
			if err == nil {
				err = json.Unmarshal(body, &a.value)
			} else if apierrors.IsForbidden(err) {
				err = errNoProxyRight
			}
			if err != nil {
				a.err = fmt.Errorf("pod %s: %w", a.pod, err)
			}
		})
	}
	asking.Wait()
	return answers, nil
}

// Readiness is a resource's Ready condition.
type Readiness struct {
	Ready   bool   `json:"ready"`
	Reason  string `json:"reason"`
	Message string `json:"message,omitempty"`
}

const reasonUnseen = "NotSeenYet"

// readiness does not pass off the verdict on an earlier version as current.
func readiness(object metav1.Object, observedGeneration int64, conditions []metav1.Condition) Readiness {
	ready := meta.FindStatusCondition(conditions, v1alpha1.ConditionReady)
	if ready == nil || observedGeneration < object.GetGeneration() {
		return Readiness{Reason: reasonUnseen, Message: "The operator has not seen this version yet"}
	}
	return Readiness{ready.Status == metav1.ConditionTrue, ready.Reason, ready.Message}
}
