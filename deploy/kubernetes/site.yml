apiVersion: v1
kind: ConfigMap
metadata:
  name: ibwhy
  # That of node-problem-detector, which mounts it too.
  namespace: kube-system
data:
  ibwhy.toml: |
    # Without an entry, a port that has been down since boot may pass for unused.
    # [[expect]]
    # hosts = "gpu[001-256]"
    # ports = 8
    # rate = 400
