{{/* Short enough for a suffix within a 63-character name. */}}
{{- define "ichido.name" -}}
{{- ternary .Release.Name (printf "%s-ichido" .Release.Name) (contains "ichido" .Release.Name) | trunc 45 | trimSuffix "-" -}}
{{- end -}}

{{- define "ichido.labels" -}}
app.kubernetes.io/name: ichido
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end -}}

{{/*
The name has a hash of the content, so an edit replaces the pods. An invalid config stops the
rollout, and the pods that still run keep their old files.
*/}}
{{- define "ichido.configName" -}}
{{ include "ichido.name" . }}-{{ list .Values.config .Values.files | toJson | sha256sum | trunc 10 }}
{{- end -}}

{{/* The config's drain, 5 s for traffic to move away and 5 s to exit. */}}
{{- define "ichido.graceSeconds" -}}
{{- $drain := (fromYaml .Values.config).drain | default "20s" | toString | nospace -}}
{{- if not (regexMatch `^\d+(\.\d+)?(ms|s|m|h)$` $drain) -}}
{{- fail (printf "config: the grace period is derived from drain, so write it out, such as 20s, not %s" $drain) -}}
{{- end -}}
{{- $unitMs := get (dict "ms" 1 "s" 1000 "m" 60000 "h" 3600000) (regexFind "[a-z]+" $drain) -}}
{{- $grace := divf (mulf (regexFind "[0-9.]+" $drain) $unitMs) 1000 | ceil | int | add 10 -}}
{{- if gt $grace (int64 .Values.maxGraceSeconds) -}}
{{- fail (printf "config: drain (%s) needs a grace period of %d s, but maxGraceSeconds is %v. Shorten drain and the channels' timeouts" $drain $grace .Values.maxGraceSeconds) -}}
{{- end -}}
{{- $grace -}}
{{- end -}}

{{/* What a Deployment's pod and an Argo workflow have in common. */}}
{{- define "ichido.pod" -}}
securityContext:
  runAsNonRoot: true
  runAsUser: 1000
  runAsGroup: 1000
  seccompProfile: { type: RuntimeDefault }
volumes:
  - name: config
    configMap: { name: {{ include "ichido.configName" . }} }
  - name: tmp
    emptyDir: {}
{{- with .Values.imagePullSecrets }}
imagePullSecrets:
  {{- range . }}
  - name: {{ quote . }}
  {{- end }}
{{- end }}
{{- with .Values.nodeSelector }}
nodeSelector: {{ toJson . }}
{{- end }}
{{- with .Values.tolerations }}
tolerations: {{ toJson . }}
{{- end }}
{{- end -}}

{{/* Takes (list $ role). */}}
{{- define "ichido.container" -}}
{{- $values := (first .).Values -}}
{{- $resources := (get $values (last .)).resources -}}
image: {{ required "image: name an image built from deploy/Dockerfile" $values.image | quote }}
{{- with $values.secrets }}
envFrom:
  {{- range . }}
  - secretRef: { name: {{ quote . }} }
  {{- end }}
{{- end }}
{{- with $values.env }}
env:
  {{- range $name, $value := . }}
  - { name: {{ quote $name }}, value: {{ quote $value }} }
  {{- end }}
{{- end }}
resources:
  {{- range list "requests" "limits" }}
  {{ . }}:
    {{- range $name, $amount := $resources }}
    {{ $name }}: {{ quote $amount }}
    {{- end }}
  {{- end }}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: { drop: [ALL] }
volumeMounts:
  - { name: config, mountPath: /etc/ichido, readOnly: true }
  - { name: tmp, mountPath: /tmp }
{{- end -}}

{{/* A burst is often followed by its retries, so workers are removed slowly. */}}
{{- define "ichido.scalingBehavior" -}}
scaleDown:
  stabilizationWindowSeconds: {{ int .Values.autoscaling.scaleDownAfterSeconds }}
  policies:
    - { type: Pods, value: 1, periodSeconds: 60 }
{{- end -}}
