import type { Scene } from '../../engine/call.ts';
import { asText, type Json } from '../../engine/json.ts';
import { type Field, mapStrings } from '../strings.ts';
import { assignedKind, findAssignments } from './assignments.ts';
import type { RedactConfig } from './config.ts';
import { EnvFiles } from './env-files.ts';
import { KnownValues } from './known-values.ts';
import { applyMasks } from './mask.ts';
import { findPrivateKeys } from './private-keys.ts';
import type { Span } from './span.ts';
import { findTokens } from './tokens.ts';
import { findUrlPasswords } from './urls.ts';
import { secretsOf, type Variable } from './variables.ts';

const FINDERS = [findTokens, findPrivateKeys, findUrlPasswords, findAssignments];
/** Only a known value can stand in a shorter text. */
const LEAST_FORMAT_LENGTH = 10;

/** Masks the secrets in the results of one launch. */
export class Redactor {
  readonly #config: RedactConfig;
  readonly #tag: string;
  readonly #files: EnvFiles;
  readonly #known = new KnownValues();

  constructor(config: RedactConfig, scene: Scene, tag: string) {
    this.#config = config;
    this.#tag = tag;
    this.#files = new EnvFiles(scene);
    this.#learn(Object.entries(scene.env).map(([name, value]) => ({ name, value, from: 'environment' })));
    this.#learn(this.#files.readChanged(scene.directory));
  }

  /** `value` itself if it holds no secret. `cwd` is where the agent is now. */
  redact(value: Json, cwd: string): Json {
    this.#learn(this.#files.readChanged(cwd));
    return mapStrings(value, {
      text: (text, field) => (field && isMedia(text, field) ? text : this.#mask(text, field && nameOf(field))),
      key: (key) => this.#mask(key),
      list: (items) => this.#maskKeyLines(items),
    });
  }

  #learn(variables: readonly Variable[]): void {
    for (const secret of variables.flatMap((variable) => secretsOf(variable, this.#config))) this.#known.add(secret);
  }

  #mask(text: string, fieldName?: string): string {
    const spans: Span[] = [];
    this.#known.find(text, spans);
    if (text.length >= LEAST_FORMAT_LENGTH) {
      for (const find of FINDERS) find(text, spans);
      const kind = fieldName && assignedKind(fieldName, text);
      if (kind) spans.push({ start: 0, end: text.length, kind });
    }
    return spans.length > 0 ? applyMasks(text, spans, this.#tag) : text;
  }

  /** Patches and notebooks hold a file as a list of lines, over which a private key is spread. */
  #maskKeyLines(items: readonly Json[]): readonly Json[] {
    const texts = items.filter((item) => typeof item === 'string');
    if (texts.length < items.length || !texts.some((text) => text.includes('PRIVATE KEY'))) return items;
    const joined = texts.join('\n');
    const spans: Span[] = [];
    findPrivateKeys(joined, spans);
    const lines = applyMasks(joined, spans, this.#tag).split('\n');
    let next = 0;
    return texts.map((text) => {
      const first = next;
      next += text.split('\n').length;
      return lines.slice(first, next).join('\n');
    });
  }
}

/** Lists of variables and of parameters give each name beside its value. */
function nameOf({ key, owner }: Field): string {
  return (key === 'value' || key === 'Value' ? asText(owner.name ?? owner.Name ?? owner.key) : undefined) ?? key;
}

const MEDIA_FIELDS = new Set(['data', 'base64', 'blob', 'stdout', 'url', 'image_url']);
const MEDIA_TYPE = /^(?:image|audio|video|base64$|application\/pdf)/;
const ENCODED = /^(?:data:[\w/.+-]{1,80};base64,)?[A-Za-z0-9+/=\r\n]*$/;

/** Encoded pictures and sound can look like anything, and a mask would corrupt them. */
function isMedia(text: string, { key, owner }: Field): boolean {
  if (!MEDIA_FIELDS.has(key)) return false;
  const types = [owner.type, owner.mimeType, owner.mime_type, owner.media_type, /^data:(\w+)/.exec(text)?.[1]];
  return (owner.isImage === true || types.some((type) => MEDIA_TYPE.test(asText(type) ?? ''))) && ENCODED.test(text);
}
