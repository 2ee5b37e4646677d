import { visit } from 'jsonc-parser';
import { ProviderFailure } from '../../engine/provider.ts';
import { fitsInteger, MOST_DEPTH } from './messages.ts';

const utf8 = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true });

/** `fault` completes "its reply …". */
export function badReply(fault: string): ProviderFailure {
  return new ProviderFailure('protocol', `broke the protocol: its reply ${fault}`);
}

/** One JSON value, refusing all that two parsers could read in different ways. */
export function parseStrictly(bytes: Uint8Array): unknown {
  if (bytes.length === 0) throw badReply('is empty');
  try {
    const text = utf8.decode(bytes);
    const value = JSON.parse(text);
    refuseAmbiguity(text);
    return value;
  } catch (thrown) {
    if (thrown instanceof ProviderFailure) throw thrown;
    throw badReply('is not one JSON value in UTF-8 (anything else that it prints belongs on stderr)');
  }
}

function refuseAmbiguity(text: string): void {
  /** The keys so far of each collection that is open. */
  const open: Set<string>[] = [];
  const checkDepth = () => {
    if (open.length > MOST_DEPTH) throw badReply(`is nested over ${MOST_DEPTH} levels deep`);
  };
  const begin = () => {
    checkDepth();
    open.push(new Set());
  };
  const end = () => void open.pop();
  visit(text, {
    onObjectBegin: begin,
    onArrayBegin: begin,
    onObjectEnd: end,
    onArrayEnd: end,
    onObjectProperty(key) {
      checkString(key);
      if (open.at(-1)?.has(key)) throw badReply('has the same key twice');
      open.at(-1)?.add(key);
    },
    onLiteralValue(value, offset, length) {
      checkDepth();
      if (typeof value === 'string') checkString(value);
      if (typeof value === 'number') checkNumber(value, text.slice(offset, offset + length));
    },
  });
}

function checkString(text: string): void {
  if (!text.isWellFormed()) throw badReply('has a lone surrogate');
}

function checkNumber(value: number, spelling: string): void {
  const fits = Number.isFinite(value) && (/[.eE]/.test(spelling) || fitsInteger(BigInt(spelling)));
  if (!fits) throw badReply('has a number out of range');
}
