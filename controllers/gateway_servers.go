package controllers

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"strconv"
	"sync"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/postern-mcp/postern/api/v1alpha1"
	"github.com/postern-mcp/postern/controllers/render"
	"github.com/postern-mcp/postern/internal/bundle"
)

const (
	reportTimeout  = 3 * time.Second
	maxReportBytes = 1 << 20
)

// fleet is how a gateway's pods stand.
type fleet struct {
	replicas, ready    int32
	programmed, valkey state
	// report merges those of the ready servers that have the config. Nil: none has.
	report *bundle.Report
}

// server is one pod and what it said of itself, if it answered.
type server struct {
	pod    *corev1.Pod
	report *bundle.Report
}

// observe compares a gateway's pods with config, which may be nil.
func (r *gatewayReconciler) observe(ctx context.Context, gateway *v1alpha1.MCPGateway, config *bundle.Bundle) (*fleet, error) {
	var pods corev1.PodList
	if err := r.listBy(ctx, &pods, gateway.Namespace, byGateway, gateway.Name); err != nil {
		return nil, err
	}
	deployment, err := find[appsv1.Deployment](ctx, r.client, gateway.Namespace, bundle.ServerName(gateway.Name), client.UnsafeDisableDeepCopy)
	if err != nil {
		return nil, err
	}
	servers := r.ask(ctx, livePods(pods.Items, render.ComponentServer))
	observed := &fleet{replicas: int32(len(servers)), valkey: fine}
	for _, s := range servers {
		if podReady(s.pod) {
			observed.ready++
		}
	}
	if config == nil {
		return observed, nil
	}
	observed.programmed = firstBad(workloadState(gateway, deployment), serversState(servers, config.Revision))
	observed.report = mergeReports(servers, config.Revision)
	if config.Spec.Redis == nil {
		observed.valkey = valkeyState(livePods(pods.Items, render.ComponentValkey))
	}
	return observed, nil
}

// livePods are sorted by name, so that status names the same one each time.
func livePods(pods []corev1.Pod, component string) []*corev1.Pod {
	live := slices.DeleteFunc(pointers(pods), func(pod *corev1.Pod) bool {
		ended := pod.DeletionTimestamp != nil || pod.Status.Phase == corev1.PodFailed || pod.Status.Phase == corev1.PodSucceeded
		return ended || pod.Labels[render.ComponentLabel] != component
	})
	slices.SortFunc(live, func(a, b *corev1.Pod) int { return cmp.Compare(a.Name, b.Name) })
	return live
}

// ask includes unready pods, whose report may say why.
func (r *gatewayReconciler) ask(ctx context.Context, pods []*corev1.Pod) []server {
	servers := make([]server, len(pods))
	var asking sync.WaitGroup
	for i, pod := range pods {
		servers[i].pod = pod
		if address := adminAddress(pod); address != "" {
			asking.Go(func() {
				var err error
				if servers[i].report, err = r.fetchReport(ctx, address); err != nil {
					log.FromContext(ctx).V(1).Info("a server gave no report", "pod", pod.Name, "error", err)
				}
			})
		}
	}
	asking.Wait()
	return servers
}

func adminAddress(pod *corev1.Pod) string {
	for _, container := range pod.Spec.Containers {
		for _, port := range container.Ports {
			if port.Name == bundle.AdminPortName && pod.Status.PodIP != "" {
				return net.JoinHostPort(pod.Status.PodIP, strconv.Itoa(int(port.ContainerPort)))
			}
		}
	}
	return ""
}

func (r *gatewayReconciler) fetchReport(ctx context.Context, address string) (*bundle.Report, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+address+bundle.ReportPath, nil)
	if err != nil {
		return nil, err
	}
	response, err := r.servers.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("status %d", response.StatusCode)
	}
	var report bundle.Report
	if err := json.NewDecoder(io.LimitReader(response.Body, maxReportBytes)).Decode(&report); err != nil {
		return nil, err
	}
	return &report, nil
}

// mergeReports takes the first server's word, except that trouble on any of them counts.
func mergeReports(servers []server, revision string) *bundle.Report {
	var merged *bundle.Report
	var stale, redisDown bool
	for _, s := range servers {
		if s.report == nil || !podReady(s.pod) || s.report.Revision != revision {
			continue
		}
		stale, redisDown = stale || s.report.StaleSeconds > 0, redisDown || s.report.RedisDown
		if merged == nil {
			merged = s.report
		}
		for _, upstream := range s.report.Upstreams {
			healthy := func(seen v1alpha1.UpstreamStatus) bool { return seen.Name == upstream.Name && seen.Healthy }
			if i := slices.IndexFunc(merged.Upstreams, healthy); i >= 0 && !upstream.Healthy {
				merged.Upstreams[i] = upstream
			}
		}
	}
	if stale {
		merged.Warnings = append(merged.Warnings, "a server is out of touch with the API server, and will miss revocations until it is back")
	}
	if redisDown {
		merged.Warnings = append(merged.Warnings, "a server cannot reach Redis, and enforces its share of each limit alone")
	}
	return merged
}
