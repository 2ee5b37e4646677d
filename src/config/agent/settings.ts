import { bool, filled, integer, mapOf, number, oneOf, string } from '../hcl/readers.ts';
import type { Section } from '../hcl/section.ts';
import { LOG_LEVELS, type Observability, type Settings } from './model.ts';
import type { ProviderName } from './providers.ts';

/** A longer timer would fire at once. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

export const timeout = integer(1, LONGEST_TIMER_MS);

export function readSettings(root: Section, providerName: ProviderName): Settings {
  const section = root.single('settings');
  const written = section?.read(
    {
      default_frontend: providerName('it cannot be attached'),
      log_level: oneOf(LOG_LEVELS),
      telemetry: bool,
      default_hook_timeout_ms: timeout,
      default_tool_timeout_ms: timeout,
      max_depth: integer(0),
    },
    { blocks: ['retry', 'observability', 'event_bus', 'doom_loop'] },
  );
  const eventBus = section?.single('event_bus')?.read({ subscribe_queue_bound: integer(1) });
  return {
    defaultFrontend: written?.default_frontend,
    logLevel: written?.log_level ?? 'info',
    telemetry: written?.telemetry ?? section?.has('observability') ?? false,
    retry: readRetry(section?.single('retry')),
    observability: readObservability(section?.single('observability')),
    eventBus: { subscribeQueueBound: eventBus?.subscribe_queue_bound ?? 1024 },
    defaultHookTimeoutMs: written?.default_hook_timeout_ms ?? 5000,
    defaultToolTimeoutMs: written?.default_tool_timeout_ms ?? 30_000,
    maxDepth: written?.max_depth,
    doomLoop: readDoomLoop(section?.single('doom_loop')),
    range: section?.site.range,
  };
}

function readRetry(section: Section | undefined): Settings['retry'] {
  const written = section?.read(
    { base_delay_ms: number(0, LONGEST_TIMER_MS), backoff_factor: number(0), max_retries: integer(0) },
    { required: ['base_delay_ms', 'backoff_factor', 'max_retries'] },
  );
  return {
    baseDelayMs: written?.base_delay_ms ?? 500,
    backoffFactor: written?.backoff_factor ?? 2,
    maxRetries: written?.max_retries ?? 5,
  };
}

function readObservability(section: Section | undefined): Observability {
  const required = {
    endpoint: filled,
    protocol: oneOf(['grpc', 'http']),
    sampling_ratio: number(0, 1),
    traces_enabled: bool,
    metrics_enabled: bool,
    logs_enabled: bool,
    export_interval_ms: number(1, LONGEST_TIMER_MS),
    service_name: filled,
  };
  const written = section?.read(
    { ...required, resource_attrs: mapOf(string) },
    { required: Object.keys(required) as (keyof typeof required)[] },
  );
  return {
    endpoint: written?.endpoint ?? 'localhost:4317',
    protocol: written?.protocol ?? 'grpc',
    samplingRatio: written?.sampling_ratio ?? 1,
    tracesEnabled: written?.traces_enabled ?? true,
    metricsEnabled: written?.metrics_enabled ?? true,
    logsEnabled: written?.logs_enabled ?? true,
    exportIntervalMs: written?.export_interval_ms ?? 10_000,
    serviceName: written?.service_name ?? 'pluggableharness-agent',
    resourceAttrs: written?.resource_attrs ?? {},
  };
}

function readDoomLoop(section: Section | undefined): Settings['doomLoop'] {
  const { window_size = 8, threshold = 3 } = section?.read({ window_size: integer(1), threshold: integer(3, 5) }) ?? {};
  if (window_size < threshold) section?.site.child('window_size').refuse('too_small', 'It must be at least threshold.');
  return { windowSize: window_size, threshold };
}
