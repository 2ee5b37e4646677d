import { useState } from 'preact/hooks';
import { Select } from './parts.tsx';

const THEME = 'reins.theme';
const THEMES = [
  ['system', 'Auto theme'],
  ['light', 'Light theme'],
  ['dark', 'Dark theme'],
] as const;

const chosen = () => localStorage.getItem(THEME) ?? 'system';

export function applyTheme(): void {
  document.documentElement.dataset.theme = chosen();
}

export function ThemeChoice() {
  const [theme, setTheme] = useState(chosen);
  function choose(value: string) {
    localStorage.setItem(THEME, value);
    applyTheme();
    setTheme(value);
  }
  return <Select label="Theme" value={theme} options={THEMES} onChoose={choose} />;
}
