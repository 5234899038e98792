import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod/mini';
import { UsageError } from '../../shared/contracts/errors.ts';
import { counted } from '../../shared/service/words.ts';
import { count, setting, toggle } from '../../shared/settings/settings.ts';
import type { DefectKind, Patch } from '../../simulator/scene.ts';
import { defineCommand } from '../command.ts';
import { stopSignal } from '../signals.ts';

const fromZero = () => z.int().check(z.gte(0));

/** Frames that are there already are inputs, and inputs are never replaced. */
function lastIndexIn(folder: string): number {
  const names = existsSync(folder) ? readdirSync(folder) : [];
  return names.reduce((last, name) => Math.max(last, Number(/^frame-(\d+)\./.exec(name)?.[1] ?? 0)), 0);
}

function defectsOf({ defects, bands }: { defects: string; bands: number }): {
  defects: DefectKind[] | undefined;
  patch?: Patch;
} {
  if (defects === 'random') return { defects: undefined };
  if (defects !== 'patch') return { defects: defects === 'russet' ? ['russet'] : [] };
  const middle = bands >> 1;
  return { defects: [], patch: { area: 0.003, darker: 0.15, bands: [middle - 1, middle, middle + 1] } };
}

function conflictsIn(settings: Record<string, unknown>): string[] {
  const { speed, strips, roll, items, examples, cut, layout, defects, fruit } = settings;
  const isMoving = speed !== undefined || strips !== undefined;
  const problems = [
    speed && strips && 'Strips join without overlap, so they have no --speed. Give one of the two.',
    roll && !speed && '--roll needs --speed.',
    items && !isMoving && '--items needs --speed or --strips.',
    items && fruit === 0 && '--items needs fruit. Leave out --fruit 0.',
    isMoving &&
      examples &&
      'Examples are single frames. Make them without --speed and --strips, at the same --diameter.',
    isMoving &&
      (cut || layout !== 'apart' || defects === 'patch') &&
      'A moving belt takes no --cut, --layout or --defects patch.',
  ];
  return problems.filter((problem) => typeof problem === 'string');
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
    layout: setting(
      'whether they lie apart, or touch in a row or a cluster',
      z._default(z.enum(['apart', 'row', 'cluster']), 'apart'),
    ),
    diameter: setting('of an orange, in pixels (default: as large as fits)', z.optional(z.number().check(z.gte(4)))),
    elongation: setting(
      'how many times longer than wide they are',
      z._default(z.number().check(z.gte(1), z.lte(3)), 1),
    ),
    cut: toggle("let the frame's edge cut them"),
    stalks: toggle('give them stalks, which are no defect'),
    defects: setting(
      'small random ones, large soft russet, a patch that is 15% darker in three bands, or none',
      z._default(z.enum(['random', 'russet', 'patch', 'none']), 'random'),
    ),
    speed: setting(
      'move the belt so many pixels to the right in each frame; its true items go to truth/items.csv',
      z.optional(z.number().check(z.positive())),
      { placeholder: 'pixels' },
    ),
    roll: toggle('with --speed: the fruit roll, and have their defects on one side'),
    strips: setting(
      'write adjoining strips of one belt, each as long as --width or --height',
      z.optional(z.enum(['right', 'down'])),
      { flagOnly: true },
    ),
    items: setting('with --speed or --strips: so many fruit pass, in place of --count', z.optional(count())),
    examples: toggle('write examples for teach and evaluate: --count sound frames, and half as many faulty and empty'),
    noise: setting(
      "the sensor's noise, as a share of full scale",
      z._default(z.number().check(z.gte(0), z.lte(1)), 0.01),
    ),
    seed: setting('the same seed gives the same frames', z._default(fromZero(), 1)),
  },
  examples: [
    'segline simulate frames --count 20',
    'segline simulate belt --count 0 --rate 5 --width 640 --height 480 --bands 66',
    'segline simulate oranges --examples --count 40 --fruit 3 --layout row --stalks',
    'segline simulate belt --speed 40 --roll --items 20 --fruit 4 --diameter 120',
  ],
  async action(settings, args) {
    const folder = args[0] as string;
    const { excessOf } = await import('../../imaging/limits.ts');
    const excess = excessOf(settings, 'uint16');
    if (excess) throw new UsageError(`Each frame would be ${excess}.`);
    const options = { ...settings, ...defectsOf(settings), signal: stopSignal() };
    const problems = conflictsIn(settings);
    if (problems.length > 0) throw new UsageError(problems.join('\n'));
    if (settings.examples) {
      if (settings.count === 0 || settings.fruit === 0 || settings.defects === 'none' || settings.rate) {
        throw new UsageError(
          'Examples are a fixed number of sound and faulty fruit. Leave out --count 0, --fruit 0, --defects none and --rate.',
        );
      }
      const { exampleKinds, simulateExamples } = await import('../../simulator/examples.ts');
      const index = Math.max(...exampleKinds.map((kind) => lastIndexIn(join(folder, kind)))) + 1;
      const { sound, faulty, empty } = await simulateExamples(folder, { ...options, index });
      console.log(
        `Wrote ${sound} sound, ${faulty} faulty and ${empty} empty frames to ${folder}, with marks of the defects.`,
      );
      return;
    }
    const isMoving = settings.speed || settings.strips;
    const simulate = isMoving
      ? (await import('../../simulator/belt-frames.ts')).simulateBelt
      : (await import('../../simulator/conveyor.ts')).simulateConveyor;
    const frames = simulate(folder, { ...options, count: settings.count || Infinity, index: lastIndexIn(folder) + 1 });
    let written = 0;
    for await (const _ of frames) written++;
    console.log(
      `Wrote ${counted(written, 'frame')} to ${folder}, with true masks${isMoving ? ' and items' : ''} in its truth folder.`,
    );
  },
});
