// A manifest as a user writes it, with its Secrets and larger parts elsewhere.
import { dirname, resolve } from 'node:path';
import * as z from 'zod/mini';
import { readOpenClawConfig } from '../../config/openclaw/load.ts';
import { decodeSource, readSource } from '../../config/source.ts';
import { error, Refusal } from '../../diagnostics/diagnostic.ts';
import { MOST_DEPTH } from '../../fleet/admission/vocabulary.ts';
import { byName, type Manifest, manifestConfigurationSchema, manifestSchema } from '../../fleet/manifest.ts';
import { readDocument } from './document.ts';

const path = z.optional(z.string());
const oneOf = (one: string, other: string) =>
  z.refine<Record<string, unknown>>(
    (given) => one in given !== other in given,
    `It must have ${one} or ${other}, not both.`,
  );

const fileSchema = z.extend(manifestSchema, {
  secrets: byName(z.strictObject({ env: z.optional(z.string()), file: path }).check(oneOf('env', 'file'))),
  policies: byName(z.strictObject({ file: z.string() })),
  configurations: byName(
    z.extend(z.partial(manifestConfigurationSchema), { file: path }).check(oneOf('values', 'file')),
  ),
});

const mapped = <From, To>(entries: Record<string, From> = {}, map: (entry: From, name: string) => To) =>
  Object.fromEntries(Object.entries(entries).map(([name, entry]) => [name, map(entry, name)]));

/** With `standIn`, no Secret is read, and each has the value that it gives. */
export function readManifest(file: string, standIn?: (secret: string) => string): Manifest {
  const { value, locate } = readDocument(file, fileSchema);
  const beside = (name: string) => resolve(dirname(file), name);

  function textOf(name: string): string {
    const text = decodeSource(readSource(beside(name)));
    if (typeof text !== 'string') throw new Refusal({ ...text, file: beside(name) });
    return text;
  }

  function valuesIn(name: string) {
    const { values, diagnostics } = readOpenClawConfig(readSource(beside(name)), beside(name), MOST_DEPTH);
    if (!values) throw new Refusal(...diagnostics);
    return values;
  }

  return {
    ...value,
    secrets: mapped(value.secrets, ({ env = '', file: source }, name) => {
      if (standIn) return standIn(name);
      // An editor ends a file with a line break, which is no part of a key.
      const secret = source === undefined ? process.env[env] : textOf(source).replace(/\r?\n$/, '');
      if (secret) return secret;
      throw new Refusal(
        locate(error('secret_empty', 'Its variable or file is unset or empty.', { path: ['secrets', name] })),
      );
    }),
    policies: mapped(value.policies, (policy) => textOf(policy.file)),
    configurations: mapped(value.configurations, ({ file: source = '', values, secretBindings }) => ({
      values: values ?? valuesIn(source),
      secretBindings,
    })),
  };
}
