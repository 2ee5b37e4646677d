export { type Diagnostic, Refusal } from './diagnostics/diagnostic.ts';
export type { Plan } from './engine/plan.ts';
