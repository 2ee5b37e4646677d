import { Metadata } from '@grpc/grpc-js';
import { OTLPLogExporter } from '@opentelemetry/exporter-logs-otlp-grpc';
import { OTLPMetricExporter } from '@opentelemetry/exporter-metrics-otlp-grpc';
import { OTLPTraceExporter } from '@opentelemetry/exporter-trace-otlp-grpc';
import type { Signal } from './telemetry.ts';

export function exportersFor(urlOf: (signal: Signal) => string, headers: Readonly<Record<string, string>>) {
  const to = (signal: Signal) => ({ url: urlOf(signal), metadata: Metadata.fromHttp2Headers(headers) });
  return {
    traces: () => new OTLPTraceExporter(to('traces')),
    metrics: () => new OTLPMetricExporter(to('metrics')),
    logs: () => new OTLPLogExporter(to('logs')),
  };
}
