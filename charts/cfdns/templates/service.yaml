apiVersion: v1
kind: Service
metadata:
  name: {{ include "cfdns.metricsName" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "cfdns.labels" . | nindent 4 }}
spec:
  selector:
    {{- include "cfdns.selectorLabels" . | nindent 4 }}
  ports:
    - name: metrics
      port: 8080
      targetPort: metrics
