import { Metadata } from '@grpc/grpc-js';
import { OTLPLogExporter } from '@opentelemetry/exporter-logs-otlp-grpc';
import { OTLPMetricExporter } from '@opentelemetry/exporter-metrics-otlp-grpc';
import { OTLPTraceExporter } from '@opentelemetry/exporter-trace-otlp-grpc';

export function exportersFor(url: string, headers: Readonly<Record<string, string>>) {
  const to = () => ({ url, metadata: Metadata.fromHttp2Headers(headers) });
  return {
    traces: () => new OTLPTraceExporter(to()),
    metrics: () => new OTLPMetricExporter(to()),
    logs: () => new OTLPLogExporter(to()),
  };
}
