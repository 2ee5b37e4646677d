// A key can be a value in the wrong place: `{token:abc123}` in YAML has one key and no value, and a map may be keyed
// by secrets. So a path shows an unexpected key only if it reads as a name, and otherwise gives its position.

const WORD = /^\$?([A-Z]?[a-z]{1,16}([A-Z][a-z]{2,16}){0,3}[A-Z]{0,3}|[A-Z]{1,10})?\d{0,3}$/;

/** Whether the key is made of plain words, as in `state_dir`, `apiVersion` or `tool.during`. */
export function readsAsName(key: string): boolean {
  return key.length <= 40 && /[a-z]/i.test(key) && key.split(/[_.-]/).every((word) => WORD.test(word));
}

/** Stands in a path for the key at this index, counted from 0 in the order of `Object.keys`. */
export function hiddenKey(index: number): string {
  return `<key ${index + 1}>`;
}

/** The inverse of `hiddenKey`. */
export function hiddenKeyIndex(part: string): number | undefined {
  const position = /^<key (\d+)>$/.exec(part)?.[1];
  return position === undefined ? undefined : Number(position) - 1;
}
