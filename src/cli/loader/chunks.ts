// Runs the built CommonJS chunks, which lie in one folder, as Node would but for the code cache.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname } from 'node:path';
import type { CodeCache } from './code-cache.ts';

/** Each takes a millisecond or more to load, and most chunks that import one do not come to use it. */
const LOADED_ON_USE = /^(node:)?(child_process|crypto|https?|net|tls|readline|worker_threads|fs\/promises)$/;

export function loadChunks(main: string, cache: CodeCache): void {
  const nodeRequire = createRequire(main);
  const folder = dirname(main);
  const chunks = new Map<string, { exports: unknown }>();

  function require(id: string): unknown {
    if (id.startsWith('./')) return load(folder + id.slice(1));
    return LOADED_ON_USE.test(id) ? onUse(() => nodeRequire(id)) : nodeRequire(id);
  }

  function load(file: string): unknown {
    const loaded = chunks.get(file);
    if (loaded) return loaded.exports;
    const module = { exports: {} };
    const run = cache.compile(file, readFileSync(file)).runInThisContext();
    chunks.set(file, module);
    try {
      run(module, module.exports, require, file);
    } catch (failure) {
      chunks.delete(file);
      throw failure;
    }
    return module.exports;
  }

  load(main);
}

/** Stands for a module's exports, and loads it when one of them is wanted. */
function onUse(load: () => object): object {
  let loaded: object | undefined;
  const exports = () => (loaded ??= load());
  return new Proxy(
    {},
    {
      get: (_, name) => Reflect.get(exports(), name),
      set: (_, name, value) => Reflect.set(exports(), name, value),
      has: (_, name) => name in exports(),
      ownKeys: () => Reflect.ownKeys(exports()),
      getOwnPropertyDescriptor(_, name) {
        const descriptor = Reflect.getOwnPropertyDescriptor(exports(), name);
        return descriptor && { ...descriptor, configurable: true };
      },
    },
  );
}
