// Stands for a daemon: it calls a provider that hangs, and waits to be killed.
import { openProvider } from '../../../src/providers/open.ts';
import { sceneOf } from '../../support/scene.ts';

const argv = ['sh', '-c', 'sleep 300 & echo $! >> pids; echo $$ >> pids; wait'] as const;
const scene = sceneOf({ directory: process.cwd(), env: { PATH: '/usr/bin:/bin' } });
await openProvider({ argv, timeoutMs: 300_000, maxOutputBytes: 1, config: {} }, scene, '').describe();
