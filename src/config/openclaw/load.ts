import { type Diagnostic, error, Refusal } from '../../diagnostics/diagnostic.ts';
import { isObject, type JsonObject } from '../../engine/json.ts';
import { readWithIncludes } from './includes.ts';
import { finderIn, plainValue } from './json5.ts';

export interface OpenClawConfig {
  /** Absent if a diagnostic is an error. Includes are merged in, and each `${NAME}` stays as it is written. */
  readonly values?: JsonObject;
  readonly diagnostics: readonly Diagnostic[];
  /** Adds the file, which may be an included one, and the range of the path. */
  locate(diagnostic: Diagnostic): Diagnostic;
}

/** Reads an openclaw.json. `file` is where its includes are looked for. */
export function readOpenClawConfig(bytes: Uint8Array, file: string, mostDepth: number): OpenClawConfig {
  try {
    const { root, warnings } = readWithIncludes(bytes, file, mostDepth);
    const values = plainValue(root);
    if (!isObject(values)) throw new Refusal(error('wrong_type', 'The file must hold a mapping.', root.place));
    const find = finderIn(root);
    return { values, diagnostics: warnings, locate: (found) => ({ ...found, ...find(found.path ?? []) }) };
  } catch (failure) {
    if (!(failure instanceof Refusal)) throw failure;
    return { diagnostics: failure.diagnostics, locate: (found) => ({ ...found, file }) };
  }
}
