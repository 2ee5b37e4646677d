import { LOG_LEVELS, type LogLevel } from '../config/agent/model.ts';
import { visible } from '../diagnostics/render.ts';
import type { Telemetry } from '../telemetry/telemetry.ts';
import type { Secrets } from './secrets.ts';

export type Log = (level: LogLevel, message: string) => void;

/** Writes a line to stderr, and to telemetry, for each message at `least` or above. */
export function createLog(least: LogLevel, secrets: Secrets, telemetry: Telemetry): Log {
  return (level, message) => {
    if (LOG_LEVELS.indexOf(level) < LOG_LEVELS.indexOf(least)) return;
    const text = secrets.hideAll(message);
    process.stderr.write(`reins: ${level}: ${visible(text.replace(/\s*\n\s*/g, ' '))}\n`);
    telemetry.log(level, text);
  };
}
