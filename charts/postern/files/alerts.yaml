# Expects the labels namespace, gateway and pod on each server's series, as the
# chart's ServiceMonitor adds them. docs/observability.md explains each alert.
groups:
  - name: postern
    rules:
      - alert: PosternGatewayDown
        expr: max by (namespace, gateway) (up{gateway!="", endpoint="admin"}) == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No server of {{ $labels.namespace }}/{{ $labels.gateway }} answers.

      - alert: PosternKeysStale
        expr: postern_source_stale_seconds > 60
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.namespace }}/{{ $labels.pod }} cannot reach the API server, so it misses revocations."

      - alert: PosternConfigFailed
        expr: max by (namespace, gateway) (postern_config_failed) == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.namespace }}/{{ $labels.gateway }} cannot load its newest config."

      - alert: PosternRedisDown
        expr: max by (namespace, gateway) (postern_redis_down) == 1
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.namespace }}/{{ $labels.gateway }} has no Redis, so each replica enforces its share of a limit."

      - alert: PosternUpstreamFailing
        expr: |
          sum by (namespace, gateway, upstream) (rate(postern_upstream_requests_total{code=~"5xx|none"}[5m]))
            / sum by (namespace, gateway, upstream) (rate(postern_upstream_requests_total[5m])) > 0.05
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: >-
            {{ $value | humanizePercentage }} of requests from {{ $labels.namespace }}/{{ $labels.gateway }}
            to {{ $labels.upstream }} fail.

      - alert: PosternUpstreamUnhealthy
        expr: max by (namespace, gateway, upstream) (postern_upstream_healthy) == 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: No server of {{ $labels.namespace }}/{{ $labels.gateway }} finds {{ $labels.upstream }} healthy.

      - alert: PosternUnavailable
        expr: |
          sum by (namespace, gateway) (rate(postern_requests_total{code="503"}[5m]))
            / sum by (namespace, gateway) (rate(postern_requests_total[5m])) > 0.01
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.namespace }}/{{ $labels.gateway }} answers {{ $value | humanizePercentage }} of requests with 503."
