import { withoutCredentials } from './credentials.ts';
import type { Job } from './job.ts';
import { hasResult, type Outcome } from './result.ts';
import { counted, printable } from './words.ts';

type LogMethod = (fields: object, message: string) => void;

/** The part of pino that segline uses, so that a command with a progress bar can stand in for it. */
export interface Log {
  debug: LogMethod;
  info: LogMethod;
  warn: LogMethod;
  error: LogMethod;
}

const colours = { debug: 2, info: 32, warn: 33, error: 31 };

/** A JSON line as a person reads it: the local time, the level, the message, and the fields that it does not repeat. */
export function readableLine(json: string, inColour: boolean): string {
  const { time, level, msg, pid: _pid, hostname: _hostname, ...fields } = JSON.parse(json) as Record<string, string>;
  const paint = (colour: number, text: string) => (inColour && text ? `\x1b[${colour}m${text}\x1b[0m` : text);
  const details = Object.entries(fields)
    .filter(([, value]) => typeof value !== 'string' || !msg?.includes(value))
    .map(([name, value]) => ` ${name}=${typeof value === 'string' ? value : JSON.stringify(value)}`);
  const clock = new Date(time as string).toTimeString().slice(0, 8);
  const label = paint(colours[level as keyof Log], `${level}`.padEnd(5));
  return `${paint(2, clock)} ${label} ${printable(msg ?? '')}${paint(2, printable(details.join('')))}\n`;
}

/** On standard error: JSON lines, or plain ones where that is a terminal. */
export async function createLog(level: keyof Log): Promise<Log> {
  const { default: pino } = await import('pino');
  const { stderr } = process;
  // A log on a full disk, or one that nobody reads any more, must not stop the line.
  stderr.on('error', () => {});
  const options = {
    level,
    timestamp: pino.stdTimeFunctions.isoTime,
    formatters: { level: (label: string) => ({ level: label }) },
  };
  return pino<never>(options, {
    write(line) {
      const json = withoutCredentials(line);
      stderr.write(stderr.isTTY ? readableLine(json, stderr.hasColors()) : json);
    },
  });
}

/** The one line that each frame gets. */
export function logOutcome(log: Log, { run, frame }: Pick<Job, 'run' | 'frame'>, outcome: Outcome): void {
  const fields = { frame: frame.id, run, input: frame.input, status: outcome.status };
  if (!hasResult(outcome)) return log.warn({ ...fields, code: outcome.error.code }, outcome.error.message);
  const measures = { regions: outcome.regionCount, salient: outcome.salientCount, S: Number(outcome.S.toFixed(4)) };
  log.info({ ...fields, ...measures }, `Segmented ${frame.input} into ${counted(outcome.regionCount, 'region')}`);
}
