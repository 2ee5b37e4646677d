import { NAME_FILTERS, OUTCOMES, type Range, USUAL_RANGE } from '../../vocabulary.ts';
import { IS_FLEET, read, type Search } from '../api.ts';
import { capital, lastName } from '../format.ts';
import { Select } from '../parts.tsx';
import { useRemote } from '../remote.ts';

const RANGE_NAMES: Record<Range, string> = {
  '1h': 'Last hour',
  '24h': 'Last 24 hours',
  '7d': 'Last 7 days',
  '30d': 'Last 30 days',
  all: 'All time',
};

/** By its folder's name, unless another has the same. */
function projectName(path: string, all: readonly string[]): string {
  return all.some((other) => other !== path && lastName(other) === lastName(path)) ? path : lastName(path);
}

export function Filters({
  search,
  onChange,
  onClear,
}: {
  search: Search;
  onChange(change: Search): void;
  onClear?(): void;
}) {
  const { data: choices } = useRemote(() => read('choices'), null, { everyMs: IS_FLEET ? 60_000 : 3000 });
  const select = (field: string, values: readonly string[], nameOf = (value: string) => value) => (
    <Select
      key={field}
      label={capital(field)}
      value={search[field]}
      options={[['', `All ${field}s`], ...values.map((value) => [value, nameOf(value)] as const)]}
      onChoose={(value) => onChange({ [field]: value })}
    />
  );
  return (
    <search class="filters" aria-label="Filters">
      <Select
        label="Time"
        value={search.range ?? USUAL_RANGE}
        options={Object.entries(RANGE_NAMES)}
        onChoose={(range) => onChange({ range })}
      />
      {NAME_FILTERS.map((field) => {
        const names = [...(choices?.[field] ?? [])];
        if (field === 'session') return select(field, names);
        return select(field, names.sort(), field === 'project' ? (path) => projectName(path, names) : undefined);
      })}
      {select('verdict', OUTCOMES, capital)}
      {onClear && (
        <button type="button" class="quiet" onClick={onClear}>
          Clear
        </button>
      )}
    </search>
  );
}
