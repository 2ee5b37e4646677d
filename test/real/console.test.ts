// Each page in Chromium, against a real daemon and a real control plane. Dangerous commands are only ever data.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Browser, Page } from 'playwright-core';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { startConsole } from '../console/support.ts';
import { Api, fleetPolicy, valuesOf } from '../fleet/support/api.ts';
import { askGateway, Machine } from '../fleet/support/machine.ts';
import { takeTurn } from '../support/agent.ts';
import { tokenNamed } from '../support/contract.ts';
import { DESTRUCTIVE, Hook } from '../support/hooks.ts';
import { jsonLines, Workspace } from '../support/workspace.ts';
import { expectAccessible, openPage, textOf } from './support/browser.ts';
import { launchBrowser } from './support/chromium.ts';
import { claudeAgent } from './support/claude.ts';

let browser: Browser;
beforeAll(async () => {
  browser = await launchBrowser();
});
afterAll(() => browser.close());

const MARKUP = '<img src=x onerror=alert(1)>';

const card = (page: Page, name: string) => page.getByRole('region', { name, exact: true });
const rowsOf = (page: Page, name: string) => card(page, name).locator('tbody tr');
const button = (page: Page, name: string) => page.getByRole('button', { name, exact: true });
const visit = (page: Page, name: string) =>
  page.getByRole('navigation', { name: 'Pages' }).getByRole('link', { name }).click();

async function download(page: Page, name: string): Promise<string> {
  const [file] = await Promise.all([page.waitForEvent('download'), button(page, `Export ${name}`).click()]);
  return readFileSync(await file.path(), 'utf8');
}

test('Activity shows calls as they happen, filters them, opens one by keyboard and exports', async () => {
  const space = new Workspace({}, { projectName: `=shop ${MARKUP}` });
  const { url, origin, token, child } = await startConsole(space);
  const page = await openPage(browser, url);
  await textOf(page.getByRole('main')).toMatch(/No calls yet.*reins run claude/s);
  expect(page.url()).not.toContain(token);

  const hook = await Hook.print(space);
  await hook.before('ls PRIVATE-COMMAND');
  await hook.after('PRIVATE-RESULT');
  await hook.after(`PRIVATE-RESULT ${tokenNamed('console')}`);
  await hook.before('', { tool_input: { command: 7 } });
  await hook.before('', { tool_name: `${MARKUP}\u202e`, session_id: 'two' });
  await hook.before(`${DESTRUCTIVE} PRIVATE-COMMAND`);
  const calls = rowsOf(page, 'Calls');
  await textOf(calls).toMatch(
    /Blocked.*git\.reset-hard.*Allowed.*Failed.*input_malformed.*Redacted.*Bash result.*Allowed/s,
  );
  await textOf(calls.nth(1)).toContain(`${MARKUP}\\u{202e}`);
  await textOf(card(page, 'Verdicts')).toMatch(/Allowed\s+2\s+Blocked\s+1\s+Redacted\s+1\s+Failed\s+1/);
  await textOf(card(page, 'Rules that fire most')).toMatch(/git\.reset-hard\s+1/);
  await textOf(card(page, 'Time added per call')).toMatch(/The call\s+[\d.]+ m?s/);
  expect(await page.locator('main img').count()).toBe(0);
  await expectAccessible(page);

  await calls.nth(1).getByRole('button').focus();
  await page.keyboard.press('ArrowUp');
  await page.keyboard.press('Enter');
  await textOf(page.getByRole('dialog')).toMatch(
    /git\.reset-hard.*Instead.*git stash.*guard.*\d m?s.*block git\.reset-hard.*skipped/s,
  );
  expect(await page.content()).not.toContain('PRIVATE');
  await expectAccessible(page);
  await page.keyboard.press('Escape');
  await expect.poll(() => calls.first().locator(':focus').count()).toBe(1);

  for (const [label, value, count] of [
    ['Agent', 'claude', 5],
    ['Project', space.project, 5],
    ['Session', 'one', 4],
    ['Tool', 'Bash', 4],
    ['Verdict', 'blocked', 1],
  ] as const) {
    await page.getByRole('combobox', { name: label }).selectOption(value);
    await expect.poll(() => new URLSearchParams(page.url().split('?')[1]).get(label.toLowerCase())).toBe(value);
    await expect.poll(() => calls.count()).toBe(count);
  }
  await page.reload();
  await expect.poll(() => calls.count()).toBe(1);
  expect(jsonLines(await download(page, 'JSON Lines'))).toEqual(await space.audit('--rule', 'git.reset-hard'));
  expect(await download(page, 'CSV')).toMatch(/^\uFEFFid,time,.*\r\n\d+,.*"blocked".*\r\n$/);
  await page.goBack();
  await expect.poll(() => calls.count()).toBe(4);
  await page.goto(`${origin}/#/activity?tool=unheard-of`);
  await textOf(card(page, 'Calls')).toContain('No calls match');

  await page.getByRole('combobox', { name: 'Theme' }).selectOption('dark');
  await page.reload();
  expect(await page.evaluate('getComputedStyle(document.documentElement).colorScheme')).toBe('dark');
  await textOf(card(page, 'Calls')).toContain('No calls match');
  await page.goto(`${origin}/#token=wrong`);
  await textOf(page.getByRole('alert')).toContain('not valid');
  await page.goto(url);
  await expect.poll(() => calls.count()).toBe(5);
  child.kill();
  await textOf(page.getByRole('alert')).toContain('Run reins console again');
});

