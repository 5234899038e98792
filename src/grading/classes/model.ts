// What is learnt of the classes, as plain JSON.
import * as z from 'zod/mini';

/** A pixel's class is one byte, and 0 is `unknown`. */
export const mostClasses = 255;

const rows = z.array(z.array(z.number()).check(z.minLength(1))).check(z.minLength(1));

const fields = z.object({
  classes: z.array(z.string()).check(z.minLength(1), z.maxLength(mostClasses)),
  /** Added to every sample before it is divided by the brightness, so that noise in the dark is not blown up. */
  dark: z.number().check(z.positive()),
  /** The directions among looks that tell the classes apart. A look has one number more than there are bands. */
  axes: rows,
  /** Whether a patch's place along the axes is followed by its surround's. */
  withSurround: z.boolean(),
  /** One for each class. */
  materials: z.array(
    z.object({
      /** Typical places. A patch has the class of the nearest. */
      places: rows,
      /** Typical looks. A patch that is further than `tolerance` from the nearest look of any class is `unknown`. */
      looks: rows,
      tolerance: z.number().check(z.nonnegative()),
    }),
  ),
});

export type ClassModel = z.output<typeof fields>;

/** The kernels check no index. */
function fitsTogether({ classes, axes, withSurround, materials }: ClassModel): boolean {
  const allHave = (table: number[][], length?: number) => table.every((row) => row.length === length);
  return (
    materials.length === classes.length &&
    allHave([...axes, ...materials.flatMap(({ looks }) => looks)], axes[0]?.length) &&
    allHave(
      materials.flatMap(({ places }) => places),
      axes.length * (withSurround ? 2 : 1),
    )
  );
}

export const classModelSchema = fields.check(z.refine(fitsTogether, 'expected tables whose sizes fit each other'));
