export { visible } from '../../diagnostics/render.ts';

const formatter = (options: Intl.DateTimeFormatOptions) =>
  new Intl.DateTimeFormat(undefined, { hourCycle: 'h23', ...options }).format;
const [DAY, MINUTE] = [
  { month: 'short', day: 'numeric' },
  { hour: '2-digit', minute: '2-digit' },
] as const;

export const day = formatter(DAY);
export const minute = formatter(MINUTE);
export const dayAndMinute = formatter({ ...DAY, ...MINUTE });
export const fullTime = formatter({ dateStyle: 'medium', timeStyle: 'medium' });
const second = formatter({ ...MINUTE, second: '2-digit' });

/** The time of day for today, and otherwise the day too. */
export function moment(iso: string): string {
  const date = new Date(iso);
  return (date.toDateString() === new Date().toDateString() ? second : dayAndMinute)(date);
}

export const whole = new Intl.NumberFormat().format;

export function duration(micros: number): string {
  if (micros >= 1e6) return `${(micros / 1e6).toFixed(1)} s`;
  return `${(micros / 1000).toFixed(micros < 1e4 ? 2 : 0)} ms`;
}

export const lastName = (path: string) => path.split('/').at(-1) || path;

export const capital = (word: string) => word.charAt(0).toUpperCase() + word.slice(1);
