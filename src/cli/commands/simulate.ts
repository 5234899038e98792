import { existsSync, readdirSync } from 'node:fs';
import * as z from 'zod/mini';
import { UsageError } from '../../shared/contracts/errors.ts';
import { counted } from '../../shared/service/words.ts';
import { count, setting } from '../../shared/settings/settings.ts';
import { defineCommand } from '../command.ts';
import { stopSignal } from '../signals.ts';

const fromZero = () => z.int().check(z.gte(0));

/** Frames that are there already are inputs, and inputs are never replaced. */
function lastIndexIn(folder: string): number {
  const names = existsSync(folder) ? readdirSync(folder) : [];
  return names.reduce((last, name) => Math.max(last, Number(/^frame-(\d+)\./.exec(name)?.[1] ?? 0)), 0);
}

export default defineCommand({
  arguments: { '<folder>': 'where the frames go, numbered on from any that are there; true masks go to its truth/' },
  settings: {
    count: setting('how many frames; 0 goes on until stopped', z._default(fromZero(), 20)),
    rate: setting('frames a second (default: as fast as it can)', z.optional(z.number().check(z.gte(0.001)))),
    width: setting('in pixels', z._default(count(), 512)),
    height: setting('in pixels', z._default(count(), 512)),
    bands: setting(
      'how many, by this flag alone: 1 or 3 give 8-bit PNG, and others 12-bit TIFF',
      z._default(count(), 3),
      { flagOnly: true },
    ),
    fruit: setting('oranges in a frame; 0 is the empty belt', z._default(fromZero().check(z.lte(100)), 1)),
    defects: setting('whether the oranges have any', z._default(z.enum(['random', 'none']), 'random')),
    noise: setting(
      "the sensor's noise, as a share of full scale",
      z._default(z.number().check(z.gte(0), z.lte(1)), 0.01),
    ),
    seed: setting('the same seed gives the same frames', z._default(fromZero(), 1)),
  },
  examples: [
    'segline simulate frames --count 20',
    'segline simulate belt --count 0 --rate 5 --width 640 --height 480 --bands 66',
  ],
  async action(settings, args) {
    const folder = args[0] as string;
    const { excessOf } = await import('../../imaging/limits.ts');
    const excess = excessOf(settings, 'uint16');
    if (excess) throw new UsageError(`Each frame would be ${excess}.`);
    const { simulateConveyor } = await import('../../simulator/conveyor.ts');
    const frames = simulateConveyor(folder, {
      ...settings,
      count: settings.count || Infinity,
      index: lastIndexIn(folder) + 1,
      defects: settings.defects === 'none' ? [] : undefined,
      signal: stopSignal(),
    });
    let written = 0;
    for await (const _ of frames) written++;
    console.log(`Wrote ${counted(written, 'frame')} to ${folder}, with true masks in its truth folder.`);
  },
});
