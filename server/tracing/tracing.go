// Package tracing continues a caller's OpenTelemetry trace through the gateway
// into its upstreams. While it is off, Tracer and Span are nil and do nothing.
package tracing

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"time"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/sdk/resource"
	sdk "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/trace"

	"github.com/postern-mcp/postern/internal/rawjson"
)

// Tracer records the requests of one server.
type Tracer struct {
	provider *sdk.TracerProvider
	tracer   trace.Tracer
}

// New returns nil unless the standard OTEL_ variables ask for traces.
func New(getenv func(string) string, logger *slog.Logger) (*Tracer, error) {
	exporterName := getenv("OTEL_TRACES_EXPORTER")
	switch {
	case strings.EqualFold(getenv("OTEL_SDK_DISABLED"), "true"), exporterName == "none",
		exporterName == "" && setting(getenv, "ENDPOINT") == "":
		return nil, nil
	case exporterName != "" && exporterName != "otlp":
		return nil, fmt.Errorf("OTEL_TRACES_EXPORTER is %q; use otlp or none", exporterName)
	}
	client, err := newCollector(getenv)
	if err != nil {
		return nil, err
	}
	otel.SetErrorHandler(otel.ErrorHandlerFunc(func(err error) { logger.Warn("tracing failed", "error", err) }))
	service, err := resource.New(context.Background(),
		resource.WithAttributes(attribute.String("service.name", "postern")), resource.WithHost(), resource.WithTelemetrySDK(), resource.WithFromEnv())
	if err != nil {
		return nil, fmt.Errorf("OTEL_RESOURCE_ATTRIBUTES: %w", err)
	}
	provider := sdk.NewTracerProvider(sdk.WithResource(service), sdk.WithBatcher(otlptrace.NewUnstarted(client)))
	return &Tracer{provider: provider, tracer: provider.Tracer("github.com/postern-mcp/postern")}, nil
}

// Close sends the spans that are left, unless that takes long.
func (t *Tracer) Close() {
	if t == nil {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second)
	defer cancel()
	if err := t.provider.Shutdown(ctx); err != nil {
		otel.Handle(err)
	}
}

// Request is what a span says of a request that has passed the guards.
type Request struct {
	*http.Request
	Arrived     time.Time
	ID, Account string
	// Route is the path as the spec has it.
	Route string
	// Message is the body, if it is meant as JSON-RPC.
	Message []byte
}

// Methods other than these are a caller's own text, which would make span names unbounded.
var standardMethods = []string{
	"initialize", "server/discover", "ping", "tools/list", "tools/call", "prompts/list", "prompts/get",
	"resources/list", "resources/templates/list", "resources/read", "completion/complete",
}

// Serve starts a request's span. Its parent is in params._meta, or else in the headers.
func (t *Tracer) Serve(r Request) (context.Context, *Span) {
	var w3c propagation.TraceContext
	ctx := w3c.Extract(r.Context(), propagation.HeaderCarrier(r.Header))
	name := r.Method + " " + r.Route
	attributes := []attribute.KeyValue{
		attribute.String("http.request.method", r.Method), attribute.String("http.route", r.Route),
		attribute.String("postern.request_id", r.ID), attribute.String("postern.account", r.Account),
	}
	if message, err := rawjson.Parse(r.Message); err == nil {
		meta := message.Get("params").Get("_meta")
		ctx = w3c.Extract(ctx, propagation.MapCarrier{"traceparent": text(meta, "traceparent"), "tracestate": text(meta, "tracestate")})
		if method := text(message, "method"); slices.Contains(standardMethods, method) {
			name, attributes = method, append(attributes, attribute.String("mcp.method.name", method))
		}
	}
	_, started := t.tracer.Start(ctx, name,
		trace.WithSpanKind(trace.SpanKindServer), trace.WithTimestamp(r.Arrived), trace.WithAttributes(attributes...))
	span := &Span{span: started, tracer: t.tracer, name: name, failsFrom: http.StatusInternalServerError}
	return context.WithValue(ctx, spanKey{}, span), span
}

func text(object rawjson.Value, name string) string {
	if member := object.Get(name); member.Is(rawjson.String) {
		return string(member.Text())
	}
	return ""
}
