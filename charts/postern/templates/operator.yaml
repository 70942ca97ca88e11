apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "postern.metadata" (list . "operator" dict) | nindent 2 }}
spec:
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels:
      {{- include "postern.selector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- merge (include "postern.labels" . | fromYaml) .Values.podLabels | toYaml | nindent 8 }}
      {{- with .Values.podAnnotations }}
      annotations:
        {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      serviceAccountName: {{ include "postern.name" . }}-operator
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: operator
          image: {{ include "postern.image" . | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args:
            - operator
            - --image={{ include "postern.image" . }}
            - --image-pull-policy={{ .Values.image.pullPolicy }}
            {{- range .Values.image.pullSecrets }}
            - --image-pull-secret={{ . }}
            {{- end }}
            - --valkey-image={{ .Values.valkeyImage }}
            - --operator-namespace={{ .Release.Namespace }}
            - --watch-namespace={{ .Values.watchNamespace }}
            - --max-keys-per-account={{ .Values.maxKeysPerAccount }}
            - --metrics-listen=:9090
            - --health-listen=:8081
            {{- if .Values.management.enabled }}
            - --management-listen=:8080
            {{- end }}
            {{- if .Values.debug }}
            - --debug
            {{- end }}
          ports:
            - {name: metrics, containerPort: 9090}
            - {name: health, containerPort: 8081}
            {{- if .Values.management.enabled }}
            - {name: management, containerPort: 8080}
            {{- end }}
          readinessProbe:
            httpGet: {path: /readyz, port: health}
            periodSeconds: 2
            timeoutSeconds: 5
          livenessProbe:
            httpGet: {path: /healthz, port: health}
            timeoutSeconds: 5
            failureThreshold: 6
          resources:
            {{- toYaml .Values.resources | nindent 12 }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          terminationMessagePolicy: FallbackToLogsOnError
      {{- with .Values.image.pullSecrets }}
      imagePullSecrets:
        {{- range . }}
        - name: {{ . | quote }}
        {{- end }}
      {{- end }}
      {{- range $field := list "nodeSelector" "tolerations" "affinity" "priorityClassName" }}
      {{- with get $.Values $field }}
      {{- dict $field . | toYaml | nindent 6 }}
      {{- end }}
      {{- end }}
