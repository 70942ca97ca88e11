# The image of the operator and of every gateway's servers.
# `make image` builds postern:dev.
image:
  repository: postern
  tag: dev
  # Wins over the tag.
  digest: ""
  pullPolicy: IfNotPresent
  # Names of Secrets, needed in this namespace and in each gateway's.
  pullSecrets: []

# The image of the Valkey of a gateway that names no Redis.
valkeyImage: docker.io/valkey/valkey:9.1.0-alpine

# The one namespace to serve, with rights in no other. Empty: all.
watchNamespace: ""

maxKeysPerAccount: 8

crds:
  # Install and upgrade the CRDs with the release.
  install: true
  # Leave them on uninstall. Deleting a CRD deletes its resources, keys included.
  keep: true

# Add Postern's resources to the cluster's view, edit and admin roles.
aggregatedRoles: true

# The HTTP API with which a product manages its customers' keys.
management:
  enabled: false

monitoring:
  # These two need the Prometheus Operator's CRDs.
  serviceMonitor:
    enabled: false
    interval: 30s
    labels: {}
  alerts:
    enabled: false
    labels: {}
  # A ConfigMap for Grafana's dashboard sidecar.
  dashboard:
    enabled: false
    labels:
      grafana_dashboard: "1"

# The operator's pods. One leads; calls never pass through them.
replicas: 1
debug: false
resources:
  requests: {cpu: 50m, memory: 64Mi}
  limits: {memory: 512Mi}
podLabels: {}
podAnnotations: {}
nodeSelector: {}
tolerations: []
affinity: {}
priorityClassName: ""
