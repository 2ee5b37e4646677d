import { styleText } from 'node:util';
import { visible } from '../../../diagnostics/render.ts';
import { asObject, asText, type Json } from '../../../engine/json.ts';
import type { BusEvent, PlanItem } from '../../protocol.ts';
import type { Entry } from '../../session/transcript.ts';
import { printable, textOf } from '../../text.ts';

const RESULT_LINES = 4;
const DIFF_STYLES = { '+': 'green', '-': 'red', '@': 'dim' } as const;

type Style = 'bold' | 'dim' | 'red' | 'green' | 'yellow';

export const paint = (style: Style, text: string) =>
  process.stdout.isTTY && process.stdout.hasColors() ? styleText(style, text, { validateStream: false }) : text;

/** Shows what happens. Nothing from a model or a tool can move the cursor or hide text. */
export class Screen {
  /** Of the message that is coming. */
  #streamed = '';
  #inLine = false;

  show({ topic, payload }: BusEvent): void {
    const { text, parent_session_id } = asObject(payload);
    const isSubagent = parent_session_id !== undefined;
    if (topic.startsWith('kernel.event.')) this.#showEntry(payload as Entry, isSubagent);
    else if (typeof text !== 'string') return;
    else if (topic === 'kernel.notice') this.line(printable(text));
    else if (topic.startsWith('plugin.widget.')) this.line(paint('dim', `[${visible(text)}]`));
    else if (topic === 'kernel.delta' && !isSubagent) this.#stream(text);
  }

  /** All of the command or the diff: the person approves what they see, and only that. */
  showRequest({ provider, operation_name, risk, preview, input }: PlanItem): void {
    this.line(paint('yellow', visible(`${provider}.${operation_name} needs your approval (risk: ${risk})`)));
    const isDiff = /^--- .*\n\+\+\+ /.test(preview);
    for (const line of (preview || JSON.stringify(input, null, 2)).replace(/\n$/, '').split('\n')) {
      const style = isDiff && DIFF_STYLES[line.charAt(0) as keyof typeof DIFF_STYLES];
      const shown = line.split('\t').map(visible).join('\t');
      this.line(`${paint('yellow', '|')} ${style ? paint(style, shown) : shown}`);
    }
  }

  line(text: string): void {
    this.endLine();
    process.stdout.write(`${text}\n`);
  }

  endLine(): void {
    if (this.#inLine) process.stdout.write('\n');
    this.#inLine = false;
  }

  #stream(text: string): void {
    if (text === '') return;
    process.stdout.write(printable(text));
    this.#streamed += text;
    this.#inLine = !text.endsWith('\n');
  }

  #showEntry(entry: Entry, isSubagent: boolean): void {
    const indent = isSubagent ? '    ' : '';
    if (entry.kind === 'session_start' && !isSubagent) {
      this.line(
        paint('dim', `${entry.resumed ? 'Resumed. ' : ''}Profile ${visible(entry.profile)}. /help lists commands.`),
      );
    } else if (entry.kind === 'turn_end' && entry.note) {
      this.#streamed = '';
      this.line(indent + paint(entry.status === 'failed' ? 'red' : 'yellow', printable(entry.note)));
    } else if (entry.kind === 'message' && entry.message.role === 'assistant') {
      const { parts } = entry.message;
      if (!isSubagent) this.#finish(textOf(parts));
      for (const part of parts) {
        if (part.type === 'call') this.line(indent + paint('bold', brief(`* ${part.name} ${gistOf(part.input)}`)));
      }
    } else if (entry.kind === 'message' && entry.message.role === 'tool') {
      const { text, is_error } = entry.message;
      const lines = text.trimEnd().split(/\r?\n/);
      const more = lines.length > RESULT_LINES ? [`… ${lines.length - RESULT_LINES} more lines`] : [];
      for (const line of [...lines.slice(0, RESULT_LINES), ...more]) {
        this.line(`${indent}  ${is_error ? paint('red', brief(line, 5)) : paint('dim', brief(line))}`);
      }
    }
  }

  /** Shows what was not streamed or, if a request was tried again, the whole text. */
  #finish(text: string): void {
    const rest = text.startsWith(this.#streamed) ? text.slice(this.#streamed.length) : `\n${text}`;
    if (!this.#streamed.endsWith(text)) this.#stream(rest);
    this.#streamed = '';
    this.endLine();
  }
}

function gistOf(input: Json): string {
  const { command, pattern, path, prompt } = asObject(input);
  return asText(command ?? pattern ?? path ?? prompt) ?? JSON.stringify(input);
}

function brief(text: string, rows = 1): string {
  const width = ((process.stdout.columns || 100) - 8) * rows;
  const shown = visible(text.slice(0, width + 1).replace(/[\t\n]/g, ' '));
  return shown.length > width ? `${shown.slice(0, width).toWellFormed()}…` : shown;
}
