import type { LanguageModelV3Message, LanguageModelV3Prompt, SharedV3ProviderOptions } from '@ai-sdk/provider';
import { asObject } from '../../../engine/json.ts';
import type { CompletionRequest, Part, ToolMessage } from '../../protocol.ts';
import { callsIn } from '../../text.ts';

/** The kernel's history in the AI SDK's form. The results of one message's calls stand together, in the calls' order. */
export function promptOf({ system, messages }: CompletionRequest, forLast?: SharedV3ProviderOptions) {
  const prompt: LanguageModelV3Prompt = [{ role: 'system', content: system }];
  let order: string[] = [];
  for (const message of messages) {
    const last = prompt.at(-1);
    if (message.role === 'user') {
      prompt.push({ role: 'user', content: [{ type: 'text', text: message.text }] });
    } else if (message.role === 'assistant') {
      order = callsIn(message).map(({ id }) => id);
      // Anthropic refuses a message that is only white space, though its models write them.
      const isBlank = message.parts.every((part) => part.type === 'text' && !part.text.trim());
      if (!isBlank) prompt.push({ role: 'assistant', content: message.parts.map(partOf) });
    } else if (last?.role === 'tool') {
      const placeOf = (part: (typeof last.content)[number]) =>
        'toolCallId' in part ? order.indexOf(part.toolCallId) : 0;
      last.content = [...last.content, resultOf(message)].sort((one, other) => placeOf(one) - placeOf(other));
    } else {
      prompt.push({ role: 'tool', content: [resultOf(message)] });
    }
  }
  return prompt.with(-1, { ...prompt.at(-1), providerOptions: forLast } as LanguageModelV3Message);
}

function partOf(part: Part) {
  const providerOptions = part.meta as SharedV3ProviderOptions | undefined;
  if (part.type !== 'call') return { type: part.type, text: part.text, providerOptions };
  // An input that was not an object has had its error result, and no API would take it back.
  const input = asObject(part.input);
  return { type: 'tool-call' as const, toolCallId: part.id, toolName: part.name, input, providerOptions };
}

const resultOf = ({ call_id, name, text, is_error }: ToolMessage) => ({
  type: 'tool-result' as const,
  toolCallId: call_id,
  toolName: name,
  output: { type: is_error ? ('error-text' as const) : ('text' as const), value: text },
});
