import { isObject } from '../../../../engine/json.ts';
import type { Setting } from '../../setting.ts';
import { type Faults, invalid } from '../../verdict.ts';

/** As whom the control plane reaches an Agent's workspace. */
export const OWN_IDENTITY = 'occ-workspace-files';

const TRIMMED_ASCII = /^[!-~]([ -~]*[!-~])?$/;

export function* checkTrustedProxy(root: Setting): Faults {
  const known = (name: string) => root.select(`gateway.auth.trustedProxy.${name}`).filter(({ waits }) => !waits);
  for (const users of known('allowUsers')) yield* checkAllowUsers(users);
  for (const approval of known('deviceAutoApprove')) {
    if (!isObject(approval.value) || !approval.fields().every(isApprovalField)) {
      const accepted = 'enabled, true or false, and scopes, a list of non-blank text';
      yield invalid(approval, 'device_auto_approve', `It must be a mapping of at most ${accepted}.`);
    }
  }
}

function isApprovalField(field: Setting): boolean {
  if (field.key === 'enabled') return typeof field.value === 'boolean';
  return field.key === 'scopes' && Array.isArray(field.value) && field.items().every(({ text }) => text?.trim());
}

function* checkAllowUsers(users: Setting): Faults {
  if (!users.items().some(({ value }) => value === OWN_IDENTITY)) {
    yield invalid(users, 'allow_users', `It must be unset, or a list that holds ${OWN_IDENTITY}.`);
  }
  const seen = new Set<string>();
  for (const user of users.items()) {
    const { text = '' } = user;
    const folded = text.toLowerCase();
    const identity = folded === OWN_IDENTITY || text.includes('@') ? folded : text;
    if (!TRIMMED_ASCII.test(text) || text in Object.prototype || text === 'prototype') {
      const message = 'It must be printable ASCII text, with no space at either end, and no JavaScript property name.';
      yield invalid(user, 'allow_users', message);
    } else if (seen.has(identity)) {
      yield invalid(user, 'allow_users', `List each identity once. Case is ignored in ${OWN_IDENTITY} and addresses.`);
    }
    seen.add(identity);
  }
}
