import { OTLPLogExporter } from '@opentelemetry/exporter-logs-otlp-proto';
import { OTLPMetricExporter } from '@opentelemetry/exporter-metrics-otlp-proto';
import { OTLPTraceExporter } from '@opentelemetry/exporter-trace-otlp-proto';
import type { Signal } from './telemetry.ts';

export function exportersFor(urlOf: (signal: Signal) => string, headers: Readonly<Record<string, string>>) {
  const to = (signal: Signal) => ({ url: urlOf(signal), headers });
  return {
    traces: () => new OTLPTraceExporter(to('traces')),
    metrics: () => new OTLPMetricExporter(to('metrics')),
    logs: () => new OTLPLogExporter(to('logs')),
  };
}
