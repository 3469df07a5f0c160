{{- $scraped := ne .Values.metrics "none" }}
{{- range $role, $command := dict "api" "serve" "worker" "worker" }}
{{- $name := printf "%s-%s" (include "ichido.name" $) $role }}
{{- $labels := include "ichido.labels" $ | fromYaml | merge (dict "app.kubernetes.io/component" $role) | toJson }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $name }}
  labels: {{ $labels }}
spec:
  {{- /* With an autoscaler, replicas is left out. Otherwise every upgrade would reset the count. */}}
  {{- if or (eq $role "api") (eq $.Values.autoscaling.mode "none") }}
  replicas: {{ int (get $.Values $role).replicas }}
  {{- end }}
  progressDeadlineSeconds: {{ add $.Values.startupSeconds 300 }}
  strategy:
    type: RollingUpdate
    rollingUpdate: { maxUnavailable: 0, maxSurge: 25% }
  selector:
    matchLabels: {{ $labels }}
  template:
    metadata:
      labels: {{ $labels }}
      annotations: {{- include "ichido.scrapeAnnotations" $ | fromYaml | merge (deepCopy $.Values.podAnnotations) | toYaml | nindent 8 }}
    spec:
      serviceAccountName: {{ $name }}
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: {{ include "ichido.graceSeconds" $ }}
      {{- include "ichido.pod" $ | nindent 6 }}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: topology.kubernetes.io/zone
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {{ $labels }}
      containers:
        - name: ichido
          args: [{{ $command }}, --host, 0.0.0.0, --port, "8080"{{ if $scraped }}, --metrics-port, "9464"{{ end }}]
          {{- include "ichido.container" (list $ $role) | nindent 10 }}
          ports:
            - { name: http, containerPort: 8080 }
            {{- if $scraped }}
            # It needs no key, so keep it out of the Service and the Ingress.
            - { name: metrics, containerPort: 9464 }
            {{- end }}
          terminationMessagePolicy: FallbackToLogsOnError
          startupProbe:
            httpGet: { path: /health/ready, port: http }
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: {{ div (add1 $.Values.startupSeconds) 2 }}
          readinessProbe:
            httpGet: { path: /health/ready, port: http }
            periodSeconds: 5
            timeoutSeconds: 3
          livenessProbe:
            httpGet: { path: /health/live, port: http }
            periodSeconds: 10
            timeoutSeconds: 5
          {{- if eq $role "api" }}
          # Ichido refuses requests after SIGTERM, so first give proxies time to stop sending them.
          lifecycle:
            preStop:
              sleep: { seconds: 5 }
          {{- end }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ $name }}
  labels: {{ $labels }}
spec:
  # With minAvailable, a single or unhealthy pod would block a node's drain.
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {{ $labels }}
{{- end }}
