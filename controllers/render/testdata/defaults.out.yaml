# https://mcp.example.com/mcp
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
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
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
  ingress:
  - from:
    - namespaceSelector:
        matchLabels:
          team: edge
    ports:
    - port: 8080
      protocol: TCP
  - from:
    - namespaceSelector:
        matchLabels:
          kubernetes.io/metadata.name: postern-system
      podSelector:
        matchLabels:
          app.kubernetes.io/component: operator
          app.kubernetes.io/name: postern
    - podSelector:
        matchLabels:
          app: prometheus
    ports:
    - port: 9090
      protocol: TCP
  podSelector:
    matchLabels:
      app.kubernetes.io/component: server
      app.kubernetes.io/managed-by: postern
      postern.dev/gateway: shop
  policyTypes:
  - Ingress
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  labels:
    app.kubernetes.io/component: valkey
    app.kubernetes.io/managed-by: postern
    app.kubernetes.io/name: postern
    postern.dev/gateway: shop
  name: shop-postern-valkey
  namespace: prod
  ownerReferences:
  - apiVersion: postern.dev/v1alpha1
    controller: true
    kind: MCPGateway
    name: shop
    uid: gateway-uid
spec:
  ingress:
  - from:
    - podSelector:
        matchLabels:
          app.kubernetes.io/component: server
          app.kubernetes.io/managed-by: postern
          postern.dev/gateway: shop
    ports:
    - port: 6379
      protocol: TCP
  podSelector:
    matchLabels:
      app.kubernetes.io/component: valkey
      app.kubernetes.io/managed-by: postern
      postern.dev/gateway: shop
  policyTypes:
  - Ingress
---
apiVersion: v1
kind: Secret
metadata:
  labels:
    app.kubernetes.io/component: valkey
    app.kubernetes.io/managed-by: postern
    app.kubernetes.io/name: postern
    postern.dev/gateway: shop
  name: shop-postern-valkey
  namespace: prod
  ownerReferences:
  - apiVersion: postern.dev/v1alpha1
    controller: true
    kind: MCPGateway
    name: shop
    uid: gateway-uid
stringData:
  password: password
  valkey.conf: |
    requirepass "password"
    maxmemory 192mb
    maxmemory-policy noeviction
    save ""
    appendonly no
type: Opaque
---
apiVersion: v1
kind: Service
metadata:
  labels:
    app.kubernetes.io/component: valkey
    app.kubernetes.io/managed-by: postern
    app.kubernetes.io/name: postern
    postern.dev/gateway: shop
  name: shop-postern-valkey
  namespace: prod
  ownerReferences:
  - apiVersion: postern.dev/v1alpha1
    controller: true
    kind: MCPGateway
    name: shop
    uid: gateway-uid
spec:
  ports:
  - name: valkey
    port: 6379
    protocol: TCP
    targetPort: valkey
  selector:
    app.kubernetes.io/component: valkey
    app.kubernetes.io/managed-by: postern
    postern.dev/gateway: shop
  type: ClusterIP
---
apiVersion: apps/v1
kind: Deployment
metadata:
  labels:
    app.kubernetes.io/component: valkey
    app.kubernetes.io/managed-by: postern
    app.kubernetes.io/name: postern
    postern.dev/gateway: shop
  name: shop-postern-valkey
  namespace: prod
  ownerReferences:
  - apiVersion: postern.dev/v1alpha1
    controller: true
    kind: MCPGateway
    name: shop
    uid: gateway-uid
spec:
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/component: valkey
      app.kubernetes.io/managed-by: postern
      postern.dev/gateway: shop
  strategy:
    type: Recreate
  template:
    metadata:
      annotations:
        postern.dev/secrets-digest: 27e8cb61e32181eba3b0
      labels:
        app.kubernetes.io/component: valkey
        app.kubernetes.io/managed-by: postern
        app.kubernetes.io/name: postern
        postern.dev/gateway: shop
    spec:
      automountServiceAccountToken: false
      containers:
      - command:
        - valkey-server
        - /etc/valkey/valkey.conf
        image: valkey:1
        livenessProbe:
          periodSeconds: 10
          tcpSocket:
            port: valkey
        name: valkey
        ports:
        - containerPort: 6379
          name: valkey
          protocol: TCP
        readinessProbe:
          periodSeconds: 2
          tcpSocket:
            port: valkey
        resources:
          limits:
            memory: 320Mi
          requests:
            cpu: 20m
            memory: 32Mi
        securityContext:
          allowPrivilegeEscalation: false
          capabilities:
            drop:
            - ALL
          readOnlyRootFilesystem: true
        terminationMessagePolicy: FallbackToLogsOnError
        volumeMounts:
        - mountPath: /etc/valkey
          name: config
          readOnly: true
      enableServiceLinks: false
      imagePullSecrets:
      - name: pull
      securityContext:
        runAsNonRoot: true
        runAsUser: 999
        seccompProfile:
          type: RuntimeDefault
      volumes:
      - name: config
        secret:
          secretName: shop-postern-valkey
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
  replicas: 2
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
      labels:
        app.kubernetes.io/component: server
        app.kubernetes.io/managed-by: postern
        app.kubernetes.io/name: postern
        postern.dev/gateway: shop
    spec:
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
          value: "483183819"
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
            memory: 512Mi
          requests:
            cpu: 50m
            memory: 64Mi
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
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      serviceAccountName: shop-postern
      terminationGracePeriodSeconds: 45
      topologySpreadConstraints:
      - labelSelector:
          matchLabels:
            app.kubernetes.io/component: server
            app.kubernetes.io/managed-by: postern
            postern.dev/gateway: shop
        matchLabelKeys:
        - pod-template-hash
        maxSkew: 1
        topologyKey: kubernetes.io/hostname
        whenUnsatisfiable: ScheduleAnyway
      - labelSelector:
          matchLabels:
            app.kubernetes.io/component: server
            app.kubernetes.io/managed-by: postern
            postern.dev/gateway: shop
        matchLabelKeys:
        - pod-template-hash
        maxSkew: 1
        topologyKey: topology.kubernetes.io/zone
        whenUnsatisfiable: ScheduleAnyway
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
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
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
  hostnames:
  - mcp.example.com
  parentRefs:
  - name: edge
    namespace: infra
    sectionName: https
  rules:
  - backendRefs:
    - name: shop-postern
      port: 8080
    matches:
    - path:
        type: PathPrefix
        value: /api
    - path:
        type: PathPrefix
        value: /mcp
