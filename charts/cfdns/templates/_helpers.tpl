{{/* Cut to 55 characters, so that "-metrics" still fits a Service name. */}}
{{- define "cfdns.fullname" -}}
{{- $name := ternary .Release.Name (printf "%s-cfdns" .Release.Name) (contains "cfdns" .Release.Name) -}}
{{- .Values.fullnameOverride | default $name | replace "." "-" | trunc 55 | trimSuffix "-" -}}
{{- end }}

{{- define "cfdns.metricsName" -}}
{{ include "cfdns.fullname" . }}-metrics
{{- end }}

{{- define "cfdns.serviceAccountName" -}}
{{- if .Values.serviceAccount.create -}}
{{ .Values.serviceAccount.name | default (include "cfdns.fullname" .) }}
{{- else -}}
{{ required "serviceAccount.name is required when serviceAccount.create is false" .Values.serviceAccount.name }}
{{- end -}}
{{- end }}

{{- define "cfdns.image" -}}
{{- with .Values.image -}}
{{ .repository }}{{ if .digest }}@{{ .digest }}{{ else }}:{{ .tag | default $.Chart.AppVersion }}{{ end }}
{{- end -}}
{{- end }}

{{- define "cfdns.selectorLabels" -}}
app.kubernetes.io/name: cfdns
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "cfdns.labels" -}}
{{ include "cfdns.selectorLabels" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
helm.sh/chart: {{ printf "%s-%s" .Chart.Name .Chart.Version | replace "+" "_" | quote }}
{{- end }}

{{/* Takes (list $ extraLabels). The chart's own labels win, since selectors depend on them. */}}
{{- define "cfdns.labelsWith" -}}
{{ merge (include "cfdns.labels" (first .) | fromYaml) (last . | default dict) | toYaml }}
{{- end }}
