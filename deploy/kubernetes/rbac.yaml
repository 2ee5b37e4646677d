# The control plane has no right outside the Agents' namespace, and cannot relax that one's Pod Security.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: reins
  namespace: reins-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: reins
  namespace: reins-agents
rules:
  - apiGroups: [""]
    resources: [namespaces, pods/log]
    verbs: [get]
  # Newer servers also ask for `create` when a WebSocket is opened.
  - apiGroups: [""]
    resources: [pods/exec]
    verbs: [get, create]
  - apiGroups: [""]
    resources: [configmaps, services]
    verbs: [create, patch, deletecollection]
  - apiGroups: [networking.k8s.io]
    resources: [networkpolicies]
    verbs: [create, patch, deletecollection]
  - apiGroups: [""]
    resources: [secrets]
    verbs: [get, create, patch, deletecollection]
  - apiGroups: [""]
    resources: [persistentvolumeclaims]
    verbs: [get, list, create, patch, deletecollection]
  - apiGroups: [""]
    resources: [pods]
    verbs: [list, watch, create, patch, deletecollection]
  - apiGroups: [apps]
    resources: [deployments]
    verbs: [get, list, watch, create, patch, deletecollection]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: reins
  namespace: reins-agents
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: reins }
subjects:
  - { kind: ServiceAccount, name: reins, namespace: reins-system }