test('Coverage names the holes and the running agents, and the playground judges without running', async () => {
  const space = new Workspace();
  const page = await openPage(browser, (await startConsole(space)).url);
  await visit(page, 'Coverage');
  await textOf(card(page, 'Running agents')).toContain('No agent is running');
  await (await Hook.print(space)).before('ls');
  await textOf(rowsOf(page, 'Running agents')).toMatch(/claude\s+Has called\s+reins hook/);
  const whileItRuns = async () => {
    await textOf(rowsOf(page, 'Running agents')).toMatch(/claude\s+Live\s+reins run/);
    return (await claudeAgent.host.rehearsal()).shell('true');
  };
  expect((await takeTurn(claudeAgent, space, [whileItRuns])).results).toHaveLength(1);
  const codex = rowsOf(page, 'Hosts').filter({ hasText: 'Codex' });
  await textOf(codex).toMatch(/Has holes\s+Yes\s+Partly/);
  await page.getByRole('combobox', { name: 'Route' }).selectOption('installed');
  await textOf(codex).toMatch(/Has holes\s+Partly\s+Partly/);
  await textOf(card(page, 'Holes and refusals')).toContain('types into a running command is not checked');
  await expectAccessible(page);

  await visit(page, 'Playground');
  await page.getByRole('textbox', { name: 'Command' }).fill(`touch ran '${MARKUP}'`);
  await textOf(card(page, 'Verdict')).toContain('Allowed');
  await textOf(card(page, 'What the analysis understood')).toContain(MARKUP);
  await page.getByRole('textbox', { name: 'Command' }).fill(`d=ran; touch $d; env bash -c '${DESTRUCTIVE}'`);
  await textOf(card(page, 'Verdict')).toMatch(/Blocked\s+git\.reset-hard.*git stash/s);
  await textOf(card(page, 'What the analysis understood')).toMatch(/touch ran.*git reset --hard.*project\/ran/s);
  await expectAccessible(page);
  expect([space.has('ran'), page.url().includes('touch')]).toEqual([false, false]);
});

