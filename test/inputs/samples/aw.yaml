apiVersion: aw/v1alpha1
kind: AWConfiguration
metadata:
  name: sample
spec:
  daemon:
    startup: on_demand
    endpoint: auto
    state_dir: auto
  execution:
    guarantee: native_hook
    default_event_budget_ms: 5000
  audit:
    enabled: true
    payload: metadata_only
  agents:
    claude:
      adapter: claude
      argv: [claude, --verbose]
  providers:
    guard:
      protocol: aw-provider/v1alpha1
      transport:
        type: stdio
        location: agent
        argv: [reins, provider, guard]
      timeout_ms: 2000
      max_output_bytes: 65536
      config:
        rules:
          - id: no-publish
            command: npm publish
            reason: Déploiements go through CI.
  events:
    tool.before:
      enabled: true
      steps:
        - id: check
          provider: guard
          operation: check
          effects: [observe, block]
          on_error: block
