import { plainValue, readJson5 } from '../../config/openclaw/json5.ts';
import { readSource } from '../../config/source.ts';
import { faultsOf } from '../../diagnostics/diagnostic.ts';
import { admitRequest, malformed, type RequestVerdict } from '../../fleet/admission/offline/request.ts';
import { describeFault } from '../../fleet/admission/verdict.ts';
import { MOST_DEPTH } from '../../fleet/admission/vocabulary.ts';
import type { JsonOption } from '../context.ts';
import { report } from '../report.ts';

/** Values stand four levels down in a request to save a Preset. */
const read = (bytes: Uint8Array, file: string) => readJson5(bytes, file, MOST_DEPTH + 4).root;

/** Tells a request from an AW document in JSON, by its fields or, if it cannot be parsed, by its words. */
export function isRequest(file: string): boolean {
  const bytes = readSource(file);
  try {
    const { fields } = read(bytes, file);
    return !fields?.has('apiVersion') && !fields?.has('spec');
  } catch {
    return !/\bapiVersion\b/.test(new TextDecoder().decode(bytes));
  }
}

export async function admitRequestFile(file: string, { json }: JsonOption): Promise<number> {
  const { status, diagnostics, warnings } = await judge(file);
  if (json) {
    const placed = diagnostics.map((fault) => ({ ...describeFault(fault), ...fault.range?.start }));
    console.log(JSON.stringify({ status, diagnostics: placed, warnings: warnings?.map(describeFault) }));
  } else {
    report(
      [...diagnostics, ...(warnings ?? [])].map((fault) => ({ ...fault, file })),
      {},
    );
    console.log(status === 200 ? 'Admitted.' : `Refused with status ${status}.`);
  }
  return status === 200 ? 0 : 1;
}

async function judge(file: string): Promise<RequestVerdict> {
  try {
    return await admitRequest(plainValue(read(readSource(file), file)));
  } catch (failure) {
    return malformed(faultsOf(failure));
  }
}
