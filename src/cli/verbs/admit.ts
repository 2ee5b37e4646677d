import type { JsonOption } from '../context.ts';

interface Format {
  claims(file: string): boolean | Promise<boolean>;
  /** Imports its own code, reports, and gives the exit status. */
  admit(file: string, options: JsonOption): Promise<number>;
}

/** The first that claims a file judges it. */
const FORMATS: readonly Format[] = [
  {
    claims: (file) => file.endsWith('.hcl'),
    admit: async (file, options) => (await import('../admit-agent.ts')).admitAgent(file, options),
  },
  {
    claims: async (file) => /\.json$/i.test(file) && (await import('../admit-request.ts')).isRequest(file),
    admit: async (file, options) => (await import('../admit-request.ts')).admitRequestFile(file, options),
  },
  {
    claims: () => true,
    admit: async (file, options) => (await import('../admit-policy.ts')).admitPolicy(file, options),
  },
];

export async function admit(file: string, options: JsonOption): Promise<number> {
  for (const format of FORMATS) {
    if (await format.claims(file)) return format.admit(file, options);
  }
  throw new Error('The last format must claim every file.');
}
