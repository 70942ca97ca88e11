# The backend keeps its sample data in memory. `postern serve -f` reads the
# Secret and passes over the rest.
apiVersion: v1
kind: Secret
metadata:
  name: flowtly-backend
  labels:
    postern.dev/credential: "true"
stringData:
  # Proves the gateway to the backend, and opens nothing at the gateway itself.
  token: sample-gateway-token
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: flowtly-backend
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: flowtly-backend}
  template:
    metadata:
      labels: {app.kubernetes.io/name: flowtly-backend}
    spec:
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: backend
          image: flowtly-backend:dev
          imagePullPolicy: IfNotPresent
          args: ["--listen=:8080"]
          env:
            - name: GATEWAY_TOKEN
              valueFrom:
                secretKeyRef: {name: flowtly-backend, key: token}
          ports:
            - {name: http, containerPort: 8080}
          readinessProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
          resources:
            requests: {cpu: 10m, memory: 32Mi}
            limits: {memory: 256Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
---
apiVersion: v1
kind: Service
metadata:
  name: flowtly-backend
spec:
  selector: {app.kubernetes.io/name: flowtly-backend}
  ports:
    - {name: http, port: 8080, targetPort: http}