test('Fleet holds a deploy that would be refused, deploys, shows differences, logs and calls, rolls back and stops', async () => {
  const machine = new Machine();
  const { url } = await machine.serve();
  const key = readFileSync(join(machine.data, 'api.key'), 'utf8').trim();
  const page = await openPage(browser, url);
  async function signIn(typed: string) {
    await page.getByLabel('API key').fill(typed);
    await page.keyboard.press('Enter');
  }
  await signIn('wrong');
  await textOf(page.getByRole('alert')).toContain('not known');
  await expectAccessible(page);
  await signIn(key);
  await textOf(card(page, 'Agents')).toMatch(/No Agents yet.*reins fleet apply/s);
  expect(await page.evaluate('JSON.stringify(localStorage) + location.href')).not.toContain(key);

  const api = await new Api(url, key).inNewNamespace();
  const policy = await api.ok('POST ~/policies', { name: 'strict', text: fleetPolicy() });
  const agent = await api.createAgent(MARKUP, { policyId: policy.id }, valuesOf('first'));
  await api.deploy(agent);
  await textOf(rowsOf(page, 'Agents')).toMatch(/<img .*>\s+team\s+Ready\s+strict v1\s+1/);
  await expectAccessible(page);
  await page.getByRole('link', { name: MARKUP }).click();
  await textOf(card(page, 'Logs')).toContain('gateway first');

  await api.setValues(agent, { ...valuesOf('second'), plugins: { enabled: false } });
  const { error } = await api.send(`POST ${agent}/deploy?dryRun=true`);
  await textOf(page.getByRole('status')).toContain(error.message.replaceAll('`', ''));
  expect(await button(page, 'Deploy').isDisabled()).toBe(true);
  await expectAccessible(page);

  async function confirm(opener: string, verb = opener) {
    await button(page, opener).click();
    await page.getByRole('dialog').getByRole('button', { name: verb }).click();
  }
  await api.setValues(agent, valuesOf('second'));
  await textOf(card(page, 'Not deployed yet')).toMatch(/-\s+"behaviour": "first"\n\+\s+"behaviour": "second"/);
  await confirm('Deploy');
  await textOf(card(page, 'Revisions')).toMatch(/Revision 2\s+Active.*Revision 1\s+Served/s);
  await button(page, 'Changes in revision 2').click();
  await textOf(card(page, 'Revision 2 against 1')).toMatch(/\+\s+"behaviour": "second"/);
  await confirm('Roll back to revision 1', 'Roll back');
  await textOf(card(page, 'Revisions')).toMatch(/Revision 3\s+Active.*a copy of 1/s);
  const { endpoint } = (await api.ok(`GET ${agent}`)).runtime;
  expect(await askGateway(endpoint, DESTRUCTIVE)).toMatchObject({ behaviour: 'first', blocked: true });

  const agentPage = page.url();
  await page.getByRole('link', { name: 'Its calls' }).click();
  await textOf(rowsOf(page, 'Calls')).toMatch(/Blocked\s+exec\s+git\.reset-hard\s+team\/<img/);
  await visit(page, 'Coverage');
  await textOf(rowsOf(page, 'Running agents')).toMatch(/Live\s+reins run\s+team\s+strict v1/);
  await page.getByRole('combobox', { name: 'Route' }).selectOption({ label: 'Dedicated Codex' });
  await textOf(card(page, 'Hosts')).toMatch(/OpenClaw.*Codex/s);
  await visit(page, 'Playground');
  await page.getByRole('combobox', { name: 'Policy' }).selectOption({ label: 'team/strict v1' });
  await button(page, DESTRUCTIVE).click();
  await textOf(card(page, 'Verdict')).toContain('Blocked');

  await page.goto(agentPage);
  await button(page, 'Stop').click();
  await expectAccessible(page);
  await button(page, 'Cancel').click();
  expect((await api.ok(`GET ${agent}`)).desiredRuntimeState).toBe('running');
  await confirm('Stop');
  await textOf(page.getByRole('heading', { level: 1 })).toContain('Stopped');
  expect(machine.liveGateways).toEqual([]);

  await button(page, 'Sign out').click();
  await signIn((await api.ok('POST /keys', { name: 'reader', access: 'read' })).key);
  await textOf(page.getByRole('main')).toMatch(/may only read.*Revision 1/s);
  expect([
    await button(page, 'Deploy').isDisabled(),
    await page.getByRole('button', { name: 'Roll back' }).count(),
  ]).toEqual([true, 0]);
});
