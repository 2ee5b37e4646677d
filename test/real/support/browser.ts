import axe from 'axe-core';
import type { Browser, Locator, Page } from 'playwright-core';
import { expect, onTestFinished } from 'vitest';

export const WIDE = { width: 1280, height: 800 };
export const NARROW = { width: 375, height: 740 };

/** The test fails if the page throws, breaks its content security policy, or asks another origin for anything. */
export async function openPage(browser: Browser, url: string): Promise<Page> {
  const context = await browser.newContext({ viewport: WIDE, locale: 'en-US', timezoneId: 'UTC' });
  context.setDefaultTimeout(60_000);
  const page = await context.newPage();
  const faults: string[] = [];
  page.on('pageerror', ({ message }) => faults.push(message));
  page.on('dialog', (dialog) => faults.push(dialog.message()));
  page.on(
    'console',
    (line) => line.type() === 'error' && !line.text().startsWith('Failed to load') && faults.push(line.text()),
  );
  page.on('request', (sent) => new URL(sent.url()).origin !== new URL(url).origin && faults.push(sent.url()));
  onTestFinished(async () => {
    await context.close();
    expect(faults).toEqual([]);
  });
  await page.goto(url);
  return page;
}

/** Its text, once that matches. */
export const textOf = (locator: Locator) => expect.poll(async () => (await locator.allInnerTexts()).join('\n'));

/** By axe's WCAG 2.2 AA rules and best practices: light and wide, then dark and narrow, where it must also fit. */
export async function expectAccessible(page: Page): Promise<void> {
  if (!(await page.evaluate('"axe" in window'))) await page.evaluate(axe.source);
  const options = { preload: false, resultTypes: ['violations'], rules: { 'target-size': { enabled: true } } };
  for (const [colorScheme, size] of [
    ['dark', NARROW],
    ['light', WIDE],
  ] as const) {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize(size);
    const { violations } = await page.evaluate<axe.AxeResults>(`axe.run(${JSON.stringify(options)})`);
    expect(
      violations.flatMap(({ id, nodes }) =>
        nodes.map(({ html, failureSummary }) => `${id}: ${html} ${failureSummary}`),
      ),
    ).toEqual([]);
    const cutOff = `[document.documentElement, ...document.querySelectorAll('.card, dialog')].filter((each) => each.scrollWidth > each.clientWidth).map((each) => each.outerHTML.slice(0, 200))`;
    expect(await page.evaluate(cutOff)).toEqual([]);
  }
}
