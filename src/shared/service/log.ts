import type { Job } from '../contracts/job.ts';
import { hasResult, type Outcome } from '../contracts/result.ts';
import { withoutCredentials } from './credentials.ts';
import { counted, printable } from './words.ts';

type LogMethod = (fields: object, message: string) => void;

/** The part of pino that segline uses, so that a command with a progress bar can stand in for it. */
export interface Log {
  debug: LogMethod;
  info: LogMethod;
  warn: LogMethod;
  error: LogMethod;
}

/** Turns a JSON line into one that a person reads, in which no file's name can move the cursor. */
export async function lineFormatter(colorize: boolean): Promise<(json: string) => string> {
  const { prettyFactory } = await import('pino-pretty');
  const pretty = prettyFactory({
    colorize,
    singleLine: true,
    ignore: 'pid,hostname,input,place,url',
    translateTime: 'SYS:HH:MM:ss',
  });
  return (json) =>
    pretty(JSON.parse(json, (_name, value: unknown) => (typeof value === 'string' ? printable(value) : value)));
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
  const format = stderr.isTTY ? await lineFormatter(stderr.hasColors()) : String;
  return pino<never>(options, { write: (line) => stderr.write(format(withoutCredentials(line))) });
}

/** The one line that each frame gets. */
export function logOutcome(log: Log, { run, frame }: Pick<Job, 'run' | 'frame'>, outcome: Outcome): void {
  const fields = { frame: frame.id, run, input: frame.input, status: outcome.status };
  if (!hasResult(outcome)) return log.warn({ ...fields, code: outcome.error.code }, outcome.error.message);
  const measures = { regions: outcome.regionCount, salient: outcome.salientCount, S: Number(outcome.S.toFixed(4)) };
  const { verdict, score } = outcome;
  log.info(
    { ...fields, ...measures, verdict, score },
    `Segmented ${frame.input} into ${counted(outcome.regionCount, 'region')}`,
  );
}
