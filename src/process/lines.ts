// Lines of JSON. Node's readline has no limit, and from Node 24 it also breaks at U+2028, which JSON's strings may hold.
import type { Readable } from 'node:stream';

/** A longer line is passed over without being held. */
export const LONGEST_LINE_BYTES = 64 * 2 ** 20;

const NEWLINE = 0x0a;

/** A batch of lines at a time, with undefined for a line as soon as it is too long. */
export async function* splitLines(chunks: AsyncIterable<Uint8Array>): AsyncGenerator<(string | undefined)[]> {
  const lines: (string | undefined)[] = [];
  let parts: Uint8Array[] = [];
  let length = 0;
  const take = (part: Uint8Array) => {
    if (length > LONGEST_LINE_BYTES) return;
    length += part.length;
    parts.push(part);
    if (length <= LONGEST_LINE_BYTES) return;
    parts = [];
    lines.push(undefined);
  };
  const finish = () => {
    if (length <= LONGEST_LINE_BYTES) lines.push(Buffer.concat(parts, length).toString());
    [parts, length] = [[], 0];
  };

  for await (const chunk of chunks) {
    let start = 0;
    for (let end = chunk.indexOf(NEWLINE); end >= 0; start = end + 1, end = chunk.indexOf(NEWLINE, start)) {
      take(chunk.subarray(start, end));
      finish();
    }
    take(chunk.subarray(start));
    yield lines.splice(0);
  }
  if (length > 0) finish();
  yield lines;
}

/** Throws at a line that is too long. A caller that stops early leaves the stream open. */
export async function* eachLine(input: Readable): AsyncGenerator<string> {
  for await (const lines of splitLines(input.iterator({ destroyOnReturn: false }))) {
    for (const line of lines) {
      if (line === undefined) throw new Error(`A line has more than ${LONGEST_LINE_BYTES} bytes.`);
      yield line;
    }
  }
}
