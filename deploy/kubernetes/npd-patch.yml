# A strategic merge patch for node-problem-detector's own DaemonSet, which is privileged and has
# /dev/kmsg.
spec:
  template:
    spec:
      # For the node's interfaces, GIDs and host name.
      hostNetwork: true
      dnsPolicy: ClusterFirstWithHostNet
      initContainers:
        - name: install-ibwhy
          image: ibwhy:0.1.0
          command:
            - cp
            - /usr/local/bin/ibwhy
            - /usr/local/share/ibwhy/npd-check
            - /usr/local/share/ibwhy/npd-monitor.json
            - /opt/ibwhy
          volumeMounts:
            - name: ibwhy
              mountPath: /opt/ibwhy
      containers:
        - name: node-problem-detector
          # These follow its `command`, and replace any `args` that it has.
          args:
            - --config.custom-plugin-monitor=/opt/ibwhy/npd-monitor.json
          # Its own limits, 10m and 80Mi, leave no room for a check.
          resources:
            limits:
              cpu: 500m
              memory: 512Mi
          volumeMounts:
            - name: ibwhy
              mountPath: /opt/ibwhy
              readOnly: true
            - name: ibwhy-site
              mountPath: /etc/ibwhy
              readOnly: true
      volumes:
        - name: ibwhy
          emptyDir: {}
        - name: ibwhy-site
          configMap:
            name: ibwhy
