{{- with .Values.monitoring.alerts }}
{{- if .enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- include "postern.metadata" (list $ "alerts" .labels) | nindent 2 }}
spec:
  {{- $.Files.Get "files/alerts.yaml" | required "files/alerts.yaml is missing" | nindent 2 }}
{{- end }}
{{- end }}
{{- with .Values.monitoring.dashboard }}
{{- if .enabled }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "postern.metadata" (list $ "dashboard" .labels) | nindent 2 }}
data:
  postern.json: {{ $.Files.Get "files/dashboard.json" | required "files/dashboard.json is missing" | toJson }}
{{- end }}
{{- end }}
