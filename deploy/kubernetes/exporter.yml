apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: ibwhy
  namespace: kube-system
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: ibwhy
  updateStrategy:
    rollingUpdate:
      maxUnavailable: 10%
  template:
    metadata:
      labels:
        app.kubernetes.io/name: ibwhy
    spec:
      nodeSelector:
        ibwhy/rdma: "true"
      # A node that is tainted for a fault must still report it.
      tolerations:
        - operator: Exists
      # For the node's interfaces, GIDs and host name.
      hostNetwork: true
      automountServiceAccountToken: false
      containers:
        - name: ibwhy
          image: ibwhy:0.1.0
          # Only a privileged container may open /dev/kmsg. ibwhy itself starts as nobody, with no
          # capability but to read the kernel's log.
          securityContext:
            privileged: true
            runAsUser: 0
            readOnlyRootFilesystem: true
          command:
            - setpriv
            - --reuid=65534
            - --regid=65534
            - --clear-groups
            - --no-new-privs
            - --bounding-set=-all,+syslog
            - --inh-caps=-all,+syslog
            - --ambient-caps=-all,+syslog
            - ibwhy
          args:
            - serve
            # On IPv6: --listen=[$(NODE_IP)]:9316
            - --listen=$(NODE_IP):9316
            - --config=/etc/ibwhy/ibwhy.toml
          env:
            - name: NODE_IP
              valueFrom:
                fieldRef:
                  fieldPath: status.hostIP
          ports:
            - name: metrics
              containerPort: 9316
          readinessProbe:
            httpGet:
              path: /metrics
              port: metrics
          resources:
            requests:
              cpu: 10m
              memory: 64Mi
            limits:
              memory: 1Gi
          volumeMounts:
            - name: site
              mountPath: /etc/ibwhy
              readOnly: true
            - name: kmsg
              mountPath: /dev/kmsg
              readOnly: true
            # The container's own /dev is a copy, which lacks the adapters that come later.
            - name: infiniband
              mountPath: /dev/infiniband
              readOnly: true
      volumes:
        - name: site
          configMap:
            name: ibwhy
        - name: kmsg
          hostPath:
            path: /dev/kmsg
            type: CharDevice
        - name: infiniband
          hostPath:
            path: /dev/infiniband
            # A node whose driver did not load must still report it.
            type: DirectoryOrCreate
