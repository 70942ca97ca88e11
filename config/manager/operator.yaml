apiVersion: v1
kind: Namespace
metadata:
  name: postern-system
  labels:
    pod-security.kubernetes.io/enforce: restricted
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: postern-operator
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: postern, app.kubernetes.io/component: operator}
  template:
    metadata:
      labels: {app.kubernetes.io/name: postern, app.kubernetes.io/component: operator}
      annotations:
        postern.dev/server-image: postern:dev
    spec:
      serviceAccountName: postern-operator
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: operator
          image: postern:dev
          imagePullPolicy: IfNotPresent
          args:
            - operator
            - --image=$(SERVER_IMAGE)
            - --operator-namespace=$(POD_NAMESPACE)
            - --metrics-listen=:9090
            - --health-listen=:8081
          env:
            - name: SERVER_IMAGE
              valueFrom:
                fieldRef: {fieldPath: "metadata.annotations['postern.dev/server-image']"}
            - name: POD_NAMESPACE
              valueFrom:
                fieldRef: {fieldPath: metadata.namespace}
          ports:
            - {name: metrics, containerPort: 9090}
            - {name: health, containerPort: 8081}
          readinessProbe:
            httpGet: {path: /readyz, port: health}
            periodSeconds: 2
            timeoutSeconds: 5
          livenessProbe:
            httpGet: {path: /healthz, port: health}
            timeoutSeconds: 5
            failureThreshold: 6
          resources:
            requests: {cpu: 50m, memory: 64Mi}
            limits: {memory: 512Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          terminationMessagePolicy: FallbackToLogsOnError
