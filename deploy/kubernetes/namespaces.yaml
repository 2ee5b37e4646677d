apiVersion: v1
kind: Namespace
metadata:
  name: reins-system
  labels:
    pod-security.kubernetes.io/enforce: restricted
---
# Put nothing else here: the control plane can read every Secret and enter every Pod in it.
apiVersion: v1
kind: Namespace
metadata:
  name: reins-agents
  labels:
    pod-security.kubernetes.io/enforce: restricted
