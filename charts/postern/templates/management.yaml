{{- if .Values.management.enabled }}
apiVersion: v1
kind: Service
metadata:
  {{- include "postern.metadata" (list . "management" dict) | nindent 2 }}
spec:
  selector:
    {{- include "postern.selector" . | nindent 4 }}
  ports:
    - {name: http, port: 8080, targetPort: management}
{{- end }}
