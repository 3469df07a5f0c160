{{- if eq .Values.autoscaling.mode "keda" }}
{{- $name := include "ichido.name" . }}
{{- $keda := .Values.autoscaling.keda }}
{{- $config := fromYaml .Values.config }}
{{- $thresholds := dict }}
{{- range $config.subscriptions }}
{{- $_ := set $thresholds .name $keda.messagesPerWorker }}
{{- end }}
{{- with dig "google" "fanout" "chunkSubscription" "" $config }}
{{- $_ := set $thresholds . $keda.chunksPerWorker }}
{{- end }}
{{- if not (or $config.database $thresholds) }}
{{- fail "autoscaling.mode: KEDA reads a PostgreSQL ledger or Pub/Sub subscriptions, and the config has neither. Use cpu" }}
{{- end }}
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: {{ $name }}-worker
  labels: {{- include "ichido.labels" . | nindent 4 }}
spec:
  scaleTargetRef: { name: {{ $name }}-worker }
  minReplicaCount: {{ int .Values.autoscaling.minReplicas }}
  maxReplicaCount: {{ int .Values.autoscaling.maxReplicas }}
  # cooldownPeriod would not work here, because it applies only to scaling to zero.
  advanced:
    horizontalPodAutoscalerConfig:
      behavior: {{- include "ichido.scalingBehavior" . | nindent 8 }}
  triggers:
    {{- if $config.database }}
    - type: postgresql
      metadata:
        query: select ichido.due_backlog()
        targetQueryValue: {{ int $keda.deliveriesPerWorker | quote }}
      authenticationRef: { name: {{ $name }}-ledger }
    {{- end }}
    {{- range $subscription, $threshold := $thresholds }}
    {{- if contains "${" $subscription }}
    {{- fail (printf "config: KEDA cannot read variables, so write out the subscription %s" $subscription) }}
    {{- end }}
    # Through Cloud Monitoring, since the gcp-pubsub scaler is deprecated. The figure is up to 3 minutes old.
    - type: prometheus
      metadata:
        serverAddress: https://monitoring.googleapis.com/v1/{{ dir (dir $subscription) }}/location/global/prometheus
        query: max(pubsub_googleapis_com:subscription_num_undelivered_messages{monitored_resource="pubsub_subscription",subscription_id={{ base $subscription | quote }}})
        threshold: {{ int $threshold | quote }}
      authenticationRef: { name: {{ $name }}-google }
    {{- end }}
{{- if $config.database }}
---
apiVersion: keda.sh/v1alpha1
kind: TriggerAuthentication
metadata:
  name: {{ $name }}-ledger
  labels: {{- include "ichido.labels" . | nindent 4 }}
spec:
  secretTargetRef:
    - parameter: connection
      name: {{ $keda.databaseSecret.name | default (first .Values.secrets) | required "autoscaling.keda.databaseSecret.name: name the Secret with the ledger's URL" | quote }}
      key: {{ quote $keda.databaseSecret.key }}
{{- end }}
{{- if $thresholds }}
---
apiVersion: keda.sh/v1alpha1
kind: TriggerAuthentication
metadata:
  name: {{ $name }}-google
  labels: {{- include "ichido.labels" . | nindent 4 }}
spec:
  podIdentity: { provider: gcp }
{{- end }}
{{- end }}
