import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { Vault } from '../../src/fleet/store/vault.ts';
import { scratchFolder } from '../support/scratch.ts';
import { describeStore } from './support/store-suite.ts';

describe('SQLite', () => describeStore(async () => join(scratchFolder(), 'fleet.db')));

it('opens a sealed text only with its key and for its owner', () => {
  const [vault, other] = [new Vault(randomBytes(32)), new Vault(randomBytes(32))];
  const property = fc.property(fc.string({ unit: 'binary' }), (text) => {
    const sealed = vault.seal(text, 'one');
    expect(vault.open(sealed, 'one')).toBe(text);
    expect(vault.seal(text, 'one')).not.toBe(sealed);
    expect(() => vault.open(sealed, 'two')).toThrow();
    expect(() => other.open(sealed, 'one')).toThrow();
  });
  fc.assert(property, { seed: 6 });
});
