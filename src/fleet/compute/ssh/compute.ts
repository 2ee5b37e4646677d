import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import * as z from 'zod/mini';
import { error, Refusal } from '../../../diagnostics/diagnostic.ts';
import { findProgram } from '../../../process/find-program.ts';
import type { Compute } from '../compute.ts';
import { SshClient } from './client.ts';
import { SshDriver } from './index.ts';

const matching = (pattern: RegExp, message: string) => z.string().check(z.regex(pattern, message));

/** A ProxyCommand hands it to a shell. */
const destination = matching(
  /^\w[\w.@:/[\]+-]*$/,
  'It must be an alias from your ssh config, [USER@]HOST or ssh://[USER@]HOST:PORT.',
);
/** Login shells differ on these, even between single quotes. */
const word = matching(/^[^\\!\p{Cc}]+$/u, 'It may hold no backslash, "!" or control character.');

const settings = z
  .strictObject({
    host: z.optional(destination),
    namespaces: z.optional(z.record(z.string(), destination)),
    configFile: z.optional(z.string()),
    reins: z.optional(z.array(word).check(z.minLength(1))),
    openclaw: z.optional(z.array(z.string()).check(z.minLength(1))),
    runAs: z.optional(matching(/^[A-Za-z_][\w.-]{0,31}$/, 'It must be the name of an account.')),
    systemd: z.optional(z.boolean()),
  })
  .check(
    z.refine(
      ({ host, namespaces = {} }) => host !== undefined || Object.keys(namespaces).length > 0,
      'It needs a `host`, or one for each of its `namespaces`.',
    ),
  );

export type SshSettings = z.infer<typeof settings>;

export const ssh: Compute<SshSettings> = {
  settings,
  harnesses: { openclaw: ['embedded'] },
  async open({ own, folder, dataFolder, env, report }) {
    if (!findProgram('ssh', env, dataFolder)) {
      throw new Refusal(error('no_ssh', 'There is no `ssh` on the PATH.', { remedy: "Install OpenSSH's client." }));
    }
    const configFile = own.configFile && resolve(folder, own.configFile);
    if (configFile && !existsSync(configFile)) {
      throw new Refusal(error('no_ssh_config', 'There is no such file.', { path: ['ssh', 'configFile'] }));
    }
    return new SshDriver(own, new SshClient({ folder: dataFolder, env, configFile, reins: own.reins }), report);
  },
};
