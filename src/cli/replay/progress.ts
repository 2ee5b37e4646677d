const REDRAW_MS = 100;

/** A line on stderr that is drawn over, if that is a terminal. */
export class ProgressLine {
  readonly #text: () => string;
  #drawnAt = Number.NEGATIVE_INFINITY;

  constructor(text: () => string) {
    this.#text = text;
  }

  readonly update = (): void => {
    if (performance.now() - this.#drawnAt < REDRAW_MS) return;
    this.#drawnAt = performance.now();
    this.#draw(this.#text());
  };

  clear(): void {
    this.#draw('');
  }

  #draw(text: string): void {
    if (process.stderr.isTTY && process.env.TERM !== 'dumb') process.stderr.write(`\r${text}\x1b[K`);
  }
}
