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
      - alert: IbwhyDown
        # Whatever its job is called, a target is ibwhy's if it has had ibwhy's metrics.
        expr: up == 0 and on (job, instance) last_over_time(ibwhy_incidents{severity="error"}[1d])
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "ibwhy on {{ $labels.instance }} does not answer, so its faults do not alert"
      - alert: IbwhyScansFail
        # By the failures, as a scan that has never worked has no time of success.
        expr: >-
          increase(ibwhy_failures_total{work="scan"}[30m]) > 0
          unless time() - ibwhy_last_success_timestamp_seconds{work="scan"} < 1800
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "ibwhy on {{ $labels.instance }} cannot scan its subnet; its own log says why"
      - alert: IbwhyLogUnread
        # A skipped line is left out for 15 minutes, and must not alert.
        expr: ibwhy_left_out{kind="unread"}
        for: 30m
        labels:
          severity: warning
        annotations:
          summary: "ibwhy on {{ $labels.instance }} cannot read a log; its own log says which"
