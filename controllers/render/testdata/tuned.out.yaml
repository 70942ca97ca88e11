# https://mcp.example.com:8443/api/mcp
---
apiVersion: v1
kind: Secret
metadata:
  labels:
    app.kubernetes.io/component: server
    app.kubernetes.io/managed-by: postern
    app.kubernetes.io/name: postern
    postern.dev/gateway: shop
  name: shop-postern-config
  namespace: prod
  ownerReferences:
  - apiVersion: postern.dev/v1alpha1
    controller: true
    kind: MCPGateway
    name: shop
    uid: gateway-uid
stringData:
  env.TOKEN: redis://confidential
  salt: salt
type: Opaque
---
apiVersion: v1
kind: ServiceAccount
metadata:
  labels:
    app.kubernetes.io/component: server
    app.kubernetes.io/managed-by: postern
    app.kubernetes.io/name: postern
    postern.dev/gateway: shop
  name: shop-postern
  namespace: prod
  ownerReferences:
  - apiVersion: postern.dev/v1alpha1
    controller: true
    kind: MCPGateway
    name: shop
    uid: gateway-uid
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  labels:
    app.kubernetes.io/component: server
    app.kubernetes.io/managed-by: postern
    app.kubernetes.io/name: postern
    postern.dev/gateway: shop
  name: shop-postern
  namespace: prod
  ownerReferences:
  - apiVersion: postern.dev/v1alpha1
    controller: true
    kind: MCPGateway
    name: shop
    uid: gateway-uid
rules:
- apiGroups:
  - ""
  resourceNames:
  - shop-postern-config
  resources:
  - secrets
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - postern.dev
  resources:
  - accounts
  - apikeys
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - discovery.k8s.io
  resources:
  - endpointslices
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - postern.dev
  resources:
  - apikeyrequests
  verbs:
  - create
  - get
  - update
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  labels:
    app.kubernetes.io/component: server
    app.kubernetes.io/managed-by: postern
    app.kubernetes.io/name: postern
    postern.dev/gateway: shop
  name: shop-postern
  namespace: prod
  ownerReferences:
  - apiVersion: postern.dev/v1alpha1
    controller: true
    kind: MCPGateway
    name: shop
    uid: gateway-uid
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: shop-postern
subjects:
- kind: ServiceAccount
  name: shop-postern
  namespace: prod
---
apiVersion: v1
kind: Service
metadata:
  labels:
    app.kubernetes.io/component: server
    app.kubernetes.io/managed-by: postern
    app.kubernetes.io/name: postern
    postern.dev/gateway: shop
  name: shop-postern
  namespace: prod
  ownerReferences:
  - apiVersion: postern.dev/v1alpha1
    controller: true
    kind: MCPGateway
    name: shop
    uid: gateway-uid
spec:
  ports:
  - name: http
    port: 8080
    protocol: TCP
    targetPort: http
  - name: admin
    port: 9090
    protocol: TCP
    targetPort: admin
  selector:
    app.kubernetes.io/component: server
    app.kubernetes.io/managed-by: postern
    postern.dev/gateway: shop
  type: ClusterIP
---
apiVersion: apps/v1
kind: Deployment
metadata:
  labels:
    app.kubernetes.io/component: server
    app.kubernetes.io/managed-by: postern
    app.kubernetes.io/name: postern
    postern.dev/gateway: shop
  name: shop-postern
  namespace: prod
  ownerReferences:
  - apiVersion: postern.dev/v1alpha1
    controller: true
    kind: MCPGateway
    name: shop
    uid: gateway-uid
spec:
  replicas: 5
  selector:
    matchLabels:
      app.kubernetes.io/component: server
      app.kubernetes.io/managed-by: postern
      postern.dev/gateway: shop
  strategy:
    rollingUpdate:
      maxSurge: 25%
      maxUnavailable: 0
    type: RollingUpdate
  template:
    metadata:
      annotations:
        example.com/note: kept
        postern.dev/secrets-digest: d738e2338dec277b1e82
      labels:
        app.kubernetes.io/component: server
        app.kubernetes.io/managed-by: postern
        app.kubernetes.io/name: postern
        postern.dev/gateway: shop
        team: shop
    spec:
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
            - matchExpressions:
              - key: spot
                operator: DoesNotExist
      containers:
      - args:
        - serve
        - --gateway=shop
        - --namespace=prod
        - --listen=:8080
        - --admin-listen=:9090
        - --drain-delay=5s
        env:
        - name: POD_NAME
          valueFrom:
            fieldRef:
              apiVersion: v1
              fieldPath: metadata.name
        - name: GOMEMLIMIT
          value: 800MiB
        - name: TEXT
          value: $$(POD_NAME)
        - name: TOKEN
          valueFrom:
            secretKeyRef:
              key: env.TOKEN
              name: shop-postern-config
        image: postern:1
        imagePullPolicy: IfNotPresent
        livenessProbe:
          failureThreshold: 6
          httpGet:
            path: /healthz
            port: admin
          periodSeconds: 10
          timeoutSeconds: 5
        name: postern
        ports:
        - containerPort: 8080
          name: http
          protocol: TCP
        - containerPort: 9090
          name: admin
          protocol: TCP
        readinessProbe:
          failureThreshold: 3
          httpGet:
            path: /readyz
            port: admin
          periodSeconds: 2
          timeoutSeconds: 5
        resources:
          limits:
            memory: 1Gi
          requests:
            cpu: "1"
        securityContext:
          allowPrivilegeEscalation: false
          capabilities:
            drop:
            - ALL
          readOnlyRootFilesystem: true
        terminationMessagePolicy: FallbackToLogsOnError
      enableServiceLinks: false
      imagePullSecrets:
      - name: pull
      nodeSelector:
        pool: apps
      priorityClassName: high
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      serviceAccountName: shop-postern
      terminationGracePeriodSeconds: 45
      tolerations:
      - key: apps
        operator: Exists
      topologySpreadConstraints:
      - labelSelector:
          matchLabels:
            app.kubernetes.io/component: server
            app.kubernetes.io/managed-by: postern
            postern.dev/gateway: shop
        matchLabelKeys:
        - pod-template-hash
        maxSkew: 1
        topologyKey: rack
        whenUnsatisfiable: DoNotSchedule
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  labels:
    app.kubernetes.io/component: server
    app.kubernetes.io/managed-by: postern
    app.kubernetes.io/name: postern
    postern.dev/gateway: shop
  name: shop-postern
  namespace: prod
  ownerReferences:
  - apiVersion: postern.dev/v1alpha1
    controller: true
    kind: MCPGateway
    name: shop
    uid: gateway-uid
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/component: server
      app.kubernetes.io/managed-by: postern
      postern.dev/gateway: shop
  unhealthyPodEvictionPolicy: AlwaysAllow
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  annotations:
    cert-manager.io/cluster-issuer: public
  labels:
    app.kubernetes.io/component: server
    app.kubernetes.io/managed-by: postern
    app.kubernetes.io/name: postern
    postern.dev/gateway: shop
  name: shop-postern
  namespace: prod
  ownerReferences:
  - apiVersion: postern.dev/v1alpha1
    controller: true
    kind: MCPGateway
    name: shop
    uid: gateway-uid
spec:
  ingressClassName: traefik
  rules:
  - host: mcp.example.com
    http:
      paths:
      - backend:
          service:
            name: shop-postern
            port:
              name: http
        path: /api
        pathType: Prefix
      - backend:
          service:
            name: shop-postern
            port:
              name: http
        path: /mcp
        pathType: Prefix
  tls:
  - hosts:
    - mcp.example.com
    secretName: mcp-tls
