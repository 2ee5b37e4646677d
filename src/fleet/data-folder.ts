// The files that a control plane keeps outside its database.
import { randomBytes } from 'node:crypto';
import { existsSync, linkSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { userFolders, type Variables } from '../config/places.ts';

export function dataFolder(given: string | undefined, env: Variables) {
  const root = resolve(given ?? join(userFolders(env).state, 'fleet'));
  return {
    root,
    database: join(root, 'fleet.db'),
    // By these endings the guard knows a key file, and keeps an Agent from reading it.
    apiKey: join(root, 'api.key'),
    secretKey: join(root, 'secret.key'),
    url: join(root, 'url'),
  };
}

/** The 32 random bytes, in hex, that this owner-only file holds. Of several that make it at once, all get the same. */
export function randomKeptIn(file: string): string {
  if (!existsSync(file)) {
    const draft = `${file}.${randomBytes(6).toString('hex')}`;
    writeFileSync(draft, `${randomBytes(32).toString('hex')}\n`, { mode: 0o600, flush: true });
    try {
      linkSync(draft, file);
    } catch (failure) {
      if (!existsSync(file)) throw failure;
    } finally {
      rmSync(draft);
    }
  }
  return readFileSync(file, 'utf8').trim();
}
