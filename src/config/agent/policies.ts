import { filled, objectOf, oneOf } from '../hcl/readers.ts';
import type { Section } from '../hcl/section.ts';
import { shownName } from '../hcl/syntax.ts';
import { MATCH_KINDS, POLICY_ACTIONS, type Policy, type PolicyMatch, RISKS } from './model.ts';
import type { ProviderName } from './providers.ts';

export function readPolicies(root: Section, providerName: ProviderName): Policy[] {
  const fields = {
    match: objectOf({
      tool_name: filled,
      provider: providerName('the policy matches nothing'),
      risk: oneOf(RISKS),
      kind: oneOf(MATCH_KINDS),
    }),
    action: oneOf(POLICY_ACTIONS),
  };
  const byMatch = new Map<string, Policy>();
  for (const [name, section] of root.named('policy')) {
    const { match: written, action } = section.read(fields, { required: ['match', 'action'] });
    if (!written || !action) continue;
    const { tool_name: toolName, ...others } = written;
    const match = toolName === undefined ? others : { toolName, ...others };
    const policy = { name, match, action, range: section.site.range };
    const key = matchKey(match);
    const rival = byMatch.get(key);
    if (rival) {
      const both = `${shownName(rival.name)} (line ${rival.range.start.line}) and ${shownName(name)}`;
      section.site.refuse('policy_conflict', `The policies ${both} have the same match, so neither can win. Keep one.`);
    } else {
      byMatch.set(key, policy);
      remarkOn(policy, section);
    }
  }
  return [...byMatch.values()];
}

/** Equal for two matches that select the same calls. */
export function matchKey({ toolName, provider, risk, kind }: PolicyMatch): string {
  return JSON.stringify([toolName, provider, risk, kind]);
}

/** Policies that are legal, but may not do what they seem to. */
function remarkOn({ match, action }: Policy, { site }: Section): void {
  if (Object.keys(match).length === 0) site.warn('empty_match', 'An empty match applies to every call.');
  if (action === 'ask' && (match.kind === 'data_source' || match.risk === 'read_only')) {
    site.warn('ask_on_read', 'Nobody is asked about a call that only reads: this policy will deny it.');
  }
  if (match.toolName && /[*.]/.test(match.toolName)) {
    site.warn('exact_tool_name', "tool_name is compared exactly with a tool's own name: no provider, and no pattern.");
  }
  if (match.kind && match.risk && (match.kind === 'data_source') !== (match.risk === 'read_only')) {
    site.warn(
      'never_matches',
      'No call has this kind and this risk: a data_source is read_only, and a resource is not.',
    );
  }
}
