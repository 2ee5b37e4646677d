import { isObject, type Json, type JsonObject } from '../../engine/json.ts';
import type { PresetTemplate } from './resources.ts';
import { Setting, type Unresolved } from './setting.ts';
import { type Fault, invalid, type Verdict, verdictOf } from './verdict.ts';
import { MEBIBYTE } from './vocabulary.ts';

const TOKEN = /(\\?)(\{\{\s*vars\.([^\s{}]*)\s*\}\})/g;
const WHOLE_TOKEN = /^\{\{\s*vars\.([^\s{}]*)\s*\}\}$/;
const PASSWORD_PLACE = 'agent.harnessAuth.secret';

// A noncharacter brackets a waiting variable, so that it differs from an escaped token, which renders as plain text.
const waiting = (name: string) => `\uFDD0${name}\uFDD0`;
export const UNRESOLVED: Unresolved = /\uFDD0(\w+)\uFDD0/g;

export type PresetInputs = Readonly<Record<string, string | number | boolean>>;

export interface RenderedPreset extends Verdict {
  /** Present with status 200. A launch checks both parts as it would any other Agent and Configuration. */
  readonly rendered?: {
    readonly agent?: JsonObject;
    readonly configuration?: { readonly values?: JsonObject; readonly secretBindings?: JsonObject };
  };
}

/**
 * Fills in a template, in one pass. With `inputs`, as at a launch, each variable in use needs an input or a default.
 * Without, as at a save, one that has no default is left waiting, in the form that `UNRESOLVED` matches.
 */
export function renderPreset(template: PresetTemplate, inputs?: PresetInputs): RenderedPreset {
  const { variables = {}, ...body } = template;
  const tooLarge = invalid({ path: ['template'] }, 'too_large', 'It must be at most 1 MiB, also once filled in.');
  if (Buffer.byteLength(JSON.stringify(template)) > MEBIBYTE) return verdictOf([tooLarge]);

  const declared = new Map(Object.entries(variables));
  const given = new Map(Object.entries(inputs ?? {}));
  const faults: Fault[] = [];
  let room = MEBIBYTE;

  function refuse(...fault: Parameters<typeof invalid>): string {
    faults.push(invalid(...fault));
    return '';
  }

  function filling(name: string, place: Setting, isWhole: boolean): Json {
    const variable = declared.get(name);
    if (!variable) return refuse(place, 'undeclared_variable', 'It may use only names declared under variables.');
    if (variable.type === 'password' && !(isWhole && place.path.join('.') === PASSWORD_PLACE)) {
      return refuse(place, 'misplaced_password', `A password variable may only be the whole of ${PASSWORD_PLACE}.`);
    }
    if (!isWhole && variable.type !== 'string') {
      return refuse(place, 'wrong_type', 'Only a string variable may stand in a key or inside text.');
    }
    const value = given.get(name) ?? ('default' in variable ? variable.default : undefined);
    if (value === undefined) {
      if (!inputs) return waiting(name);
      return refuse({ path: ['variables', name] }, 'missing_field', 'It has no default, so it needs a value.');
    }
    room -= String(value).length;
    return room < 0 ? '' : value;
  }

  const renderText = (text: string, place: Setting) =>
    text.replace(TOKEN, (_all, escaped, token, name) => (escaped ? token : String(filling(name, place, false))));

  function render(place: Setting): Json {
    const { value = null, text, path } = place;
    if (text !== undefined) {
      const name = WHOLE_TOKEN.exec(text)?.[1];
      return name === undefined ? renderText(text, place) : filling(name, place, true);
    }
    if (!isObject(value)) return Array.isArray(value) ? place.items().map(render) : value;
    const hasVariableKeys = path[0] === 'configuration' && path[1] === 'values';
    const fields = new Map<string, Json>();
    for (const field of place.fields()) {
      const key = hasVariableKeys ? renderText(field.key, field) : field.key;
      if (fields.has(key)) refuse(field, 'duplicate_key', 'Once filled in, its key must differ from the others.');
      if (field.isSet) fields.set(key, render(field));
    }
    return Object.fromEntries(fields);
  }

  for (const input of new Setting({ variables: inputs }).select('variables.*')) {
    const type = declared.get(input.key)?.type.replace('password', 'string');
    if (!type) refuse(input, 'undeclared_variable', 'The Preset declares no such variable.');
    else if (typeof input.value !== type) refuse(input, 'wrong_type', `It must be a ${type}.`);
  }
  const rendered = render(new Setting(body)) as RenderedPreset['rendered'];
  if (room < 0 || Buffer.byteLength(JSON.stringify(rendered)) > MEBIBYTE) faults.unshift(tooLarge);
  return faults.length ? verdictOf(faults) : { ...verdictOf([]), rendered };
}
