// `plugins.enabled` in a profile's config.yaml: Hermes loads no plugin that it does not list.
import { isDeepStrictEqual } from 'node:util';
import { type Document, isMap, isNode, isScalar, isSeq, parseDocument } from 'yaml';
import { error, Refusal } from '../../diagnostics/diagnostic.ts';
import { asObject, type Json, type JsonObject } from '../../engine/json.ts';
import type { FileEdit } from '../install/installer.ts';
import { HOOKS_OFF, wouldEscape } from '../launching.ts';
import { PLUGIN_NAME } from '../python-plugin.ts';

const AS_HERMES_READS = { version: '1.1', uniqueKeys: false } as const;

function configOf(text: string, file: string): JsonObject {
  const document = parseDocument(text, AS_HERMES_READS);
  try {
    if (document.errors.length === 0) return asObject(document.toJS());
  } catch {
    // An alias with no anchor.
  }
  throw new Refusal(error('settings_unreadable', 'These settings are not valid YAML.', { file }));
}

function listIn(config: JsonObject, key: 'enabled' | 'disabled'): readonly Json[] {
  const list = asObject(config.plugins)[key];
  return Array.isArray(list) ? list : [];
}

/** Throws a Refusal if the config does not parse, or switches Reins's plugin off. */
export function enabledPlugins(text: string, file: string): readonly Json[] {
  const config = configOf(text, file);
  if (listIn(config, 'disabled').includes(PLUGIN_NAME))
    throw wouldEscape(`${PLUGIN_NAME} in plugins.disabled`, HOOKS_OFF, { file });
  return listIn(config, 'enabled');
}

/** Where the `plugins` entry stands, which is the end of the text if there is none. A file that is one flow map is taken whole. */
function spanOfPlugins(text: string): [number, number] {
  const { contents } = parseDocument(text, AS_HERMES_READS);
  if (isMap(contents) && contents.flow) return [0, text.length];
  const entry = isMap(contents)
    ? contents.items.findLast(({ key }) => isScalar(key) && key.value === 'plugins')
    : undefined;
  if (!entry || !isNode(entry.value)) return [text.length, text.length];
  const lineEnd = text.indexOf('\n', entry.value.range[1] - 1);
  return [entry.key.range[0], lineEnd < 0 ? text.length : lineEnd + 1];
}

function setListed(document: Document, listed: boolean): void {
  const list = document.getIn(['plugins', 'enabled']);
  if (isSeq(list)) {
    if (listed) list.add(PLUGIN_NAME);
    else list.items = list.items.filter((item) => !isScalar(item) || item.value !== PLUGIN_NAME);
  } else if (isMap(document.get('plugins'))) {
    document.setIn(['plugins', 'enabled'], document.createNode([PLUGIN_NAME]));
  } else {
    document.set('plugins', document.createNode({ enabled: [PLUGIN_NAME] }));
  }
}

/** Writes only the `plugins` entry anew, and makes sure that nothing else has changed its meaning. */
function withListed(text: string, file: string, listed: boolean): string {
  const config = configOf(text, file);
  const before = listIn(config, 'enabled');
  if (before.includes(PLUGIN_NAME) === listed) return text;
  const enabled = listed ? [...before, PLUGIN_NAME] : before.filter((name) => name !== PLUGIN_NAME);
  try {
    const [start, end] = spanOfPlugins(text);
    const entry = parseDocument(text.slice(start, end).replaceAll('\r\n', '\n'));
    setListed(entry, listed);
    const lineBreak = text.includes('\r\n') ? '\r\n' : '\n';
    const written = entry.toString({ lineWidth: 0, flowCollectionPadding: false }).replaceAll('\n', lineBreak);
    const edited = text.slice(0, start).replace(/[^\n]$/, `$&${lineBreak}`) + written + text.slice(end);
    const expected = { ...config, plugins: { ...asObject(config.plugins), enabled } };
    if (isDeepStrictEqual(configOf(edited, file), expected)) return edited;
  } catch {
    // As when the entry leans on an anchor elsewhere.
  }
  const remedy = `${listed ? 'Add' : 'Remove'} ${PLUGIN_NAME} there by hand, and try again.`;
  const message = 'Reins cannot change plugins.enabled here without changing other settings.';
  throw new Refusal(error('settings_unreadable', message, { file, remedy }));
}

export function enablingEdit(file: string): FileEdit {
  return {
    file,
    add: (text = '') => (enabledPlugins(text, file).includes(PLUGIN_NAME) ? text : withListed(text, file, true)),
    remove: (text) => withListed(text, file, false),
  };
}
