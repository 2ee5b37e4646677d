// The console over a small audit and a large one, and the hook beside a page that is open.
import assert from 'node:assert';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Browser, Page } from 'playwright-core';
import type { Replies } from '../src/console/app.ts';
import { RANGES } from '../src/console/vocabulary.ts';
import { DAY_MS } from '../src/engine/time.ts';
import { writeSample } from '../test/console/sample.ts';
import { launchBrowser } from '../test/real/support/chromium.ts';
import { REINS, start } from '../test/support/command.ts';
import { isBlocked, preToolUse } from './commands.ts';
import { type Contender, execute, type Figure, median, race } from './measure.ts';
import { atSite, type Site } from './site.ts';

const [SMALL, LARGE] = [10_000, 1_000_000];
const SPAN_MS = 30 * DAY_MS;
const PHASE_MS = 3000;

async function serve(site: Site) {
  const { child, done } = start([...REINS, 'console', '--json'], site);
  const { url, token } = JSON.parse((await once(child.stdout ?? child, 'data'))[0]);
  async function activity(search: string): Promise<Replies['activity']> {
    const response = await fetch(new URL(`console/api/activity?${search}`, url), { headers: { 'x-api-key': token } });
    assert.equal(response.status, 200);
    return ((await response.json()) as { data: Replies['activity'] }).data;
  }
  return {
    url: url as string,
    activity,
    async counted() {
      while ((await activity('range=1h')).progress !== undefined) await sleep(20);
    },
    megabytes: () =>
      Math.round(Number(/VmRSS:\s+(\d+)/.exec(readFileSync(`/proc/${child.pid}/status`, 'utf8'))?.[1]) / 1024),
    stop: () => child.kill() && done,
  };
}
type Served = Awaited<ReturnType<typeof serve>>;

/** Milliseconds on the page's own clock, from `action` or else its navigation, to the frame that has the chart and the calls. */
function untilShown(page: Page, action = ''): Promise<number> {
  return page.evaluate(`(async () => {
    const startedAt = ${action ? 'performance.now()' : 0};
    ${action};
    do await new Promise(requestAnimationFrame); while (!document.querySelector('[aria-busy=false] .bars'));
    return performance.now() - startedAt;
  })()`);
}

async function firstView(page: Page, url: string): Promise<number> {
  await page.goto('about:blank');
  await page.goto(url, { waitUntil: 'commit' });
  const time = await untilShown(page);
  assert.equal(await page.locator('.calls tbody tr').count(), 50);
  await page.goto('about:blank');
  return time;
}

/** The large store's time, and its ratio to the small one's. */
async function compare<Subject>(
  name: string,
  [small, large]: readonly [Subject, Subject],
  rounds: number,
  of: (subject: Subject) => Contender,
) {
  const times = await race({ small: of(small), large: of(large) }, { rounds, warmUp: Math.ceil(rounds / 4) });
  return { name, ms: times.large, ratio: { of: 'times 10,000 rows', value: times.large / times.small, atMost: 3 } };
}

const worst = (figures: Awaited<ReturnType<typeof compare>>[]) =>
  figures.sort((one, other) => other.ratio.value - one.ratio.value).slice(0, 1);

