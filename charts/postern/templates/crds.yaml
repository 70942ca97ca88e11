{{- /* Templates, since Helm never upgrades what is in crds/. */}}
{{- if .Values.crds.install }}
{{- range $path, $_ := .Files.Glob "files/generated/postern.dev_*.yaml" }}
{{- $crd := $.Files.Get $path | fromYaml }}
{{- if $.Values.crds.keep }}
{{- $_ := set $crd.metadata.annotations "helm.sh/resource-policy" "keep" }}
{{- $_ := set $crd.metadata.annotations "argocd.argoproj.io/sync-options" "Delete=false" }}
{{- end }}
---
{{ toYaml $crd }}
{{- end }}
{{- end }}
