{{- /*
A Job, because a pod's own step would run again at every restart. It is no hook: a pre-install hook would lack
the config, and `--wait` would never reach a post-install hook while the pods have no ledger.
*/}}
{{- if and .Release.IsInstall .Values.createLedger }}
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ include "ichido.name" . }}-create-ledger
  labels: {{- include "ichido.labels" . | nindent 4 }}
spec:
  template:
    spec:
      restartPolicy: Never
      serviceAccountName: {{ include "ichido.name" . }}-worker
      automountServiceAccountToken: false
      enableServiceLinks: false
      {{- include "ichido.pod" . | nindent 6 }}
      containers:
        - name: ichido
          args: [migrate, --new-ledger]
          {{- include "ichido.container" (list . "worker") | nindent 10 }}
{{- end }}
