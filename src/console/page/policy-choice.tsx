import { read } from './api.ts';
import { Select } from './parts.tsx';
import { useRemote } from './remote.ts';

/** Among a fleet's policies. */
export function PolicyChoice({ value, onChoose }: { value: string | undefined; onChoose(id: string): void }) {
  const { data = [] } = useRemote(() => read('policies'), null);
  const options = data.map(({ id, name }) => [id, name] as const);
  return <Select label="Policy" value={value} options={[['', 'Default policy'], ...options]} onChoose={onChoose} />;
}
