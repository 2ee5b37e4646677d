// An Installation's file, as `fleet serve` takes it: only what its Compute can deploy.
import { dirname, resolve } from 'node:path';
import * as z from 'zod/mini';
import { type Diagnostic, error, Refusal } from '../../diagnostics/diagnostic.ts';
import { checkSchema } from '../../diagnostics/schema.ts';
import { installationSchema } from '../../fleet/admission/index.ts';
import type { InstallationSettings } from '../../fleet/admission/installation-settings.ts';
import { COMPUTES, HARNESS_IDS } from '../../fleet/admission/vocabulary.ts';
import type { Compute } from '../../fleet/compute/compute.ts';
import { SERVED } from '../../fleet/compute/computes.ts';
import { readDocument } from './document.ts';

const remedy = '`reins admit` and `reins validate` can still judge requests for it.';

/** Each Compute's own section is checked once it is known to be the chosen one. */
const section = z.optional(z.unknown());
const fileSchema = z.extend(installationSchema, { local: section, ssh: section, docker: section, kubernetes: section });

/** With no file, that of the local Compute. Throws a Refusal with every fault, by line. */
export function readInstallation(file: string | undefined) {
  const { value, locate } =
    file === undefined
      ? { value: {} as z.infer<typeof fileSchema>, locate: (fault: Diagnostic) => fault }
      : readDocument(file, fileSchema);
  const name = value.compute ?? 'local';
  const compute = name === 'custom' ? undefined : SERVED[name];
  if (!compute || name === 'custom') throw new Refusal(locate(lacks(['compute'], 'driver for that Compute')));
  const installation = { ...value, compute: name, harnesses: value.harnesses ?? compute.harnesses };
  const own = value[name] ?? {};
  const faults = [
    ...checkSchema(z.object({ [name]: compute.settings }), { [name]: own }),
    ...COMPUTES.filter((other) => other !== name && value[other] !== undefined).map((other) =>
      error('other_compute', `It is read only with \`compute: ${other}\`.`, { path: [other] }),
    ),
    ...undeployable(installation, compute),
  ];
  if (faults.length) throw new Refusal(...faults.map(locate));
  return { compute, installation, own: z.parse(compute.settings, own), folder: resolve(dirname(file ?? '.')) };
}

function* undeployable(installation: InstallationSettings, compute: Compute<unknown>): Iterable<Diagnostic> {
  if (installation.sandbox) yield lacks(['sandbox'], 'Sandbox Driver');
  if (installation.network?.repositoryCredentials) {
    yield lacks(['network', 'repositoryCredentials'], 'credential broker');
  }
  for (const id of HARNESS_IDS) {
    for (const mode of installation.harnesses?.[id] ?? []) {
      if (!compute.harnesses[id]?.includes(mode)) yield lacks(['harnesses', id], `${mode} ${id} on this Compute`);
    }
  }
  yield* compute.unfit?.(installation) ?? [];
}

const lacks = (path: string[], what: string) =>
  error('no_driver', `This Reins has no ${what}, so it cannot serve this Installation.`, { path, remedy });
