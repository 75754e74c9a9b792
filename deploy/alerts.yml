groups:
  - name: ibwhy
    rules:
      - alert: RdmaPartFaulty
        # By the key, so that a new name, cause or confidence does not restart the alert.
        expr: max by (key, severity) (ibwhy_incident{suspect!="", confidence!="low"})
        annotations:
          summary: >-
            {{ with printf "ibwhy_incident{key=%q}" $labels.key | query }}{{ . | first | label "suspect" }}:
            {{ . | first | label "cause" }}{{ end }}
      - alert: RdmaErrors
        expr: >-
          max by (instance, key, severity) (ibwhy_incident{severity="error"})
          unless on (key) ibwhy_incident{suspect!="", confidence!="low"}
        for: 5m
        annotations:
          summary: "RDMA fails on {{ $labels.instance }}; run ibwhy host there"
      - alert: IbwhyReadingsStale
        expr: time() - ibwhy_last_success_timestamp_seconds{work="host"} > 900
        labels:
          severity: warning
        annotations:
          summary: "ibwhy on {{ $labels.instance }} has not read its host for 15 minutes"
