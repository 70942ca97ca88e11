{{- with .Values.monitoring.serviceMonitor }}
{{- if .enabled }}
apiVersion: v1
kind: Service
metadata:
  {{- include "postern.metadata" (list $ "metrics" dict) | nindent 2 }}
spec:
  selector:
    {{- include "postern.selector" $ | nindent 4 }}
  ports:
    - {name: metrics, port: 9090, targetPort: metrics}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  {{- include "postern.metadata" (list $ "operator" .labels) | nindent 2 }}
spec:
  selector:
    matchLabels:
      {{- include "postern.selector" $ | nindent 6 }}
  endpoints:
    - {port: metrics, interval: {{ .interval }}}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  {{- include "postern.metadata" (list $ "servers" .labels) | nindent 2 }}
spec:
  namespaceSelector:
    {{- if $.Values.watchNamespace }}
    matchNames: [{{ $.Values.watchNamespace | quote }}]
    {{- else }}
    any: true
    {{- end }}
  selector:
    matchLabels:
      app.kubernetes.io/managed-by: postern
      app.kubernetes.io/component: server
  endpoints:
    - port: admin
      interval: {{ .interval }}
      relabelings:
        - {action: replace, sourceLabels: [__meta_kubernetes_service_label_postern_dev_gateway], targetLabel: gateway}
{{- end }}
{{- end }}
