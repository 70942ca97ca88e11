// Command receiver is the OpenTelemetry Collector's OTLP receiver. It takes
// traces over HTTP at the address given, and prints each span as a line of JSON.
package main

import (
	"context"
	"encoding/json"
	"log"
	"os"

	"go.opentelemetry.io/collector/component/componenttest"
	"go.opentelemetry.io/collector/confmap"
	"go.opentelemetry.io/collector/consumer"
	"go.opentelemetry.io/collector/pdata/ptrace"
	"go.opentelemetry.io/collector/receiver/otlpreceiver"
	"go.opentelemetry.io/collector/receiver/receivertest"
)

func main() {
	if err := start(context.Background(), os.Args[1]); err != nil {
		log.Fatal(err)
	}
	log.Print("receiving")
	select {}
}

func start(ctx context.Context, address string) error {
	factory := otlpreceiver.NewFactory()
	config := factory.CreateDefaultConfig()
	if err := confmap.NewFromStringMap(map[string]any{"protocols::http::endpoint": address}).Unmarshal(config); err != nil {
		return err
	}
	printer, err := consumer.NewTraces(printSpans)
	if err != nil {
		return err
	}
	receiver, err := factory.CreateTraces(ctx, receivertest.NewNopSettings(factory.Type()), config, printer)
	if err != nil {
		return err
	}
	return receiver.Start(ctx, componenttest.NewNopHost())
}

func printSpans(_ context.Context, traces ptrace.Traces) error {
	for _, resource := range traces.ResourceSpans().All() {
		for _, scope := range resource.ScopeSpans().All() {
			for _, span := range scope.Spans().All() {
				if err := json.NewEncoder(os.Stdout).Encode(map[string]any{
					"trace": span.TraceID().String(), "id": span.SpanID().String(), "parent": span.ParentSpanID().String(),
					"name": span.Name(), "kind": span.Kind().String(), "status": span.Status().Code().String(),
					"attributes": span.Attributes().AsRaw(), "resource": resource.Resource().Attributes().AsRaw(),
				}); err != nil {
					return err
				}
			}
		}
	}
	return nil
}
