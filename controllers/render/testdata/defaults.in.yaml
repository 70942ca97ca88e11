metadata: {namespace: prod, name: shop, uid: gateway-uid}
spec:
  deployment: {replicas: 2}
  expose:
    httpRoute: {host: mcp.example.com, parentRefs: [{name: edge, namespace: infra, sectionName: https}]}
    networkPolicy:
      from: [{namespaceSelector: {matchLabels: {team: edge}}}]
      metricsFrom: [{podSelector: {matchLabels: {app: prometheus}}}]
