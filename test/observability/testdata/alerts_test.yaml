# In each test the gateway "bad" must fire, and "good" comes close and must not.
rule_files: [../../../charts/postern/files/alerts.yaml]
tests:
  - interval: 1m
    input_series:
      - {series: 'up{namespace="shop",gateway="bad",endpoint="admin",pod="a"}', values: 0+0x5}
      - {series: 'up{namespace="shop",gateway="good",endpoint="admin",pod="b"}', values: 0+0x5}
      - {series: 'up{namespace="shop",gateway="good",endpoint="admin",pod="c"}', values: 1+0x5}
    alert_rule_test:
      - {alertname: PosternGatewayDown, eval_time: 1m}
      - alertname: PosternGatewayDown
        eval_time: 3m
        exp_alerts:
          - exp_labels: {namespace: shop, gateway: bad, severity: critical}
            exp_annotations: {summary: No server of shop/bad answers.}

  - interval: 1m
    input_series:
      - {series: 'postern_source_stale_seconds{namespace="shop",gateway="bad",pod="a"}', values: 0+60x5}
      - {series: 'postern_source_stale_seconds{namespace="shop",gateway="good",pod="b"}', values: 0 30 90 0 0 0}
    alert_rule_test:
      - {alertname: PosternKeysStale, eval_time: 2m}
      - alertname: PosternKeysStale
        eval_time: 3m
        exp_alerts:
          - exp_labels: {namespace: shop, gateway: bad, pod: a, severity: critical}
            exp_annotations: {summary: "shop/a cannot reach the API server, so it misses revocations."}

  - interval: 1m
    input_series:
      - {series: 'postern_config_failed{namespace="shop",gateway="bad",pod="a"}', values: 1+0x6}
      - {series: 'postern_config_failed{namespace="shop",gateway="bad",pod="b"}', values: 0+0x6}
      - {series: 'postern_config_failed{namespace="shop",gateway="good",pod="c"}', values: 1 1 1 0 1 1 1}
    alert_rule_test:
      - alertname: PosternConfigFailed
        eval_time: 6m
        exp_alerts:
          - exp_labels: {namespace: shop, gateway: bad, severity: warning}
            exp_annotations: {summary: shop/bad cannot load its newest config.}

  - interval: 1m
    input_series:
      - {series: 'postern_redis_down{namespace="shop",gateway="bad",pod="a"}', values: 0 1 1 1}
      - {series: 'postern_redis_down{namespace="shop",gateway="good",pod="b"}', values: 0 0 1 1}
    alert_rule_test:
      - alertname: PosternRedisDown
        eval_time: 3m
        exp_alerts:
          - exp_labels: {namespace: shop, gateway: bad, severity: warning}
            exp_annotations: {summary: "shop/bad has no Redis, so each replica enforces its share of a limit."}

  - interval: 1m
    input_series:
      - {series: 'postern_upstream_requests_total{namespace="shop",gateway="bad",upstream="api",code="2xx"}', values: 0+92x15}
      - {series: 'postern_upstream_requests_total{namespace="shop",gateway="bad",upstream="api",code="5xx"}', values: 0+4x15}
      - {series: 'postern_upstream_requests_total{namespace="shop",gateway="bad",upstream="api",code="none"}', values: 0+4x15}
      - {series: 'postern_upstream_requests_total{namespace="shop",gateway="good",upstream="api",code="4xx"}', values: 0+96x15}
      - {series: 'postern_upstream_requests_total{namespace="shop",gateway="good",upstream="api",code="5xx"}', values: 0+4x15}
    alert_rule_test:
      - alertname: PosternUpstreamFailing
        eval_time: 15m
        exp_alerts:
          - exp_labels: {namespace: shop, gateway: bad, upstream: api, severity: warning}
            exp_annotations: {summary: 8% of requests from shop/bad to api fail.}

  - interval: 1m
    input_series:
      - {series: 'postern_upstream_healthy{namespace="shop",gateway="bad",upstream="api",pod="a"}', values: 0+0x16}
      - {series: 'postern_upstream_healthy{namespace="shop",gateway="good",upstream="api",pod="b"}', values: 0+0x16}
      - {series: 'postern_upstream_healthy{namespace="shop",gateway="good",upstream="api",pod="c"}', values: 1+0x16}
    alert_rule_test:
      - alertname: PosternUpstreamUnhealthy
        eval_time: 16m
        exp_alerts:
          - exp_labels: {namespace: shop, gateway: bad, upstream: api, severity: warning}
            exp_annotations: {summary: No server of shop/bad finds api healthy.}

  - interval: 1m
    input_series:
      - {series: 'postern_requests_total{namespace="shop",gateway="bad",code="200"}', values: 0+98x15}
      - {series: 'postern_requests_total{namespace="shop",gateway="bad",code="503"}', values: 0+2x15}
      - {series: 'postern_requests_total{namespace="shop",gateway="good",code="429"}', values: 0+500x15}
      - {series: 'postern_requests_total{namespace="shop",gateway="good",code="503"}', values: 0+2x15}
    alert_rule_test:
      - alertname: PosternUnavailable
        eval_time: 15m
        exp_alerts:
          - exp_labels: {namespace: shop, gateway: bad, severity: warning}
            exp_annotations: {summary: shop/bad answers 2% of requests with 503.}
