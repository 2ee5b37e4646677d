// What a rule's id, or a reason code, means.
import { builtinName, type Plan } from '../engine/plan.ts';
import type { Answer } from '../hosts/host.ts';
import { readGuardConfig } from '../providers/guard/config.ts';
import { RULES } from '../providers/guard/rules/index.ts';

export interface Explanation {
  readonly what: string;
  readonly why?: string;
  readonly instead?: string;
  readonly example?: { readonly block: string; readonly allow: string };
}

const DONE_INSTEAD: Record<NonNullable<Answer['instead']>, string> = {
  deny: 'denied the call',
  withhold: 'withheld the result',
  end_turn: 'ended the turn',
  stop_agent: 'stopped the agent',
};

/** The codes that Reins itself puts in the place of a rule. */
const OWN_CODES: Readonly<Record<string, string>> = {
  'redact.masked': "A tool's result held a secret. The model got it with a mask in the secret's place.",
  'redact.mask_written':
    'The call carried a mask, and would have put it in the place of the secret that it stands for.',
  hooks_not_live: "The agent's hooks did not load. `reins doctor` looks for the cause.",
  hooks_lost: "The agent's hooks were switched off. `reins doctor` looks for the cause.",
  daemon_restarted: 'The launch was without a daemon for a moment.',
  calls_unanswered: 'Some calls found no daemon to answer them, and took the closed answer.',
  input_changed: 'Another hook changed a call after it was checked.',
};

/** By id: the built-in rules, and those of this policy's own. */
export function explanations(plan?: Plan): Record<string, Explanation> {
  const ownRules = [...(plan?.providers.values() ?? [])]
    .filter(({ argv }) => builtinName(argv) === 'guard')
    .flatMap(({ config }) => readGuardConfig(config).rules ?? []);
  return Object.fromEntries([
    ...Object.entries(OWN_CODES).map(([code, what]) => [code, { what }]),
    ...Object.entries(DONE_INSTEAD).map(([ending, done]) => [
      `effect_not_applied.${ending}`,
      { what: `The agent could not apply the policy's decision to this call, so Reins ${done}.` },
    ]),
    ...Object.entries(RULES).map(([id, { blocks, why, instead, example }]) => [
      id,
      { what: blocks, why, instead, example },
    ]),
    ...ownRules.map(({ id, reason }) => [id, { what: "A rule of the policy's own, as it stands now.", why: reason }]),
  ]);
}
