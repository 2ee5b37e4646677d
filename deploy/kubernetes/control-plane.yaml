apiVersion: apps/v1
kind: Deployment
metadata:
  name: reins
  namespace: reins-system
spec:
  replicas: 2
  selector:
    matchLabels: { app.kubernetes.io/name: reins }
  template:
    metadata:
      labels: { app.kubernetes.io/name: reins }
    spec:
      serviceAccountName: reins
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        runAsGroup: 1000
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: reins
          image: reins-agent
          args: [reins, fleet, serve, --host, 0.0.0.0, --installation, /etc/reins/installation.yaml]
          env:
            - name: REINS_API_KEY
              valueFrom: { secretKeyRef: { name: reins, key: api-key } }
            - name: REINS_SECRET_KEY
              valueFrom: { secretKeyRef: { name: reins, key: secret-key } }
            - name: PGPASSWORD
              valueFrom: { secretKeyRef: { name: reins, key: database-password } }
            - name: REINS_DATABASE_URL
              value: postgres://reins@postgres.reins-system.svc/reins
          ports:
            - { name: http, containerPort: 7466 }
          startupProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 2
            failureThreshold: 90
          livenessProbe:
            httpGet: { path: /healthz, port: http }
            timeoutSeconds: 10
          readinessProbe:
            httpGet: { path: /readyz, port: http }
            periodSeconds: 5
            timeoutSeconds: 5
          resources:
            requests: { cpu: 100m, memory: 256Mi }
            limits: { memory: 1Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: installation, mountPath: /etc/reins }
            - { name: home, mountPath: /home/node }
            - { name: tmp, mountPath: /tmp }
      volumes:
        - { name: installation, configMap: { name: reins-installation } }
        - { name: home, emptyDir: {} }
        - { name: tmp, emptyDir: {} }
---
apiVersion: v1
kind: Service
metadata:
  name: reins
  namespace: reins-system
spec:
  selector: { app.kubernetes.io/name: reins }
  ports:
    - { name: http, port: 7466 }
---
# It speaks plain HTTP. Only `kubectl port-forward` reaches it, and namespaces that are labelled reins/client=true.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: reins
  namespace: reins-system
spec:
  podSelector:
    matchLabels: { app.kubernetes.io/name: reins }
  policyTypes: [Ingress]
  ingress:
    - from:
        - namespaceSelector:
            matchLabels: { reins/client: "true" }
      ports:
        - port: 7466
