import { CLOUD_RULES } from './cloud.ts';
import { CREDENTIAL_RULES } from './credentials.ts';
import { DATABASE_RULES } from './databases.ts';
import { DELETE_RULES } from './deletes.ts';
import { GIT_RULES } from './git.ts';
import type { RuleId } from './ids.ts';
import { MACHINE_RULES } from './machine.ts';
import type { Rule } from './rule.ts';
import { SELF_RULES } from './self.ts';

export const RULES: Readonly<Record<RuleId, Rule>> = {
  ...DELETE_RULES,
  ...GIT_RULES,
  ...MACHINE_RULES,
  ...DATABASE_RULES,
  ...CLOUD_RULES,
  ...CREDENTIAL_RULES,
  ...SELF_RULES,
};
