import type { Log } from '../../shared/service/log.ts';
import { grouped, printable, rate, timeSpan } from '../../shared/service/words.ts';
import type { Tally } from './tally.ts';

const barWidth = 24;
const eraseLine = '\r\x1b[K';
// The rate is taken over this many of the latest drawings.
const rateSamples = 150;

export function progressLine({ counts, isListed }: Pick<Tally, 'counts' | 'isListed'>, perSecond: number): string {
  const { listed, pending, failed } = counts;
  const filled = Math.floor((barWidth * (listed - pending)) / (listed || 1));
  return [
    '█'.repeat(filled) + '░'.repeat(barWidth - filled),
    `${grouped(listed - pending)}/${grouped(listed)}${isListed ? '' : '+'}`,
    perSecond > 0 && rate(perSecond),
    isListed ? perSecond > 0 && `${timeSpan(pending / perSecond)} left` : 'listing',
    failed > 0 && `${grouped(failed)} failed`,
  ]
    .filter(Boolean)
    .join('  ');
}

/** A bar on a terminal, and elsewhere a line every half minute. Its log prints above the bar. */
export function showProgress(tally: Tally): { log: Log; end: () => void } {
  const { stderr } = process;
  const isTerminal = stderr.isTTY && process.env.TERM !== 'dumb';
  const samples: { time: number; done: number }[] = [];

  function draw(): void {
    const now = { time: performance.now(), done: tally.doneNow };
    // The wait for the first frame says nothing of the rate.
    if (now.done === 0) samples.length = 0;
    if (samples.push(now) > rateSamples) samples.shift();
    const recent = samples[0] as typeof now;
    const first = now.done > recent.done ? recent : { time: tally.startedAt, done: 0 };
    const line = progressLine(tally, ((now.done - first.done) * 1000) / (now.time - first.time));
    stderr.write(isTerminal ? eraseLine + line.slice(0, (stderr.columns || 80) - 1) : `${line.slice(barWidth + 2)}\n`);
  }

  const timer = setInterval(draw, isTerminal ? 200 : 30_000).unref();
  const erase = () => isTerminal && stderr.write(eraseLine);
  const say = (_fields: object, message: string) => {
    erase();
    stderr.write(`${printable(message)}\n`);
  };
  if (isTerminal && process.stdout.isTTY) tally.beforePrinting = erase;
  return {
    log: { debug() {}, info: say, warn: say, error: say },
    end() {
      clearInterval(timer);
      erase();
    },
  };
}
