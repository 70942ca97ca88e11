{{/* Short enough for the longest suffix, "-management". */}}
{{- define "postern.name" -}}
{{- ternary .Release.Name (printf "%s-postern" .Release.Name) (contains "postern" .Release.Name) | trunc 52 | trimSuffix "-" -}}
{{- end }}

{{/* Gateways' NetworkPolicies let the operator in by its name and component. */}}
{{- define "postern.selector" -}}
app.kubernetes.io/name: postern
app.kubernetes.io/component: operator
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "postern.labels" -}}
{{ include "postern.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{/* Takes a list: the root, a suffix for the name, and more labels. */}}
{{- define "postern.metadata" -}}
{{- $root := index . 0 -}}
name: {{ include "postern.name" $root }}-{{ index . 1 }}
namespace: {{ $root.Release.Namespace | quote }}
labels:
  {{- merge (include "postern.labels" $root | fromYaml) (index . 2) | toYaml | nindent 2 }}
{{- end }}

{{- define "postern.image" -}}
{{- with .Values.image }}{{ .repository }}{{ if .digest }}@{{ .digest }}{{ else }}:{{ .tag }}{{ end }}{{ end -}}
{{- end }}
