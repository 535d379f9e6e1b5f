{{- /* Templates, because Helm never upgrades a chart's crds/ folder. */ -}}
{{- if .Values.crds.cloudflareDNS }}
---
{{ include "cfdns.crd" (list . "cloudflarednses") }}
{{- end }}
{{- if include "cfdns.managesTunnelCrd" . }}
---
{{ include "cfdns.crd" (list . "cloudflaretunnels") }}
{{- end }}
