{{- if .Values.podDisruptionBudget.enabled }}
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ include "cfdns.fullname" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "cfdns.labels" . | nindent 4 }}
spec:
  # Neither a lone replica nor an unready one may block a drain.
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- include "cfdns.selectorLabels" . | nindent 6 }}
{{- end }}
