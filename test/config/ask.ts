// A program that resolves the policy as a launch does, and prints the outcome.
import { resolvePolicy } from '../../src/cli/policy.ts';

await resolvePolicy({ directory: process.cwd(), env: process.env, whenUntrusted: 'ask' }).then(
  ({ origin }) => console.log(`using ${origin}`),
  ({ message }) => console.log(`refused: ${message}`),
);
