import * as z from 'zod/mini';

/** Rises whenever a release changes any labels. */
export const methodRevision = 2;

const positive = () => z.number().check(z.positive());

/** Gives a setting the words that `--help` shows for it. */
function described<Schema extends z.ZodMiniType>(description: string, schema: Schema): Schema {
  z.globalRegistry.add(schema, { description });
  return schema;
}

/** The methods' settings, each defined once for the library, the commands and the results. */
export const parametersSchema = z.object({
  method: described('how to segment', z._default(z.enum(['inspection', 'perceptual', 'ward']), 'inspection')),
  regions: described(
    "exactly this many regions, in place of the method's own cut",
    z.optional(z.int().check(z.gte(1))),
  ),
  sigma: described('the spread that S expects within a region, on the scale of 0 to 255', z._default(positive(), 10)),
  discardBelow: described(
    'mark a segmentation as discarded when its peakS is at most this',
    z._default(z.number().check(z.gte(0), z.lte(1)), 0.2),
  ),
  fullScale: described('the sample value of full brightness, if not what the file implies', z.optional(positive())),
  nodata: described('the sample value that means no reading', z.optional(z.number())),
  detail: described(
    'inspection: above 1 keeps fainter borders and gives more regions, below 1 fewer',
    z._default(z.number().check(z.gte(0.1), z.lte(10)), 1),
  ),
  minArea: described('inspection: the smallest region, in pixels', z._default(z.int().check(z.gte(1)), 12)),
  sensitivity: described(
    'inspection: above 1 marks fainter spots as salient, below 1 only plainer ones, and 0 none',
    z._default(z.number().check(z.gte(0), z.lte(10)), 1),
  ),
  merge: described(
    'perceptual: merge one pair at a time, or many a round',
    z._default(z.enum(['stepwise', 'batch']), 'stepwise'),
  ),
  features: described(
    "ward: the samples themselves, or a range image's surface normals",
    z._default(z.enum(['values', 'normals']), 'values'),
  ),
  pixelPitch: described(
    'normals of a height map: the distance between pixels, in the unit of the heights',
    z.optional(positive()),
  ),
  focalLength: described("normals of a camera's depth map: the focal length in pixels", z.optional(positive())),
});

export type MethodParameters = z.output<typeof parametersSchema>;

/** The settings of `inspection`'s own cut, which no other method and no region count uses. */
const inspectionSettings = ['detail', 'minArea', 'sensitivity'] as const;

/** The settings that differ from their default, yet have no effect with the chosen method or with `regions`. */
export function settingsWithoutEffect(parameters: MethodParameters): (keyof MethodParameters)[] {
  if (parameters.method === 'inspection' && parameters.regions === undefined) return [];
  const defaults = parametersSchema.parse({});
  return inspectionSettings.filter((name) => parameters[name] !== defaults[name]);
}

/** What is wrong with settings that are each right alone. */
export function conflictsIn({ method, merge, features, pixelPitch, focalLength }: MethodParameters): string[] {
  const geometries = [pixelPitch, focalLength].filter((value) => value !== undefined).length;
  return [
    merge === 'batch' && method !== 'perceptual' && `Merging in batches is for the method perceptual, not ${method}.`,
    features === 'normals' && method !== 'ward' && `Normals are features for the method ward, not ${method}.`,
    features === 'normals' && geometries !== 1 && 'Normals need either the pixel pitch or the focal length.',
    features !== 'normals' &&
      geometries > 0 &&
      'The pixel pitch and the focal length are only for normals as features.',
  ].filter((conflict) => conflict !== false);
}
