import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { settingsFromEnvironment } from '../../src/telemetry/environment.ts';
import { openTelemetry } from '../../src/telemetry/telemetry.ts';
import { BY_THE_GUARD, DESTRUCTIVE, Hook } from '../support/hooks.ts';
import { Workspace } from '../support/workspace.ts';
import { startCollector } from './collector.ts';

function spaceWith(variables: Record<string, string>): Workspace {
  const space = new Workspace({}, { projectName: 'PRIVATE-PROJECT' });
  Object.assign(space.env, variables);
  return space;
}

test.each([
  ['http', 'http/protobuf'],
  ['grpc', 'grpc'],
])(
  'the daemon exports its decisions over %s, without content, and keeps the headers off the disk',
  async (kind, name) => {
    const { got, endpoint } = await startCollector(kind);
    const space = spaceWith({
      OTEL_EXPORTER_OTLP_ENDPOINT: `http://${endpoint}`,
      OTEL_EXPORTER_OTLP_PROTOCOL: name,
      OTEL_EXPORTER_OTLP_HEADERS: 'authorization=HEADER-CANARY',
      OTEL_BSP_SCHEDULE_DELAY: '10',
    });
    const hook = await Hook.print(space);
    expect(await hook.before(`${DESTRUCTIVE} PRIVATE-COMMAND`, { session_id: 'session-7' })).toMatch(BY_THE_GUARD);
    await expect.poll(() => got.traces).toMatch(/step guard.*tool\.before Bash.*blocked.*git\.reset-hard.*session-7/s);

    const files = readdirSync(space.home, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
    for (const { parentPath, name } of files)
      expect(readFileSync(join(parentPath, name), 'latin1')).not.toContain('CANARY');

    // What is left goes out at the stop.
    await hook.before('ls', { tool_use_id: 'the-last-call' });
    await space.reins(['daemon', 'stop']);
    await expect.poll(() => got.metrics).toMatch(/reins\.decisions.*git\.reset-hard.*reins\.decision\.duration/s);
    await expect.poll(() => got.traces).toContain('the-last-call');
    expect(JSON.stringify(got)).not.toContain('PRIVATE');
    if (kind === 'http') expect(got.traces).toContain('HEADER-CANARY');
  },
);

test("a signal's own endpoint is used as it stands, and sends only that signal", async () => {
  const { got, endpoint } = await startCollector('http');
  const telemetry = await openTelemetry(
    settingsFromEnvironment({ OTEL_EXPORTER_OTLP_METRICS_ENDPOINT: `http://${endpoint}/own` }),
  );
  telemetry.span('a-span').end();
  telemetry.count('a.counter', 1);
  await telemetry.close();
  expect(Object.keys(got)).toEqual(['/own']);
});

test('a variable that cannot be honoured stops the export and not the enforcement', async () => {
  const { got, endpoint } = await startCollector('http');
  const space = spaceWith({ OTEL_EXPORTER_OTLP_ENDPOINT: `http://${endpoint}`, OTEL_METRICS_EXPORTER: 'PRIVATE' });
  expect(await (await Hook.print(space)).before(DESTRUCTIVE)).toMatch(BY_THE_GUARD);
  const log = readFileSync(join(space.stateDir, 'daemon.log'), 'utf8');
  expect(log).toContain('Telemetry is off: OTEL_METRICS_EXPORTER must be one of otlp, none.');
  expect(log).not.toContain('PRIVATE');
  expect(got).toEqual({});
});

test('the SDK is loaded only if a variable asks for it', async () => {
  const { endpoint } = await startCollector('http');
  const loadsSdk = async (variables: Record<string, string>) => {
    const space = new Workspace();
    const coverage = join(space.root, 'loaded');
    const { child, done } = space.startReins(['daemon', 'start', '--foreground'], {
      NODE_V8_COVERAGE: coverage,
      ...variables,
    });
    await once(child.stdout ?? child, 'data');
    child.kill();
    await done;
    return readdirSync(coverage).some((name) => /otlp[-\w]*\.js/.test(readFileSync(join(coverage, name), 'utf8')));
  };
  expect([await loadsSdk({}), await loadsSdk({ OTEL_EXPORTER_OTLP_ENDPOINT: endpoint })]).toEqual([false, true]);
});
