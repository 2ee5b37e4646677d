import { type Capabilities, NONE, type Support } from '../engine/capabilities.ts';
import type { Adapter } from '../engine/vocabulary.ts';

export interface PolicyAgent {
  readonly adapter: Adapter;
  readonly program: string;
  readonly capabilities: Capabilities;
}

const canWithhold = ({ controls }: Capabilities) =>
  controls.withhold_result.level !== 'none' && controls.withhold_result.verified;

const canRedact = ({ controls, events }: Capabilities) =>
  controls.replace_result.level !== 'none' && 'tool.after' in events;

const builtin = (name: string) => `      protocol: aw-provider/v1alpha1
      transport: {type: stdio, location: agent, argv: [reins, provider, ${name}]}
      timeout_ms: 3000
      max_output_bytes: 1048576`;

/** Comment lines that say what each agent leaves out of something. */
function holeNotes(agents: readonly PolicyAgent[], needs: (capabilities: Capabilities) => Support[]): string {
  const notes = agents.flatMap(({ adapter, capabilities }) =>
    [...new Set(needs(capabilities).flatMap(({ holes }) => holes))].map(
      (hole) => `      # Not covered on ${adapter}: ${hole}.\n`,
    ),
  );
  return notes.join('');
}

/** The default policy as a commented aw.yaml: the guard, redaction and audit, as far as all these agents can enforce them. */
export function defaultPolicy(agents: readonly PolicyAgent[], schemaUrl?: string): string {
  const lacking = (can: (capabilities: Capabilities) => boolean) =>
    agents
      .filter(({ capabilities }) => !can(capabilities))
      .map(({ adapter }) => adapter)
      .join(', ');
  const [cannotRedact, cannotWithhold] = [lacking(canRedact), lacking(canWithhold)];
  const beforeNotes = holeNotes(agents, ({ events, controls }) => [events['tool.before'] ?? NONE, controls.block]);
  const afterNotes = holeNotes(agents, ({ events, controls }) => [
    events['tool.after'] ?? NONE,
    controls.replace_result,
    ...(cannotWithhold ? [] : [controls.withhold_result]),
  ]);

  const redactProvider = `    redact:
${builtin('redact')}
      config: {}
`;
  const protectStep = `        # Stops an agent from saving a mask over the secret that it stands for.
        - {id: keep-secrets, provider: redact, operation: protect, effects: [observe, block], on_error: block}
`;
  const reportNote = `        # If this step fails, the result goes out as it is: withholding is not proven on ${cannotWithhold}.\n`;
  const afterEvent = `    tool.after:
${afterNotes}      enabled: true
      steps:
        # Masks tokens, keys and passwords in what a tool gives back.
${cannotWithhold && reportNote}        - {id: mask-secrets, provider: redact, operation: mask, effects: [observe, replace_result], on_error: ${cannotWithhold ? 'report' : 'withhold_result'}}
`;

  return `${schemaUrl ? `# yaml-language-server: $schema=${schemaUrl}\n` : ''}# One policy for these agents. Check it with \`reins admit aw.yaml\`; try it with \`reins check 'git reset --hard'\`.
apiVersion: aw/v1alpha1
kind: AWConfiguration
metadata:
  name: default
spec:
  daemon: {startup: on_demand, endpoint: auto, state_dir: auto}
  execution: {guarantee: native_hook, default_event_budget_ms: 3000}
  audit: {enabled: true, payload: metadata_only}

  # \`reins run NAME\` starts one of these.
  agents:
${agents.map(({ adapter, program }) => `    ${adapter}: {adapter: ${adapter}, argv: [${program}]}\n`).join('')}
  providers:
    guard:
${builtin('guard')}
      # Your own rules and exceptions go here. docs/guard.md in the reins package describes them.
      config: {}
${cannotRedact ? '' : redactProvider}
  events:
    tool.before:
${beforeNotes}      enabled: true
      # true refuses any agent, and any way of hooking it, that has a hole in this event.
      required: false
      steps:
        # Stops destructive commands and reads of credential files. Put any step that rewrites the input above it.
        - {id: guard, provider: guard, operation: check, effects: [observe, block], on_error: block}
${cannotRedact ? `    # Redaction is left out: ${cannotRedact} cannot replace a tool's result.\n` : protectStep + afterEvent}`;
}
