package tracing

import (
	"encoding/pem"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/postern-mcp/postern/test/testenv"
)

type variables map[string]string

func (v variables) tracer() (*Tracer, error) {
	return New(func(name string) string { return v[name] }, slog.New(slog.DiscardHandler))
}

const (
	endpoint = settingPrefix + "ENDPOINT"
	unused   = "http://127.0.0.1:1"
)

func TestOffUnlessAsked(t *testing.T) {
	for _, env := range []variables{
		{}, {"OTEL_SERVICE_NAME": "shop"},
		{endpoint: unused, "OTEL_SDK_DISABLED": "TRUE"}, {endpoint: unused, "OTEL_TRACES_EXPORTER": "none"},
	} {
		if tracer, err := env.tracer(); tracer != nil || err != nil {
			t.Errorf("%v gives %v, %v", env, tracer, err)
		}
	}
}

func TestOffAllocatesNothing(t *testing.T) {
	ctx := t.Context()
	allocations := testing.AllocsPerRun(100, func() {
		ctx, span := Send(ctx, "api", http.MethodGet)
		From(ctx).Headers()
		From(ctx).NoteOperation("tool", "ok", false)
		span.End(http.StatusOK)
	})
	if allocations > 0 {
		t.Errorf("%v allocations", allocations)
	}
}

func TestABadSettingIsNamedAndNoSecretWithIt(t *testing.T) {
	for name, value := range map[string]string{
		"OTEL_TRACES_EXPORTER":               "zipkin",
		endpoint:                             "user:hunter2@collector:4318",
		settingPrefix + "PROTOCOL":           "grpc",
		settingPrefix + "TIMEOUT":            "5s",
		settingPrefix + "HEADERS":            "Authorization: hunter2",
		settingPrefix + "CERTIFICATE":        "missing.pem",
		settingPrefix + "CLIENT_CERTIFICATE": "missing.pem",
	} {
		env := variables{endpoint: unused}
		env[name] = value
		if _, err := env.tracer(); err == nil || !strings.Contains(err.Error(), name) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s=%s gives %v", name, value, err)
		}
	}
}

func TestTheSettingsForTracesWin(t *testing.T) {
	received := make(chan string, 1)
	server := httptest.NewTLSServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		received <- r.URL.Path + " " + r.Header.Get("Authorization") + " " + r.Header.Get("Tenant")
	}))
	defer server.Close()
	ca := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	env := variables{
		endpoint: unused, settingPrefix + "TRACES_ENDPOINT": server.URL + "/own",
		settingPrefix + "HEADERS": "Tenant=all", settingPrefix + "TRACES_HEADERS": "Authorization=Basic%20a+b=, Tenant = shop",
		settingPrefix + "CERTIFICATE": testenv.WriteFile(t, "ca.pem", string(ca)),
	}
	client, err := newCollector(func(name string) string { return env[name] })
	if err != nil {
		t.Fatal(err)
	}
	if err := client.UploadTraces(t.Context(), nil); err != nil {
		t.Fatal(err)
	}
	if got, want := <-received, "/own Basic a+b= shop"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
