// How a launch gets an interlock into a host that is a Node program: code that runs before the host's own.
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Environment } from '../engine/call.ts';

/** In a launch's folder: the interlock, and the marks that hooks are live, that it has loaded, and that it ended the agent. */
export const INTERLOCK_FILE = 'interlock.mjs';
export const MARKS = { live: 'live', armed: 'armed', tripped: 'tripped' } as const;

export function preloadingInterlock(env: Environment, folder: string): Environment {
  return { NODE_OPTIONS: `${env.NODE_OPTIONS ?? ''} --import=${pathToFileURL(join(folder, INTERLOCK_FILE))}`.trim() };
}

/** For the interlock itself: what this process starts from now on does not load it. */
export function stopPreloading(): void {
  const others = process.env.NODE_OPTIONS?.replace(/--import=\S+\/interlock\.mjs/, '').trim();
  if (others) process.env.NODE_OPTIONS = others;
  else delete process.env.NODE_OPTIONS;
}
