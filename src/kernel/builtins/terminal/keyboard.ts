import { createInterface, type Interface } from 'node:readline';

/** Lines that come this close together were pasted, and are one answer. */
const PASTE_MS = 15;

/** Reads the person's answers from the terminal. */
export class Keyboard {
  readonly #reader: Interface;
  /** What was entered while no one was asking. It can be the next prompt, and never an approval. */
  readonly #typedAhead: string[] = [];
  #lines: string[] = [];
  #paste: NodeJS.Timeout | undefined;
  #waiting: ((text: string | undefined) => void) | undefined;
  #closed = false;

  /** `onInterrupt` is for a Ctrl-C that is not just clearing a line. */
  constructor(onInterrupt: () => void) {
    this.#reader = createInterface({ input: process.stdin, output: process.stdout, prompt: '' });
    this.#reader.on('line', (line) => {
      this.#lines.push(line);
      this.#reader.setPrompt('');
      clearTimeout(this.#paste);
      this.#paste = setTimeout(() => this.#entered(), PASTE_MS);
    });
    this.#reader.on('SIGINT', () => (this.#waiting && this.#reader.line ? this.#clearLine() : onInterrupt()));
    this.#reader.on('close', () => {
      this.#closed = true;
      this.#entered();
      this.#waiting?.(undefined);
    });
  }

  /** Undefined once the input has ended. */
  prompt(label: string, signal: AbortSignal): Promise<string | undefined> {
    const early = this.#typedAhead.shift();
    return early === undefined ? this.#read(label, signal) : Promise.resolve(early);
  }

  /** Takes only what is typed after the question is shown. */
  question(label: string, signal: AbortSignal): Promise<string | undefined> {
    this.#entered();
    if (!this.#closed) this.#clearLine();
    return this.#read(label, signal);
  }

  close(): void {
    this.#reader.close();
  }

  #read(label: string, signal: AbortSignal): Promise<string | undefined> {
    if (this.#closed) return Promise.resolve(undefined);
    return new Promise((resolve) => {
      const withdraw = () => settle(undefined);
      const settle = (text: string | undefined) => {
        if (text === undefined) process.stdout.write('\n');
        signal.removeEventListener('abort', withdraw);
        this.#reader.setPrompt('');
        this.#waiting = undefined;
        resolve(text);
      };
      this.#waiting = settle;
      signal.addEventListener('abort', withdraw);
      this.#reader.setPrompt(label);
      this.#reader.prompt(true);
    });
  }

  #entered(): void {
    clearTimeout(this.#paste);
    if (this.#lines.length === 0) return;
    const text = this.#lines.splice(0).join('\n');
    if (this.#waiting) this.#waiting(text);
    else this.#typedAhead.push(text);
  }

  #clearLine(): void {
    this.#reader.write(null, { ctrl: true, name: 'e' });
    this.#reader.write(null, { ctrl: true, name: 'u' });
  }
}
