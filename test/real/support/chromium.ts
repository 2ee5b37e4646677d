import { type Browser, chromium } from 'playwright-core';
import which from 'which';

/** The system's Chromium, headless, with a fresh profile. */
export function launchBrowser(): Promise<Browser> {
  return chromium.launch({ executablePath: which.sync('chromium'), env: { PATH: '/usr/bin:/bin' } });
}
