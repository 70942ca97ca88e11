package deploy

import (
	"context"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"slices"
	"strconv"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"
	watchtools "k8s.io/client-go/tools/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/postern-mcp/postern/api/v1alpha1"
	"github.com/postern-mcp/postern/controllers/render"
	"github.com/postern-mcp/postern/internal/bundle"
	"github.com/postern-mcp/postern/internal/keyadmin"
	"github.com/postern-mcp/postern/internal/keys"
	"github.com/postern-mcp/postern/test/contract"
	"github.com/postern-mcp/postern/test/testenv"
)

const (
	// busiest has every key, which is the worst case for its server.
	busiest        = "gateway-0"
	latencySamples = 200
	// quietSpell covers two polls of every gateway.
	quietSpell = 35 * time.Second
)

// BenchmarkScale runs the real operator and one real server against an API server: make bench-scale.
// The time to Ready includes creating the resources.
func BenchmarkScale(b *testing.B) {
	for _, gateways := range []int{10, 100} {
		b.Run(fmt.Sprint(gateways*100, "-keys"), func(b *testing.B) {
			s := newSite(b)
			s.prepare(testenv.Redis(b))
			metrics := testenv.FreeAddress(b)
			operator := s.startOperator("--metrics-listen", metrics)

			start := time.Now()
			s.createAndAwait(gateways, gateways*100/keys.DefaultLimit)
			b.ReportMetric(time.Since(start).Seconds(), "s-to-ready")
			b.ReportMetric(operatorWrites(b, metrics), "writes-to-ready")

			server := s.serve(busiest)
			time.Sleep(5 * time.Second)
			writes := operatorWrites(b, metrics)
			time.Sleep(quietSpell)
			b.ReportMetric(operatorWrites(b, metrics)-writes, "idle-writes")

			admit, revoke := s.latencies(server)
			b.ReportMetric(admit.Seconds()*1000, "ms-p99-new-key")
			b.ReportMetric(revoke.Seconds()*1000, "ms-p99-revoke")
			b.ReportMetric(s.peakMegabytes(operator), "MB-operator")
			b.ReportMetric(s.peakMegabytes(server.Process), "MB-server")
			b.ReportMetric(0, "ns/op")
		})
	}
}

func (s *site) createAndAwait(gateways, accounts int) {
	var watching, creating errgroup.Group
	watching.Go(func() error { return s.awaitReadyKeys(accounts * keys.DefaultLimit) })

	creating.SetLimit(16)
	create := func(object client.Object) { creating.Go(func() error { return s.Client.Create(s.Context(), object) }) }
	for i := range gateways {
		gateway := newGateway(fmt.Sprint("gateway-", i))
		create(gateway)
		s.standInPod(gateway.Name)
	}
	for i := range accounts {
		account := fmt.Sprint("account-", i)
		create(&v1alpha1.Account{ObjectMeta: named(account)})
		for slot := range keys.DefaultLimit {
			create(newKey(fmt.Sprint(account, "-", slot), account, busiest))
		}
	}
	testenv.Check(s, creating.Wait())
	testenv.Check(s, watching.Wait())
	testenv.Eventually(s, func() error {
		var all v1alpha1.MCPGatewayList
		testenv.Check(s, s.Client.List(s.Context(), &all))
		unready := slices.DeleteFunc(all.Items, func(gateway v1alpha1.MCPGateway) bool { return isReady(gateway.Status.Conditions) })
		return testenv.Equal("gateways not Ready", len(unready), 0)
	})
}

