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