async function filters(browser: Browser, both: readonly [Served, Served]): Promise<Figure[]> {
  // Both stores begin with the same rows.
  const [first] = (await both[0].activity('range=all&before=2')).rows;
  const searches = {
    'no filter': '',
    agent: 'agent=codex',
    project: 'project=/srv/infra',
    tool: 'tool=Bash',
    rule: 'rule=git.force-push',
    verdict: 'verdict=blocked',
    'a rare verdict': 'verdict=failed',
    'the oldest session': `session=${first?.session}`,
    'three filters': 'agent=claude&tool=Bash&verdict=redacted',
    'known names that no row has together': 'tool=Read&rule=database.drop',
    'an unknown name': 'tool=unheard-of',
  };
  async function open({ url }: Served): Promise<Page> {
    const page = await browser.newPage();
    await page.goto(url);
    await page.getByLabel('Live').uncheck();
    return page;
  }
  const pages = [await open(both[0]), await open(both[1])] as const;
  const figures: Figure[] = [];
  for (const [name, search] of Object.entries(searches)) {
    const byRange = [];
    for (const range of Object.keys(RANGES)) {
      const ask =
        ({ activity }: Served) =>
        () =>
          activity(`${search}&range=${range}`);
      byRange.push({ ...(await compare(`the server alone, worst range: ${name}, ${range}`, both, 40, ask)), range });
    }
    const [{ range } = { range: '' }] = byRange.toSorted((one, other) => other.ratio.value - one.ratio.value);
    const choose = (page: Page, filter: string) =>
      untilShown(
        page,
        `location.hash = '/activity?${filter}'; await new Promise((go) => addEventListener('hashchange', go))`,
      );
    const filterIn = (page: Page) => () =>
      choose(page, 'tool=none').then(() => choose(page, `${search}&range=${range}`));
    figures.push(...worst(byRange), await compare('  the same in the page', pages, 7, filterIn));
  }
  await Promise.all(pages.map((page) => page.close()));
  return figures;
}

/** The page asks once a second, so each phase lasts for several. */
async function hookBeside(page: Page, site: Site, { url }: Served): Promise<Figure[]> {
  const relay = site.reins(['hook', 'claude', '--print']).trim();
  const times = { warming: [] as number[], closed: [] as number[], open: [] as number[] };
  let n = 0;
  for (const phase of ['warming', 'closed', 'open', 'open', 'closed', 'closed', 'open', 'open', 'closed'] as const) {
    await page.goto('about:blank');
    if (phase === 'open') await page.goto(url).then(() => untilShown(page));
    await sleep(500);
    for (const endAt = performance.now() + PHASE_MS; performance.now() < endAt; n++) {
      const startedAt = performance.now();
      const answer = execute(['/bin/sh', '-c', relay], site, preToolUse(site.cwd, n));
      times[phase].push(performance.now() - startedAt);
      assert.equal(answer.includes('"deny"'), isBlocked(n));
    }
    if (phase === 'open') assert.match(await page.locator('.calls tbody tr').first().innerText(), /\tproject\t/);
  }
  const [closed, open] = [median(times.closed), median(times.open)];
  return [
    { name: 'the hook with its sh -c, no page open', ms: closed },
    {
      name: 'the hook with its sh -c, a live page open',
      ms: open,
      ratio: { of: 'times', value: open / closed, atMost: 1.1 },
    },
  ];
}

async function measure(browser: Browser, sites: readonly [Site, Site]): Promise<Figure[]> {
  const page = await browser.newPage();
  const afterStart = (site: Site) => async () => {
    const served = await serve(site);
    return firstView(page, served.url).finally(served.stop);
  };
  const atOnce = await compare('first view, the console just started', sites, 5, afterStart);

  const small = await serve(sites[0]);
  await small.counted();
  const large = await serve(sites[1]);
  const startedAt = performance.now();
  try {
    await large.counted();
    const counting = {
      name: `from the start until all rows are counted (then ${large.megabytes()} MB)`,
      ms: performance.now() - startedAt,
    };
    const both = [small, large] as const;
    const later = await compare(
      'first view, after that',
      both,
      9,
      ({ url }) =>
        () =>
          firstView(page, url),
    );
    return [atOnce, counting, later, ...(await filters(browser, both)), ...(await hookBeside(page, sites[1], large))];
  } finally {
    await Promise.all([small.stop(), large.stop()]);
  }
}

export function consolePage(): Promise<Figure[]> {
  return atSite((small) =>
    atSite(async (large) => {
      const now = Date.now();
      for (const [{ stateDir }, rows] of [
        [small, SMALL],
        [large, LARGE],
      ] as const)
        writeSample(stateDir, rows, (row) => Math.round(now - SPAN_MS * (1 - row / rows)));
      const browser = await launchBrowser();
      return measure(browser, [small, large]).finally(() => browser.close());
    }),
  );
}
