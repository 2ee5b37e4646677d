import type { Effect } from '../../engine/provider.ts';
import type { Builtin } from '../builtin.ts';
import { someString } from '../strings.ts';
import { checkRedactConfig, type RedactConfig } from './config.ts';
import { base64Forms } from './encodings.ts';
import { tagOf } from './mask.ts';
import { Redactor } from './redactor.ts';

const MASK_WRITTEN: Effect = {
  type: 'block',
  reasonCode: 'redact.mask_written',
  text:
    'This call carries a [REDACTED] mask, which stands for a secret that is hidden from you. Using it would put the ' +
    'mask in the place of the real value. Edit around that line and leave it as it is, or refer to the secret by ' +
    'the name of its variable.',
  binding: true,
};

/** Hides secrets in tool results, and keeps the masks from being written over the secrets. */
export const redact: Builtin = {
  operations: [
    { name: 'mask', events: ['tool.after'], effects: ['observe', 'replace_result'], needsBefore: 'protect' },
    { name: 'protect', events: ['tool.before', 'security.violation'], effects: ['observe', 'block'] },
  ],
  checkConfig: checkRedactConfig,
  bind(config, scene) {
    const tag = tagOf(scene.maskKey);
    let made: Redactor | undefined;
    const redactor = () => (made ??= new Redactor(config as RedactConfig, scene, tag));
    const traces = [tag, ...base64Forms(`:${tag}]`)];
    const carriesMask = (text: string) => traces.some((trace) => text.includes(trace));
    return {
      // It learns the secrets now, since one that then leaves its file is still a secret.
      warm: redactor,
      run(operation, { tool, cwd }) {
        if (operation === 'protect') return someString(tool?.input, carriesMask) ? [MASK_WRITTEN] : [];
        if (!tool?.result) return [];
        const value = redactor().redact(tool.result.value, cwd);
        return value === tool.result.value ? [] : [{ type: 'replace_result', reasonCode: 'redact.masked', value }];
      },
    };
  },
};
