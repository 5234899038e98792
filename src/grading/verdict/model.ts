// What teaching learns about a line, as plain JSON.
import * as z from 'zod/mini';
import { measures } from '../measures/index.ts';
import { bandsOf, channelCount, sceneModelSchema } from '../scene/model.ts';
import { number } from '../statistics/schemas.ts';
import { calibrationSchema } from './calibration.ts';

const fieldsSchema = z.strictObject({
  scene: sceneModelSchema,
  /** In cells: the median whole object of the sound examples. */
  usualArea: number().check(z.gte(0)),
  measures: z.record(z.string(), z.strictObject({ revision: z.int(), fit: z.unknown() })),
  calibration: calibrationSchema,
});
export type VerdictModel = z.infer<typeof fieldsSchema>;

function fitsTogether({ scene, measures: held, calibration }: VerdictModel): boolean {
  const channels = channelCount(bandsOf(scene));
  const scaled = Object.keys(calibration.scales);
  return (
    Object.entries(held).every(([name, { fit }]) => measures[name]?.schema(channels).safeParse(fit).success) &&
    scaled.length > 0 &&
    scaled.every((figure) => Object.keys(held).some((name) => measures[name]?.figures[figure]))
  );
}

export const verdictModelSchema = fieldsSchema.check(z.refine(fitsTogether, 'its parts do not fit each other'));

/** The first of a stored model's measures that this release lacks, in words. */
export function lackedMeasure(verdict: unknown): string | undefined {
  const held = z.object({ measures: fieldsSchema.shape.measures }).safeParse(verdict).data?.measures ?? {};
  const [name, stored] =
    Object.entries(held).find(([name, { revision }]) => measures[name]?.revision !== revision) ?? [];
  return stored && `revision ${stored.revision} of the measure ${name}`;
}

const firstVersionSchema = z.looseObject({
  sound: z.object({ common: z.array(z.unknown()), rare: z.array(z.unknown()), usualArea: z.number() }),
  faults: z.optional(z.unknown()),
  limits: z.unknown(),
});

/** Version 1 of the format held fewer measures under other names, and its worst figure decided alone. */
export function fromFirstVersion(verdict: unknown): unknown {
  const stored = firstVersionSchema.safeParse(verdict).data;
  if (!stored) return verdict;
  const {
    sound: { common, rare, usualArea },
    faults,
    limits,
    ...scene
  } = stored;
  const fits = {
    colour: { common, rare },
    darkMarks: null,
    grain: null,
    ...(faults !== undefined && { knownDefects: { sound: [...common, ...rare], faults } }),
  };
  return {
    scene,
    usualArea,
    measures: Object.fromEntries(Object.entries(fits).map(([name, fit]) => [name, { revision: 1, fit }])),
    calibration: { scales: limits, power: 1e6, typical: 0 },
  };
}
