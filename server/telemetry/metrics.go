// Package telemetry holds a server's Prometheus metrics. Every label comes from
// the catalogue or a fixed set, never from a caller's text.
package telemetry

import (
	"net/http"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/postern-mcp/postern/internal/bundle"
)

// Metrics are the metrics of one server.
type Metrics struct {
	// InFlight counts the requests that have passed the guards and are not yet answered.
	InFlight atomic.Int64

	registry                        *prometheus.Registry
	requests, operations, exchanges *prometheus.CounterVec
	requestSeconds, exchangeSeconds *prometheus.HistogramVec
}

var buckets = []float64{.0005, .001, .0025, .005, .01, .025, .05, .1, .25, .5, 1, 2.5, 5, 10, 30}

// New registers the metrics. report is asked for the server's state at each scrape.
func New(report func() bundle.Report) *Metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}), stateCollector(report))
	factory := promauto.With(registry)
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return factory.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
	}
	histogram := func(name, help string, labels ...string) *prometheus.HistogramVec {
		return factory.NewHistogramVec(prometheus.HistogramOpts{Name: name, Help: help, Buckets: buckets}, labels)
	}
	m := &Metrics{
		registry:        registry,
		requests:        counter("postern_requests_total", "HTTP requests by face (mcp or rest) and status code.", "face", "code"),
		requestSeconds:  histogram("postern_request_duration_seconds", "Time to answer an HTTP request.", "face"),
		operations:      counter("postern_operations_total", "Calls of a tool or resource by outcome: ok, error, denied or unknown.", "operation", "outcome"),
		exchanges:       counter("postern_upstream_requests_total", "Upstream requests by class of status: 2xx to 5xx, or none.", "upstream", "code"),
		exchangeSeconds: histogram("postern_upstream_duration_seconds", "Time that an upstream took to answer.", "upstream"),
	}
	factory.NewGaugeFunc(prometheus.GaugeOpts{Name: "postern_requests_in_flight", Help: "Requests being served."}, func() float64 { return float64(m.Open()) })
	return m
}

// Open reads InFlight.
func (m *Metrics) Open() int { return int(m.InFlight.Load()) }

// Handler serves the metrics.
func (m *Metrics) Handler() http.Handler {
	return promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{})
}

// CountOperation counts one call of a tool or resource.
func (m *Metrics) CountOperation(name, outcome string) {
	m.operations.WithLabelValues(name, outcome).Inc()
}

// Face is the request metrics of one face.
type Face struct {
	requests *prometheus.CounterVec
	common   map[int]prometheus.Counter
	seconds  prometheus.Observer
}

// Face returns the metrics of "mcp" or "rest".
func (m *Metrics) Face(name string) *Face {
	f := &Face{requests: m.requests.MustCurryWith(prometheus.Labels{"face": name}), common: map[int]prometheus.Counter{}, seconds: m.requestSeconds.WithLabelValues(name)}
	// These start at zero, so that rate() sees their first rise, and skip the label lookup.
	for _, code := range []int{200, 401, 403, 429, 502, 503} {
		f.common[code] = f.requests.WithLabelValues(strconv.Itoa(code))
	}
	return f
}

// Observe records one answered request.
func (f *Face) Observe(status int, took time.Duration) {
	counter, common := f.common[status]
	if !common {
		counter = f.requests.WithLabelValues(strconv.Itoa(status))
	}
	counter.Inc()
	f.seconds.Observe(took.Seconds())
}

// Upstream is the metrics of one upstream.
type Upstream struct {
	byClass [6]prometheus.Counter
	seconds prometheus.Observer
}

// Upstream returns the metrics of the upstream of that name.
func (m *Metrics) Upstream(name string) *Upstream {
	u := &Upstream{seconds: m.exchangeSeconds.WithLabelValues(name)}
	for class, code := range []string{"none", "none", "2xx", "3xx", "4xx", "5xx"} {
		u.byClass[class] = m.exchanges.WithLabelValues(name, code)
	}
	return u
}

// Observe records one request. The status is 0 if there was no reply.
func (u *Upstream) Observe(status int, took time.Duration) {
	u.byClass[min(status/100, 5)].Inc()
	u.seconds.Observe(took.Seconds())
}
