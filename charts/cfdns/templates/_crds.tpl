{{/* Takes (list $ plural). */}}
{{- define "cfdns.crd" -}}
{{- $root := first . -}}
{{- $crd := printf "files/crds/%s.yaml" (last .) | $root.Files.Get | fromYaml -}}
{{- $metadata := dict
  "labels" (include "cfdns.labels" $root | fromYaml)
  "annotations" (dict "helm.sh/resource-policy" "keep") -}}
{{- merge $crd (dict "metadata" $metadata) | toYaml -}}
{{- end }}

{{/*
Not empty if the tunnel CRD is wanted, and is absent or this release's own. Helm's annotations survive another
operator applying its CRD on top, so the schema must still be the one that speaks of cfdns, too.
*/}}
{{- define "cfdns.managesTunnelCrd" -}}
{{- if .Values.crds.cloudflareTunnel -}}
{{- $live := lookup "apiextensions.k8s.io/v1" "CustomResourceDefinition" "" "cloudflaretunnels.cfgate.io" -}}
{{- if not $live -}}
true
{{- else if and
  (dig "metadata" "annotations" "meta.helm.sh/release-name" "" $live | eq .Release.Name)
  (dig "metadata" "annotations" "meta.helm.sh/release-namespace" "" $live | eq .Release.Namespace)
  (first $live.spec.versions | dig "schema" "openAPIV3Schema" "description" "" | contains "cfdns") -}}
true
{{- end -}}
{{- end -}}
{{- end }}
