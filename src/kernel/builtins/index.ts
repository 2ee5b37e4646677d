import type { Provider } from '../../config/agent/model.ts';
import type { Category, Configure } from '../protocol.ts';
import type { Opened } from '../providers/program.ts';
import { BUILTIN_SCHEMAS, type BuiltinName } from './schemas.ts';

/** Each names the config that its schema gives, which the schema bridge has checked. */
type Load = () => Promise<{ readonly configure: Configure<never> }>;

const BUILTINS: Readonly<Record<BuiltinName, readonly [Category, Load]>> = {
  anthropic: ['model', () => import('./models/anthropic.ts')],
  openai: ['model', () => import('./models/openai.ts')],
  google: ['model', () => import('./models/google.ts')],
  'openai-compatible': ['model', () => import('./models/compatible.ts')],
  shell: ['tool', () => import('./shell/index.ts')],
  filesystem: ['tool', () => import('./filesystem.ts')],
  search: ['tool', () => import('./search.ts')],
  subagents: ['tool', () => import('./subagents.ts')],
  mcp: ['tool', () => import('./mcp.ts')],
  instructions: ['context', () => import('./instructions.ts')],
  memory: ['memory', () => import('./memory.ts')],
  commands: ['slashcommand', () => import('./commands.ts')],
  terminal: ['frontend', () => import('./terminal/index.ts')],
};

/** Loads only this built-in's code. Throws if its `environment {}` would have no effect. */
export async function openBuiltin(name: string, { environment }: Pick<Provider, 'environment'>): Promise<Opened> {
  const [category, load] = BUILTINS[name as BuiltinName];
  const unused = environment.find(([variable]) => category !== 'model' || !/^(?:https?|no)_proxy$/i.test(variable));
  if (unused && name !== 'shell' && name !== 'mcp') {
    const takes = category === 'model' ? 'only HTTP_PROXY, HTTPS_PROXY and NO_PROXY' : 'no variable';
    throw new Error(`This built-in starts no process, and its environment block takes ${takes}.`);
  }
  const description = { category, config_schema: BUILTIN_SCHEMAS.get(`builtin/${name}`) };
  return { description, configure: (await load()).configure as Configure };
}
