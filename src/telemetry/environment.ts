import { unescape as percentDecoded } from 'node:querystring';
import { error, Refusal } from '../diagnostics/diagnostic.ts';
import type { ExportSettings } from './telemetry.ts';

type Variables = Readonly<Record<string, string | undefined>>;

const refusal = (name: string, accepted: string) =>
  new Refusal(error('invalid_telemetry_variable', `${name} must be ${accepted}.`));

/**
 * Traces and metrics as OpenTelemetry's standard variables ask for them. Export is on only if
 * OTEL_EXPORTER_OTLP_ENDPOINT, or a signal's own, is set. Throws a Refusal for a value that cannot be honoured.
 */
export function settingsFromEnvironment(env: Variables): ExportSettings | undefined {
  const shared = env.OTEL_EXPORTER_OTLP_ENDPOINT;
  const endpoint = shared || env.OTEL_EXPORTER_OTLP_TRACES_ENDPOINT || env.OTEL_EXPORTER_OTLP_METRICS_ENDPOINT;
  if (!endpoint || env.OTEL_SDK_DISABLED?.toLowerCase() === 'true') return undefined;

  const choice = (name: string, ...accepted: [usual: string, ...string[]]) => {
    const value = env[name]?.toLowerCase() || accepted[0];
    if (accepted.includes(value)) return value;
    throw refusal(name, `one of ${accepted.join(', ')}`);
  };
  const number = (name: string, usual: number, least: number, most: number) => {
    const value = Number(env[name] || usual);
    if (value >= least && value <= most) return value;
    throw refusal(name, `a number from ${least} to ${most}`);
  };
  const url = (name: string) => {
    const value = env[name] || undefined;
    if (value === undefined || (/^https?:\/\//.test(value) && URL.canParse(value))) return value;
    throw refusal(name, 'an http or https URL');
  };
  const urls = {
    traces: url('OTEL_EXPORTER_OTLP_TRACES_ENDPOINT'),
    metrics: url('OTEL_EXPORTER_OTLP_METRICS_ENDPOINT'),
  };
  const samplers = ['always_on', 'always_off', 'traceidratio'] as const;
  const sampler = choice('OTEL_TRACES_SAMPLER', ...samplers, ...samplers.map((name) => `parentbased_${name}`));
  const resourceAttrs = pairs(env.OTEL_RESOURCE_ATTRIBUTES);
  return {
    endpoint,
    urls,
    protocol: choice('OTEL_EXPORTER_OTLP_PROTOCOL', 'http/protobuf', 'grpc') === 'grpc' ? 'grpc' : 'http',
    headers: pairs(env.OTEL_EXPORTER_OTLP_HEADERS),
    samplingRatio: sampler.endsWith('ratio')
      ? number('OTEL_TRACES_SAMPLER_ARG', 1, 0, 1)
      : Number(sampler.endsWith('on')),
    tracesEnabled: choice('OTEL_TRACES_EXPORTER', 'otlp', 'none') === 'otlp' && Boolean(shared || urls.traces),
    metricsEnabled: choice('OTEL_METRICS_EXPORTER', 'otlp', 'none') === 'otlp' && Boolean(shared || urls.metrics),
    logsEnabled: false,
    exportIntervalMs: number('OTEL_METRIC_EXPORT_INTERVAL', 60_000, 1, 2 ** 31 - 1),
    spanIntervalMs: number('OTEL_BSP_SCHEDULE_DELAY', 5000, 0, 2 ** 31 - 1),
    serviceName: env.OTEL_SERVICE_NAME || resourceAttrs['service.name'] || 'reins',
    resourceAttrs,
  };
}

/** What a process must be given in order to export as this one would. */
export function telemetryVariables(env: Variables): Variables {
  return Object.fromEntries(Object.entries(env).filter(([name]) => name.startsWith('OTEL_')));
}

/** `key=value,key=value`, percent-encoded. */
function pairs(text = ''): Record<string, string> {
  const entries = text.split(',').filter((entry) => entry.includes('='));
  return Object.fromEntries(
    entries.map((entry) => {
      const at = entry.indexOf('=');
      return [entry.slice(0, at), entry.slice(at + 1)].map((part) => percentDecoded(part.trim()));
    }),
  );
}
