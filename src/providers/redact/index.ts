import type { Effect } from '../../engine/provider.ts';
import type { Builtin } from '../builtin.ts';
import { mapStrings, someString } from '../strings.ts';
import { checkRedactConfig } from './config.ts';
import { maskOf, tagOf } from './mask.ts';

const MASK_WRITTEN: Effect = {
  type: 'block',
  reasonCode: 'redact.mask_written',
  text:
    'This call carries a [REDACTED] mask, which stands for a secret that is hidden from you. Using it would put the ' +
    'mask in the place of the real value. Edit around that line and leave it as it is, or refer to the secret by ' +
    'the name of its variable.',
  binding: true,
};

const TOKEN = /\b(?:gh[pousr]_[A-Za-z0-9]{36,}|AKIA[A-Z0-9]{16}|sk-ant-[\w-]{32,})/g;

/** Hides secrets in tool results, and keeps the masks from being written over the secrets. */
export const redact: Builtin = {
  operations: [
    { name: 'mask', events: ['tool.after'], effects: ['observe', 'replace_result'], needsBefore: 'protect' },
    { name: 'protect', events: ['tool.before', 'security.violation'], effects: ['observe', 'block'] },
  ],
  checkConfig: checkRedactConfig,
  bind(_config, scene) {
    const tag = tagOf(scene.maskKey);
    return {
      run(operation, { tool }) {
        if (operation === 'protect') return someString(tool?.input, (text) => text.includes(tag)) ? [MASK_WRITTEN] : [];
        if (!tool?.result) return [];
        const value = mapStrings(tool.result.value, { text: (text) => text.replace(TOKEN, maskOf('token', tag)) });
        return value === tool.result.value ? [] : [{ type: 'replace_result', reasonCode: 'redact.masked', value }];
      },
    };
  },
};
