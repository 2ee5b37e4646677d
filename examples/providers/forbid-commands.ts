// Blocks shell commands that hold one of the configured phrases.
//
//   argv: [npx, tsx, forbid-commands.ts]
//   config: {phrases: [terraform destroy]}
import { asObject, asText, ProviderError, serve } from 'reins/provider';

await serve({
  parseConfig({ phrases, ...unknown }) {
    const valid = Array.isArray(phrases) && phrases.every(asText) && Object.keys(unknown).length === 0;
    if (!valid) throw new ProviderError('invalid_config');
    return { phrases: phrases as string[] };
  },
  operations: {
    check: {
      events: ['tool.before', 'security.violation'],
      effects: ['observe', 'block'],
      run({ config, event: { tool }, allowed_effects }) {
        const command = tool?.name === 'bash' ? asText(asObject(tool.input).command) : undefined;
        const phrase = config.phrases.find((forbidden) => command?.includes(forbidden));
        if (!phrase) return [];
        if (!allowed_effects.includes('block')) return [{ type: 'observe', reason_code: 'forbidden_phrase' }];
        return [{ type: 'block', reason_code: 'forbidden_phrase', text: `This project forbids "${phrase}".` }];
      },
    },
  },
});
