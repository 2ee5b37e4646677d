apiVersion: reins/v1alpha1
namespace: support
secrets:
  model-key:
    env: PATH
configurations:
  base:
    values:
      agents: { defaults: { model: anthropic/claude-sonnet-5 } }
agents:
  helper:
    configuration: base
    harnessAuth: { method: api_key, secret: model-key }
    initialWorkspaceFiles:
      SOUL.md: |
        Be brief, s'il vous plaît.
        Ask first.
