{{- $config := required "config: give your ichido.yaml with --set-file config=ichido.yaml" .Values.config | fromYaml }}
{{- with $config.Error }}
{{- fail (printf "config: %s" .) }}
{{- end }}
{{- if not (or $config.database $config.firestore) }}
{{- fail "config: a pod's disk cannot hold the ledger. Add `database: ${DATABASE_URL}`, or `firestore`" }}
{{- end }}
{{- if regexMatch `://[^:/@]*:[^$@]+@` (toString $config.database) }}
{{- fail "config: it goes in a ConfigMap, so write `database: ${DATABASE_URL}` and put the URL in one of `secrets`" }}
{{- end }}
{{- range $config.apiKeys }}
{{- if not (contains "${" (toString .key)) }}
{{- fail (printf "config: it goes in a ConfigMap, so write the API key of %q as \"${VARIABLE}\" and put it in one of `secrets`" .name) }}
{{- end }}
{{- end }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "ichido.configName" . }}
  labels: {{- include "ichido.labels" . | nindent 4 }}
  annotations:
    # Keep the old ConfigMap: the previous release's pods mount it until the rollout has finished.
    helm.sh/resource-policy: keep
immutable: true
data: {{- merge (dict "ichido.yaml" .Values.config) .Values.files | toYaml | nindent 2 }}
