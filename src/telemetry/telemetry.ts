// What the rest of Reins sees of OpenTelemetry. None of its code is loaded unless export is on.

/** Names, counts and codes only: never a prompt, a command, a path or a result. */
export type Attributes = Readonly<Record<string, string | number | boolean | undefined>>;

export type Severity = 'trace' | 'debug' | 'info' | 'warn' | 'error' | 'fatal';

export type Signal = 'traces' | 'metrics' | 'logs';

/** Each `at` is in milliseconds since 1970, and by default now. */
export interface Span {
  child(name: string, attributes?: Attributes, at?: number): Span;
  /** With a `failure`, which is a code, the span's status is error. */
  end(attributes?: Attributes, failure?: string, at?: number): void;
}

export interface Telemetry {
  /** Starts a trace. */
  span(name: string, attributes?: Attributes, at?: number): Span;
  count(name: string, amount: number, attributes?: Attributes): void;
  /** Adds to a histogram. Its first use fixes its buckets' `bounds`. */
  measure(name: string, value: number, unit: string, attributes?: Attributes, bounds?: number[]): void;
  log(severity: Severity, message: string, attributes?: Attributes): void;
  /** Sends what is left, and says whether the collector took it in time. It never throws. */
  close(): Promise<boolean>;
}

export interface ExportSettings {
  /** A URL, or `host:port`, which means TLS unless the host is this machine. */
  readonly endpoint: string;
  /** Whole URLs, each in the place of `endpoint` for its signal. */
  readonly urls?: Readonly<Partial<Record<Signal, string>>>;
  readonly protocol: 'grpc' | 'http';
  readonly headers?: Readonly<Record<string, string>>;
  readonly samplingRatio: number;
  readonly tracesEnabled: boolean;
  readonly metricsEnabled: boolean;
  readonly logsEnabled: boolean;
  readonly exportIntervalMs: number;
  /** For spans, in the place of `exportIntervalMs`. */
  readonly spanIntervalMs?: number;
  readonly serviceName: string;
  readonly resourceAttrs: Readonly<Record<string, string>>;
}

const nothing = () => {};
const NO_SPAN: Span = { child: () => NO_SPAN, end: nothing };

export const NO_TELEMETRY: Telemetry = {
  span: () => NO_SPAN,
  count: nothing,
  measure: nothing,
  log: nothing,
  close: async () => true,
};

/** Without settings it discards everything. Throws a Refusal if the endpoint is not an address. */
export async function openTelemetry(settings: ExportSettings | undefined): Promise<Telemetry> {
  return settings ? (await import('./otlp.ts')).exportTo(settings) : NO_TELEMETRY;
}
