import { useState } from 'preact/hooks';
import { type Search, send, withSearch } from '../api.ts';
import { Dialog, Failure } from '../parts.tsx';

const FORMATS = { jsonl: 'JSON Lines', csv: 'CSV' };
/** Time for the browser to start the download. */
const KEEP_FILE_MS = 60_000;

/** A plain link could carry the token only in its address, so the page fetches the file and hands it over. */
async function download(search: Search, format: string): Promise<void> {
  const file = await (await send(withSearch('/console/api/export', { ...search, format }))).blob();
  const href = URL.createObjectURL(file);
  Object.assign(document.createElement('a'), { href, download: `reins-audit.${format}` }).click();
  setTimeout(() => URL.revokeObjectURL(href), KEEP_FILE_MS);
}

export function ExportButtons({ search }: { search: Search }) {
  const [underWay, setUnderWay] = useState<string>();
  const [failure, setFailure] = useState<Error>();
  async function start(format: string) {
    if (underWay) return;
    setUnderWay(format);
    await download(search, format).catch(setFailure);
    setUnderWay(undefined);
  }
  return (
    <>
      {Object.entries(FORMATS).map(([format, name]) => (
        <button
          key={format}
          type="button"
          aria-label={`Export ${name}`}
          aria-disabled={!!underWay}
          onClick={() => start(format)}
        >
          {underWay === format ? 'Exporting…' : `↓ ${name}`}
        </button>
      ))}
      {failure && (
        <Dialog title="Nothing was exported" kind="question" onClose={() => setFailure(undefined)}>
          <Failure of={failure} />
        </Dialog>
      )}
    </>
  );
}