// awaitReadyKeys uses an informer, since a busy API server drops plain watches.
func (s *site) awaitReadyKeys(count int) error {
	source := &cache.ListWatch{
		ListWithContextFunc: func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
			var all v1alpha1.ApiKeyList
			return &all, s.Client.List(ctx, &all, &client.ListOptions{Raw: &options})
		},
		WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
			return s.Client.Watch(ctx, &v1alpha1.ApiKeyList{}, &client.ListOptions{Raw: &options})
		},
	}
	ready := map[string]bool{}
	_, err := watchtools.UntilWithSync(s.Context(), source, &v1alpha1.ApiKey{}, nil, func(event watch.Event) (bool, error) {
		if key := event.Object.(*v1alpha1.ApiKey); isReady(key.Status.Conditions) {
			ready[key.Name] = true
		}
		return len(ready) == count, nil
	})
	return err
}

// standInPod is a Pod whose admin port says that it has the gateway's config.
func (s *site) standInPod(gateway string) {
	admin := httptest.NewServer(http.HandlerFunc(func(response http.ResponseWriter, request *http.Request) {
		var stored corev1.Secret
		_ = s.Client.Get(request.Context(), client.ObjectKey{Namespace: namespace, Name: bundle.SecretName(gateway)}, &stored)
		var report bundle.Report
		if config, err := bundle.Decode(stored.Data[bundle.SecretKey]); err == nil {
			report.Revision = config.Revision
		}
		_ = json.NewEncoder(response).Encode(report)
	}))
	s.Cleanup(admin.Close)
	port := corev1.ContainerPort{Name: bundle.AdminPortName, ContainerPort: int32(admin.Listener.Addr().(*net.TCPAddr).Port)}
	pod := &corev1.Pod{ObjectMeta: named(gateway), Spec: corev1.PodSpec{Containers: []corev1.Container{{Name: "main", Image: "none", Ports: []corev1.ContainerPort{port}}}}}
	pod.Labels = render.Selector(gateway, render.ComponentServer)
	testenv.Check(s, s.Client.Create(s.Context(), pod))
	pod.Status = corev1.PodStatus{PodIP: "127.0.0.1", Conditions: []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}}}
	testenv.Check(s, s.Client.Status().Update(s.Context(), pod))
}

// latencies runs from before the write to the first changed answer of the server.
func (s *site) latencies(server *testenv.Server) (admit, revoke time.Duration) {
	testenv.Check(s, s.Client.Create(s.Context(), &v1alpha1.Account{ObjectMeta: named("probe")}))
	var admits, revokes []time.Duration
	for i := range latencySamples {
		key := newKey(fmt.Sprint("probe-", i), "probe", busiest)
		timed := func(write func() error, working bool) time.Duration {
			start := time.Now()
			testenv.Check(s, write())
			for works(s, server, tokenOf(key.Name)) != working {
				if time.Sleep(time.Millisecond); time.Since(start) > testenv.Patience {
					s.Fatalf("%s never changed", key.Name)
				}
			}
			return time.Since(start)
		}
		admits = append(admits, timed(func() error { return s.Client.Create(s.Context(), key) }, true))
		revokes = append(revokes, timed(func() error { return keyadmin.Revoke(s.Context(), s.Client, key) }, false))
	}
	slices.Sort(admits)
	slices.Sort(revokes)
	return admits[latencySamples*99/100], revokes[latencySamples*99/100]
}

var writeCounter = regexp.MustCompile(`rest_client_requests_total\{.*method="(?:POST|PUT|PATCH|DELETE)".*\} (\S+)`)

func operatorWrites(t testing.TB, address string) (writes float64) {
	for _, line := range writeCounter.FindAllStringSubmatch(contract.Caller{Server: "http://" + address}.Do(t, http.MethodGet, "/metrics", nil).Body, -1) {
		count, _ := strconv.ParseFloat(line[1], 64)
		writes += count
	}
	if writes == 0 {
		t.Fatal("the operator's metrics count no writes at all")
	}
	return writes
}

func (s *site) peakMegabytes(process *testenv.Process) float64 {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", process.PID))
	testenv.Check(s, err)
	kibibytes, err := strconv.ParseFloat(string(regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(status)[1]), 64)
	testenv.Check(s, err)
	return kibibytes * 1024 / 1e6
}
