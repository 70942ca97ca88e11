package telemetry

import (
	"github.com/prometheus/client_golang/prometheus"

	"github.com/postern-mcp/postern/internal/bundle"
)

// stateCollector shows a server's report as gauges.
type stateCollector func() bundle.Report

// Describe sends nothing, which makes the collector an unchecked one.
func (stateCollector) Describe(chan<- *prometheus.Desc) {}

func (c stateCollector) Collect(out chan<- prometheus.Metric) {
	gauge := func(name, help string, value float64, labels prometheus.Labels) {
		out <- prometheus.MustNewConstMetric(prometheus.NewDesc(name, help, nil, labels), prometheus.GaugeValue, value)
	}
	flag := map[bool]float64{true: 1}
	report := c()
	gauge("postern_tools", "Tools being served.", float64(report.Tools), nil)
	gauge("postern_config_failed", "1 while the newest config could not be loaded.", flag[report.Error != ""], nil)
	gauge("postern_source_stale_seconds", "How long the API server has been out of touch; 0 while in touch.", float64(report.StaleSeconds), nil)
	gauge("postern_redis_down", "1 while this replica enforces its share of each limit alone.", flag[report.RedisDown], nil)
	for _, upstream := range report.Upstreams {
		gauge("postern_upstream_healthy", "0 while an upstream's last contact or discovery failed.", flag[upstream.Healthy], prometheus.Labels{"upstream": upstream.Name})
	}
}
