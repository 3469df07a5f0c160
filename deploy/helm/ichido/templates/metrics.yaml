{{- define "ichido.scrapeAnnotations" -}}
{{- if eq .Values.metrics "annotations" -}}
prometheus.io/scrape: "true"
prometheus.io/port: "9464"
prometheus.io/path: /metrics
{{- else if eq .Values.metrics "datadog" -}}
ad.datadoghq.com/ichido.checks: |
  {
    "openmetrics": {
      "init_config": {},
      "instances": [{
        "openmetrics_endpoint": "http://%%host%%:9464/metrics",
        "namespace": "ichido",
        "raw_metric_prefix": "ichido_",
        "metrics": [".+"],
        "histogram_buckets_as_distributions": true
      }]
    }
  }
{{- end -}}
{{- end -}}

{{- $google := eq .Values.metrics "google" }}
{{- if or $google (eq .Values.metrics "prometheus-operator") }}
apiVersion: {{ ternary "monitoring.googleapis.com/v1" "monitoring.coreos.com/v1" $google }}
kind: {{ ternary "PodMonitoring" "PodMonitor" $google }}
metadata:
  name: {{ include "ichido.name" . }}
  labels: {{- include "ichido.labels" . | nindent 4 }}
spec:
  selector:
    matchLabels: {{- include "ichido.labels" . | nindent 6 }}
  {{ ternary "endpoints" "podMetricsEndpoints" $google }}:
    - { port: metrics, path: /metrics, interval: 30s }
{{- end }}
