metadata: {namespace: prod, name: shop, uid: gateway-uid}
spec:
  server: {path: /api/mcp}
  redis: {urlFrom: {secretKeyRef: {name: redis, key: value}}}
  tools: [{name: request_key, builtin: RequestKey}]
  deployment:
    replicas: 5
    resources: {requests: {cpu: "1"}, limits: {memory: 1Gi}}
    env:
      - {name: GOMEMLIMIT, value: 800MiB}
      - {name: TEXT, value: $(POD_NAME)}
      - {name: TOKEN, valueFrom: {secretKeyRef: {name: api, key: value}}}
    # The operator's own labels win.
    labels: {team: shop, app.kubernetes.io/component: operator}
    annotations: {example.com/note: kept}
    nodeSelector: {pool: apps}
    nodeAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
        nodeSelectorTerms: [{matchExpressions: [{key: spot, operator: DoesNotExist}]}]
    tolerations: [{key: apps, operator: Exists}]
    priorityClassName: high
    spread: [{topologyKey: rack, required: true}]
  expose:
    baseURL: https://mcp.example.com:8443/
    ingress:
      host: mcp.example.com
      className: traefik
      tlsSecretName: mcp-tls
      annotations: {cert-manager.io/cluster-issuer: public}
