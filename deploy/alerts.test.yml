rule_files: [alerts.yml]
tests:
  - interval: 1m
    input_series:
      - series: ibwhy_incident{severity="error", key="link/a-b/errors", suspect="leaf2:5 <-> spine1:2", cause="bad-cable", confidence="medium"}
        values: 1 1 1 stale
      - series: ibwhy_incident{severity="error", key="link/a-b/errors", suspect="rack2:5 <-> spine1:2", cause="bad-cable", confidence="high"}
        values: _ _ _ 1x17
      - series: ibwhy_incident{instance="n1", severity="error", key="symptom/x", cause="peer-died", confidence="low"}
        values: 1x20
      - series: ibwhy_last_success_timestamp_seconds{instance="n1", work="host"}
        values: 0x20
    alert_rule_test:
      - eval_time: 1m
        alertname: RdmaPartFaulty
        exp_alerts:
          - exp_labels: {severity: error, key: link/a-b/errors}
            exp_annotations: {summary: "leaf2:5 <-> spine1:2: bad-cable"}
      # A new name and confidence leave it the same alert.
      - eval_time: 4m
        alertname: RdmaPartFaulty
        exp_alerts:
          - exp_labels: {severity: error, key: link/a-b/errors}
            exp_annotations: {summary: "rack2:5 <-> spine1:2: bad-cable"}
      - eval_time: 6m
        alertname: RdmaErrors
        exp_alerts:
          - exp_labels: {instance: n1, severity: error, key: symptom/x}
            exp_annotations: {summary: RDMA fails on n1; run ibwhy host there}
      - eval_time: 10m
        alertname: IbwhyReadingsStale
      - eval_time: 16m
        alertname: IbwhyReadingsStale
        exp_alerts:
          - exp_labels: {instance: n1, work: host, severity: warning}
            exp_annotations: {summary: ibwhy on n1 has not read its host for 15 minutes}

  - name: one fault alerts once, however many exporters see it
    interval: 1m
    input_series:
      - series: ibwhy_incident{instance="n1", severity="error", key="link/a-b/down", suspect="leaf2:5", cause="bad-cable", confidence="high"}
        values: 1x10
      - series: ibwhy_incident{instance="n2", severity="error", key="link/a-b/down", suspect="leaf2:5", cause="bad-cable", confidence="medium"}
        values: 1x10
      - series: ibwhy_incident{instance="n3", severity="error", key="link/a-b/down", suspect="leaf2:5", cause="bad-cable", confidence="low"}
        values: 1x10
    alert_rule_test:
      - eval_time: 10m
        alertname: RdmaPartFaulty
        exp_alerts:
          - exp_labels: {severity: error, key: link/a-b/down}
            exp_annotations: {summary: "leaf2:5: bad-cable"}
      - eval_time: 10m
        alertname: RdmaErrors

  - name: an exporter that cannot see is no all-clear
    interval: 1m
    input_series:
      - series: up{job="rdma", instance="n1"}
        values: 1 1 0x40
      - series: ibwhy_incidents{job="rdma", instance="n1", severity="error"}
        values: 0 0 stale
      - series: up{job="other", instance="n1"}
        values: 0x40
      # On n2 no scan has worked, on n3 some do, and on n4 they have stopped working.
      - series: ibwhy_failures_total{instance="n2", work="scan"}
        values: 1+1x40
      - series: ibwhy_failures_total{instance="n3", work="scan"}
        values: 0+1x40
      - series: ibwhy_last_success_timestamp_seconds{instance="n3", work="scan"}
        values: 0+60x40
      - series: ibwhy_failures_total{instance="n4", work="scan"}
        values: 0+1x40
      - series: ibwhy_last_success_timestamp_seconds{instance="n4", work="scan"}
        values: 0x40
      - series: ibwhy_left_out{instance="n5", kind="unread"}
        values: 1x40
      - series: ibwhy_left_out{instance="n6", kind="unread"}
        values: _x24 1x15
      - series: ibwhy_left_out{instance="n6", kind="optional"}
        values: 1x40
    alert_rule_test:
      - eval_time: 40m
        alertname: IbwhyDown
        exp_alerts:
          - exp_labels: {job: rdma, instance: n1, severity: warning}
            exp_annotations: {summary: "ibwhy on n1 does not answer, so its faults do not alert"}
      - eval_time: 40m
        alertname: IbwhyScansFail
        exp_alerts:
          - exp_labels: {instance: n2, work: scan, severity: warning}
            exp_annotations: {summary: ibwhy on n2 cannot scan its subnet; its own log says why}
          - exp_labels: {instance: n4, work: scan, severity: warning}
            exp_annotations: {summary: ibwhy on n4 cannot scan its subnet; its own log says why}
      - eval_time: 39m
        alertname: IbwhyLogUnread
        exp_alerts:
          - exp_labels: {instance: n5, kind: unread, severity: warning}
            exp_annotations: {summary: ibwhy on n5 cannot read a log; its own log says which}
