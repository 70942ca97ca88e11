package tracing

import (
	"context"
	"net/http"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"
)

// Span is a request being served or sent. It holds no argument, path or header:
// those are the caller's.
type Span struct {
	span   trace.Span
	tracer trace.Tracer
	name   string
	// failsFrom is the lowest HTTP status that is this side's failure.
	failsFrom int
}

type spanKey struct{}

// From returns the span that ctx belongs to, or nil.
func From(ctx context.Context) *Span {
	span, _ := ctx.Value(spanKey{}).(*Span)
	return span
}

// Send starts the span of a request to an upstream, if ctx is being traced.
func Send(ctx context.Context, upstream, method string) (context.Context, *Span) {
	parent := From(ctx)
	if parent == nil {
		return ctx, nil
	}
	_, started := parent.tracer.Start(trace.ContextWithSpan(ctx, parent.span), method+" "+upstream, trace.WithSpanKind(trace.SpanKindClient),
		trace.WithAttributes(attribute.String("http.request.method", method), attribute.String("postern.upstream", upstream)))
	span := &Span{span: started, tracer: parent.tracer, failsFrom: http.StatusBadRequest}
	return context.WithValue(ctx, spanKey{}, span), span
}

// Headers returns those that make the span the parent of the upstream's own.
func (s *Span) Headers() map[string]string {
	if s == nil {
		return nil
	}
	headers := propagation.MapCarrier{}
	propagation.TraceContext{}.Inject(trace.ContextWithSpan(context.Background(), s.span), headers)
	return headers
}

// NoteOperation names the tool or resource that a request ran, and how that ended.
func (s *Span) NoteOperation(name, outcome string, failed bool) {
	if s == nil {
		return
	}
	s.span.SetName(s.name + " " + name)
	s.span.SetAttributes(attribute.String("postern.operation", name), attribute.String("postern.outcome", outcome))
	if failed {
		s.span.SetStatus(codes.Error, outcome)
	}
}

// End takes the HTTP status, or 0 if there was no reply.
func (s *Span) End(status int) {
	if s == nil {
		return
	}
	if status != 0 {
		s.span.SetAttributes(attribute.Int("http.response.status_code", status))
	}
	if status == 0 || status >= s.failsFrom {
		s.span.SetStatus(codes.Error, "")
	}
	s.span.End()
}
