compute: kubernetes
kubernetes:
  image: registry.example.com/reins-agent:0.1.0
  namespace: reins-agents
network:
  # The proxy that signs callers in to the gateways. This range is reserved for examples, so it lets no one in.
  gatewayTrustedProxyCidrs: [192.0.2.0/24]
