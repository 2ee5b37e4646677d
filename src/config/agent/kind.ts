import { Reading, readHcl } from '../hcl/reading.ts';
import type { Body } from '../hcl/syntax.ts';
import type { Variables } from '../places.ts';
import type { FileKind } from '../trust/ledger.ts';
import { type LoadOptions, loadAgentFile } from './load.ts';
import { LOCK_FILE } from './locations.ts';
import type { AgentFile, Distribution, Policy, Provider } from './model.ts';
import { matchKey } from './policies.ts';
import { builtinOf } from './sources.ts';

/** The arguments of a provider that are taken to name what it runs. Others, such as `paths`, name what it reads. */
const COMMAND_ARGUMENTS = ['command', 'args', 'argv'];

interface Document {
  readonly agent: AgentFile;
  /** All but the policies as it is written, less comments and spacing. It holds no value of a variable. */
  readonly outline: string;
}

type Setting = Pick<LoadOptions, 'env' | 'builtinSchemas'> & Pick<Distribution, 'devOverrides'>;

/** agent.hcl, for trust. Judging one needs none of its variables to be set. */
export function agentKind({ env, builtinSchemas, devOverrides }: Setting): FileKind<Document> {
  return {
    read(bytes, file) {
      const { agent, diagnostics } = loadAgentFile(bytes, { file, env, builtinSchemas, needs: 'none' });
      const body = agent && readHcl(bytes, file).body;
      return { document: agent && body && { agent, outline: outlineOf(body) }, diagnostics };
    },
    *commands({ agent }) {
      for (const provider of agent.providers.values()) {
        const program = devOverrides.get(provider.name);
        if (program) yield [program];
        // It says which programs will run, so it is watched as a script is.
        else if (!builtinOf(provider.source)) yield [LOCK_FILE];
        yield ['', ...commandWords(provider, env)];
      }
    },
    compare(before, after) {
      if (before.outline !== after.outline) return 'different';
      const [old, current] = [actionsOf(before.agent.policies), actionsOf(after.agent.policies)];
      const changed = [...new Set([...old.keys(), ...current.keys()])].filter(
        (key) => old.get(key) !== current.get(key),
      );
      if (changed.length === 0) return 'same';
      // A new rule changes only the calls that it wins, so one that denies can let nothing more through.
      return changed.every((key) => current.get(key) === 'deny') ? 'stricter' : 'different';
    },
  };
}

function outlineOf({ blocks }: Body): string {
  const withoutPlaces = (key: string, value: unknown) => (key === 'from' || key === 'to' ? undefined : value);
  return JSON.stringify(
    blocks.filter(({ name }) => name !== 'policy'),
    withoutPlaces,
  );
}

const actionsOf = (policies: readonly Policy[]) =>
  new Map(policies.map(({ match, action }) => [matchKey(match), action]));

/** A variable such as NODE_OPTIONS can name a script too. */
function commandWords({ body, environment }: Provider, env: Variables): string[] {
  const reading = new Reading(body.text, body.file);
  const values = body.attributes
    .filter(({ name }) => COMMAND_ARGUMENTS.includes(name))
    .flatMap(({ value }) => reading.evaluate(value, [], { env, unset: 'warning' }));
  return [...values.filter((value) => typeof value === 'string'), ...environment.map(([, value]) => value)];
}
