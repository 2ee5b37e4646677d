import { expect, test } from 'vitest';
import { settingsFromEnvironment } from '../../src/telemetry/environment.ts';
import { openTelemetry } from '../../src/telemetry/telemetry.ts';
import { bash } from '../kernel/chat-model.ts';
import { ALLOW_ALL, agentWith, block, KEY } from '../kernel/support.ts';
import { startCollector } from './collector.ts';

async function runWith(protocol: string, telemetry: boolean | undefined, changes: object = {}) {
  const { got, endpoint } = await startCollector(protocol);
  const observability = block('observability', {
    endpoint,
    protocol,
    sampling_ratio: 1,
    traces_enabled: true,
    metrics_enabled: true,
    logs_enabled: true,
    export_interval_ms: 60_000,
    service_name: 'my-agent',
    resource_attrs: { team: 'blue-team' },
    ...changes,
  });
  const master = telemetry === undefined ? '' : `telemetry = ${telemetry}`;
  const rest = `${ALLOW_ALL}settings {\n ${master}\n log_level = "debug"\n${observability}}`;
  const { ask } = await agentWith([[bash('echo PRIVATE-COMMAND')]], { rest });
  return { got, ...(await ask('PRIVATE-PROMPT')) };
}

test.each(['http', 'grpc'])(
  'the kernel exports traces, metrics and logs over %s, without content',
  async (protocol) => {
    // The block alone switches it on.
    const { got, status } = await runWith(protocol, undefined);
    expect(status).toBe(0);
    expect(got.traces).toMatch(/chat first.*execute_tool bash.*invoke_agent default/s);
    expect(got.metrics).toContain('gen_ai.client.token.usage');
    expect(got.logs).toContain('shell.bash: allow');
    for (const text of Object.values(got)) {
      expect(text).toMatch(/blue-team.*my-agent/s);
      expect(text).not.toMatch(new RegExp(`PRIVATE|${KEY}`));
    }
  },
);

test('it sends nothing that is switched off or not sampled, and refuses an endpoint that is no address', async () => {
  expect((await runWith('http', false)).got).toEqual({});
  expect(Object.keys((await runWith('http', true, { sampling_ratio: 0, logs_enabled: false })).got)).toEqual([
    'metrics',
  ]);
  expect((await runWith('http', true, { endpoint: 'not an address' })).stderr).toMatch(/agent\.hcl:\d+.*host:port/);
});

test('the standard variables switch traces and metrics on', async () => {
  const { got, endpoint } = await startCollector('http');
  const env = {
    OTEL_EXPORTER_OTLP_ENDPOINT: `http://${endpoint}/`,
    OTEL_EXPORTER_OTLP_HEADERS: 'authorization=Basic%20YQ==',
    OTEL_SERVICE_NAME: 'from-variables',
  };
  expect([{}, { ...env, OTEL_SDK_DISABLED: 'true' }].map(settingsFromEnvironment)).toEqual([undefined, undefined]);
  expect(() => settingsFromEnvironment({ ...env, OTEL_TRACES_EXPORTER: 'zipkin' })).toThrow('otlp, none');

  const telemetry = await openTelemetry(settingsFromEnvironment(env));
  telemetry.span('a-span').end();
  telemetry.count('a.counter', 1);
  expect(await telemetry.close()).toBe(true);
  expect(got).toEqual({
    traces: expect.stringMatching(/from-variables.*a-span.*Basic YQ==/s),
    metrics: expect.stringContaining('a.counter'),
  });
});
