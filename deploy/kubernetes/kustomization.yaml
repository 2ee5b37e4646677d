# The control plane with PostgreSQL. docs/fleet/kubernetes.md says what to set first.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - namespaces.yaml
  - rbac.yaml
  - postgres.yaml
  - control-plane.yaml
images:
  - name: reins-agent
    newName: registry.example.com/reins-agent
    newTag: 0.1.0
# Its name follows its content, so a change restarts the control plane.
configMapGenerator:
  - name: reins-installation
    namespace: reins-system
    files: [installation.yaml]
