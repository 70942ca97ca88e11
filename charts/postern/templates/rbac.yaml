{{- $name := printf "%s-operator" (include "postern.name" .) }}
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "postern.metadata" (list . "operator" dict) | nindent 2 }}
{{- $roles := list
  (dict "name" $name "file" "role.yaml" "namespace" .Values.watchNamespace)
  (dict "name" (printf "%s-lease" $name) "file" "lease_role.yaml" "namespace" .Release.Namespace) }}
{{- range $roles }}
{{- $kind := ternary "ClusterRole" "Role" (empty .namespace) }}
{{- $metadata := dict "name" .name "labels" (include "postern.labels" $ | fromYaml) }}
{{- if .namespace }}{{ $_ := set $metadata "namespace" .namespace }}{{ end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}
metadata:
  {{- toYaml $metadata | nindent 2 }}
rules:
  {{- ($.Files.Get (printf "files/generated/%s" .file) | fromYaml).rules | toYaml | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}Binding
metadata:
  {{- toYaml $metadata | nindent 2 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: {{ $kind }}, name: {{ .name }}}
subjects:
  - {kind: ServiceAccount, name: {{ $name }}, namespace: {{ $.Release.Namespace | quote }}}
{{- end }}
{{- if .Values.aggregatedRoles }}
---
{{ .Files.Get "files/generated/aggregated_roles.yaml" | replace "name: postern-" (printf "name: %s-" (include "postern.name" .)) }}
{{- end }}
