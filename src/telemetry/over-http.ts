import { OTLPLogExporter } from '@opentelemetry/exporter-logs-otlp-proto';
import { OTLPMetricExporter } from '@opentelemetry/exporter-metrics-otlp-proto';
import { OTLPTraceExporter } from '@opentelemetry/exporter-trace-otlp-proto';

export function exportersFor(url: string, headers: Readonly<Record<string, string>>) {
  const to = (signal: string) => ({ url: `${url}/v1/${signal}`, headers });
  return {
    traces: () => new OTLPTraceExporter(to('traces')),
    metrics: () => new OTLPMetricExporter(to('metrics')),
    logs: () => new OTLPLogExporter(to('logs')),
  };
}
