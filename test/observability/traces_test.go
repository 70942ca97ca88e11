package observability_test

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/postern-mcp/postern/test/contract"
	"github.com/postern-mcp/postern/test/testenv"
)

type span struct {
	Trace, ID, Parent, Name, Kind, Status string
	Attributes, Resource                  object
}

// startReceiver builds it from a module of its own, which keeps the Collector out of Postern's.
func startReceiver(t *testing.T) (receiver *testenv.Process, url string) {
	t.Helper()
	binary := filepath.Join(testenv.Root(), ".tools", "bin", "otlp-receiver")
	build := exec.Command("go", "build", "-C", "receiver", "-buildvcs=false", "-o", binary, ".")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	address := testenv.FreeAddress(t)
	receiver = testenv.Start(t, exec.Command(binary, address))
	awaitLog(t, receiver, "receiving")
	return receiver, "http://" + address
}

const callerSpan = "00f067aa0ba902b7"

func traceID(n int) string { return fmt.Sprintf("%032x", n) }

func traceparent(n int) string { return "00-" + traceID(n) + "-" + callerSpan + "-01" }

func TestTracesReachTheReceiverWhole(t *testing.T) {
	receiver, url := startReceiver(t)
	e := startExample(t, "OTEL_EXPORTER_OTLP_ENDPOINT="+url, "OTEL_RESOURCE_ATTRIBUTES=team=estates")
	traced := func(n int) contract.Caller { return e.WithHeader("traceparent", traceparent(n)) }
	const private = "dos_2"

	first := traced(1).WithHeader("tracestate", "vendor=1").WithHeader("baggage", "user=ada").Tool(t, "get_dossier", object{"dossierId": private})
	traced(9).RPC(t, "tools/call", object{"name": "list_dossiers", "_meta": object{"traceparent": traceparent(2)}}).Text(t)
	traced(3).Do(t, http.MethodPost, "/api/v1/dossiers/"+private+"/notes", strings.NewReader(`{"body":"x"}`)).WantStatus(t, http.StatusCreated)
	traced(4).Tool(t, "get_dossier", object{"dossierId": "dos_99"}).ErrorText(t)
	upstream := e.tap.Take()
	e.WithHeader("traceparent", strings.TrimSuffix(traceparent(5), "1")+"0").Tool(t, "list_dossiers", nil).Text(t) // not sampled
	traced(6).WithToken("nal_wrong").RPC(t, "ping", nil)
	e.WithHeader("traceparent", "nonsense").RPC(t, "ping", nil).Result(t)

	e.server.Signal(syscall.SIGTERM) // what is buffered goes out on the way down
	contract.WantEqual(t, "exit code", e.server.Wait(t), 0)
	testenv.Eventually(t, func() error {
		if printed := receiver.Stdout.String(); strings.Count(printed, "\n") < 9 {
			return fmt.Errorf("the receiver has only:\n%s", printed)
		}
		return nil
	})
	spans := map[string]span{} // by trace and kind
	for line := range strings.Lines(receiver.Stdout.String()) {
		s := contract.Decode[span](t, line)
		spans[s.Trace+s.Kind] = s
		if strings.Contains(line, private) || strings.Contains(line, e.Token) {
			t.Errorf("a span holds what is the caller's: %s", line)
		}
	}
	contract.WantEqual(t, "spans", len(spans), 9)

	for i, want := range [][]string{
		{"tools/call get_dossier", "GET backend", "Unset"},
		{"tools/call list_dossiers", "GET backend", "Unset"},
		{"POST /api/v1/dossiers/{dossierId}/notes add_note", "POST backend", "Unset"},
		{"tools/call get_dossier", "GET backend", "Error"},
	} {
		server, client := spans[traceID(i+1)+"Server"], spans[traceID(i+1)+"Client"]
		contract.WantEqual(t, "names and status", []string{server.Name, client.Name, server.Status}, want)
		contract.WantEqual(t, "parents", []string{server.Parent, client.Parent, upstream[i].Header.Get("Traceparent")},
			[]string{callerSpan, server.ID, "00-" + client.Trace + "-" + client.ID + "-01"})
	}
	server := spans[traceID(1)+"Server"]
	contract.WantEqual(t, "attributes",
		[]any{server.Attributes["postern.request_id"], server.Attributes["postern.account"], server.Resource["service.name"], server.Resource["team"]},
		[]any{first.Header.Get("X-Request-Id"), "acme", "postern", "estates"})
	contract.WantEqual(t, "tracestate and baggage",
		[]string{upstream[0].Header.Get("Tracestate"), upstream[0].Header.Get("Baggage")}, []string{"vendor=1", ""})
}

func TestWithoutTracingNoTraceHeaderPasses(t *testing.T) {
	e := startExample(t, "OTEL_EXPORTER_OTLP_ENDPOINT=")
	e.WithHeader("traceparent", traceparent(1)).Tool(t, "list_dossiers", nil).Text(t)
	contract.WantEqual(t, "traceparent", e.tap.Take()[0].Header.Get("Traceparent"), "")
}

func TestACollectorThatIsDownCostsNoCall(t *testing.T) {
	collector := contract.NewTap(t, "http://127.0.0.1")
	collector.Intercept(func(w http.ResponseWriter, _ *http.Request, _ http.Handler) { w.WriteHeader(http.StatusBadGateway) })
	e := startExample(t, "OTEL_EXPORTER_OTLP_ENDPOINT="+collector.URL, "OTEL_BSP_SCHEDULE_DELAY=10")
	e.Tool(t, "list_dossiers", nil).Text(t)
	awaitLog(t, e.server.Process, "the collector answered 502")
	e.Tool(t, "list_dossiers", nil).Text(t)
}
