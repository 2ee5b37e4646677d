import { setTimeout as sleep } from 'node:timers/promises';
import { type Context, type Counter, type Histogram, ROOT_CONTEXT, SpanStatusCode, trace } from '@opentelemetry/api';
import { SeverityNumber } from '@opentelemetry/api-logs';
import { resourceFromAttributes } from '@opentelemetry/resources';
import { BatchLogRecordProcessor, LoggerProvider } from '@opentelemetry/sdk-logs';
import { MeterProvider, PeriodicExportingMetricReader } from '@opentelemetry/sdk-metrics';
import {
  BasicTracerProvider,
  BatchSpanProcessor,
  ParentBasedSampler,
  TraceIdRatioBasedSampler,
} from '@opentelemetry/sdk-trace-base';
import { collectorUrl } from './endpoint.ts';
import type { Attributes, ExportSettings, Severity, Signal, Span, Telemetry } from './telemetry.ts';

const SCOPE = 'reins';
/** A collector that is down must not hold up an exit. */
const CLOSE_MS = 3000;

export async function exportTo(settings: ExportSettings): Promise<Telemetry> {
  const { protocol, headers, exportIntervalMs: interval } = settings;
  const base = collectorUrl(settings.endpoint);
  const urlOf = (signal: Signal) => settings.urls?.[signal] ?? (protocol === 'grpc' ? base : `${base}/v1/${signal}`);
  const { exportersFor } = await (protocol === 'grpc' ? import('./over-grpc.ts') : import('./over-http.ts'));
  const exporters = exportersFor(urlOf, headers ?? {});
  const resource = resourceFromAttributes({ ...settings.resourceAttrs, 'service.name': settings.serviceName });

  const traces = new BasicTracerProvider({
    resource,
    sampler: new ParentBasedSampler({ root: new TraceIdRatioBasedSampler(settings.samplingRatio) }),
    spanProcessors: settings.tracesEnabled
      ? [new BatchSpanProcessor(exporters.traces(), { scheduledDelayMillis: settings.spanIntervalMs ?? interval })]
      : [],
  });
  const metrics = new MeterProvider({
    resource,
    readers: settings.metricsEnabled
      ? [new PeriodicExportingMetricReader({ exporter: exporters.metrics(), exportIntervalMillis: interval })]
      : [],
  });
  const logs = new LoggerProvider({
    resource,
    processors: settings.logsEnabled
      ? [new BatchLogRecordProcessor({ exporter: exporters.logs(), scheduledDelayMillis: interval })]
      : [],
  });

  const [tracer, meter, logger] = [traces.getTracer(SCOPE), metrics.getMeter(SCOPE), logs.getLogger(SCOPE)];
  const counters = new Map<string, Counter>();
  const histograms = new Map<string, Histogram>();

  function start(within: Context, name: string, attributes?: Attributes, startTime?: number): Span {
    const span = tracer.startSpan(name, { attributes: given(attributes), startTime }, within);
    return {
      child: (...child) => start(trace.setSpan(within, span), ...child),
      end(more, failure, at) {
        span.setAttributes(given({ ...more, 'error.type': failure }));
        if (failure) span.setStatus({ code: SpanStatusCode.ERROR });
        span.end(at);
      },
    };
  }

  return {
    span: (...span) => start(ROOT_CONTEXT, ...span),
    count: (name, amount, attributes) =>
      kept(counters, name, () => meter.createCounter(name)).add(amount, given(attributes)),
    measure(name, value, unit, attributes, explicitBucketBoundaries) {
      const create = () => meter.createHistogram(name, { unit, advice: { explicitBucketBoundaries } });
      kept(histograms, name, create).record(value, given(attributes));
    },
    log(severity, body, attributes) {
      const severityText = severity.toUpperCase() as Uppercase<Severity>;
      logger.emit({ severityText, severityNumber: SeverityNumber[severityText], body, attributes: given(attributes) });
    },
    close() {
      const flushed = Promise.allSettled([traces, metrics, logs].map((provider) => provider.shutdown()));
      const taken = flushed.then((results) => results.every(({ status }) => status === 'fulfilled'));
      return Promise.race([taken, sleep(CLOSE_MS, false, { ref: false })]);
    },
  };
}

const given = (attributes: Attributes = {}) =>
  Object.fromEntries(Object.entries(attributes).filter(([, value]) => value !== undefined));

function kept<Instrument>(known: Map<string, Instrument>, name: string, create: () => Instrument): Instrument {
  const instrument = known.get(name) ?? create();
  known.set(name, instrument);
  return instrument;
}
