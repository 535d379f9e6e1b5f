{{- if .Values.rbac.create }}
{{- $sourceVerbs := ternary "[get, list, watch, patch]" "[get, list, watch]" .Values.rbac.patchRoutes }}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ include "cfdns.fullname" . }}
  labels:
    {{- include "cfdns.labels" . | nindent 4 }}
rules:
  - apiGroups: [cfgate.io]
    resources: [cloudflarednses]
    verbs: [get, list, watch, patch]
  - apiGroups: [cfgate.io]
    resources: [cloudflarednses/status]
    verbs: [patch]
  - apiGroups: [cfgate.io]
    resources: [cloudflaretunnels]
    verbs: [get, list, watch]
  - apiGroups: [""]
    resources: [namespaces]
    verbs: [get, list, watch]
  - apiGroups: [""]
    resources: [secrets]
    {{- with .Values.rbac.secretNames }}
    resourceNames: {{ toJson . }}
    {{- end }}
    verbs: [get]
  - apiGroups: [""]
    resources: [events]
    verbs: [create]
  - apiGroups: [gateway.networking.k8s.io]
    resources: [gateways, listenersets, referencegrants]
    verbs: [get, list, watch]
  - apiGroups: [gateway.networking.x-k8s.io]
    resources: [xlistenersets]
    verbs: [get, list, watch]
  - apiGroups: [gateway.networking.k8s.io]
    resources: [httproutes, grpcroutes, tlsroutes, tcproutes, udproutes]
    verbs: {{ $sourceVerbs }}
  {{- /* With --reuse-values, a value that the installed chart lacked is absent rather than at its default. */}}
  {{- if dig "ingresses" true .Values.rbac }}
  - apiGroups: [networking.k8s.io]
    resources: [ingresses]
    verbs: {{ $sourceVerbs }}
  {{- end }}
  {{- if dig "services" true .Values.rbac }}
  - apiGroups: [""]
    resources: [services]
    verbs: {{ $sourceVerbs }}
  {{- end }}
  {{- if dig "dnsEndpoints" true .Values.rbac }}
  - apiGroups: [externaldns.k8s.io]
    resources: [dnsendpoints]
    verbs: {{ $sourceVerbs }}
  - apiGroups: [externaldns.k8s.io]
    resources: [dnsendpoints/status]
    verbs: [patch]
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ include "cfdns.fullname" . }}
  labels:
    {{- include "cfdns.labels" . | nindent 4 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: {{ include "cfdns.fullname" . }}
subjects:
  - kind: ServiceAccount
    name: {{ include "cfdns.serviceAccountName" . | quote }}
    namespace: {{ .Release.Namespace | quote }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ include "cfdns.fullname" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "cfdns.labels" . | nindent 4 }}
rules:
  # RBAC cannot limit a create by name.
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [cfdns]
    verbs: [get, update]
  # Backups. Also with a retention of 0, so that those that exist can be restored.
  - apiGroups: [""]
    resources: [configmaps]
    verbs: [list, create, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: {{ include "cfdns.fullname" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "cfdns.labels" . | nindent 4 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: {{ include "cfdns.fullname" . }}
subjects:
  - kind: ServiceAccount
    name: {{ include "cfdns.serviceAccountName" . | quote }}
    namespace: {{ .Release.Namespace | quote }}
{{- end }}
