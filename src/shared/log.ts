type LogMethod = (fields: object, message: string) => void;

/** The part of pino that segline uses, so that a command with a progress bar can stand in for it. */
export interface Log {
  debug: LogMethod;
  info: LogMethod;
  warn: LogMethod;
  error: LogMethod;
}

/** JSON lines on standard error. */
export async function createLog(level: keyof Log): Promise<Log> {
  const { default: pino } = await import('pino');
  const options = {
    level,
    timestamp: pino.stdTimeFunctions.isoTime,
    formatters: { level: (label: string) => ({ level: label }) },
  };
  return pino<never>(options, pino.destination({ fd: 2, sync: true }));
}
