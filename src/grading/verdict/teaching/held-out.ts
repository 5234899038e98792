// Samples the examples' objects, fits measures on them, and reads each object by a fit that left it out.
import { measures } from '../../measures/index.ts';
import { inWorkspace } from '../../planes/workspace.ts';
import { copyIn } from '../../workspace.ts';
import { type Fits, readObject, type Values, valuesOf } from '../readings.ts';
import { mapSurfaces, type Surface } from '../surface.ts';
import type { ExampleScene, MarkedScene } from './example-scenes.ts';
import { dealFolds, type Signature, signatureOf } from './folds.ts';

export interface ExampleObject {
  example: ExampleScene;
  number: number;
  fold: number;
  /** The example that shows the same picture of it. */
  copyOf?: ExampleScene;
  /** By measure. */
  samples: Record<string, unknown>;
  /** A mark of defects touches it. */
  isMarked: boolean;
}

function mapObjects<Result>(scene: MarkedScene, usualArea: number, visit: (surface: Surface) => Result): Result[] {
  return inWorkspace(scene.cells.valid.length, (workspace) => mapSurfaces(workspace, scene, usualArea, visit));
}

/** The pieces that a frame's edge leaves of an object teach nothing. `count` is about how many objects there are. */
export async function sampleObjects(
  examples: ExampleScene[],
  usualArea: number,
  count: number,
): Promise<ExampleObject[]> {
  const objects: Omit<ExampleObject, 'fold'>[] = [];
  const signatures: Signature[] = [];
  for (const example of examples) {
    const scene = await example.read();
    const marks = example.kind === 'sound' ? undefined : scene.unmarked;
    const marked = new Set(marks && scene.objects.numbers.filter((_, cell) => marks[cell] === 0));
    mapObjects(scene, usualArea, (surface) => {
      const { number, planes, isPiece } = surface;
      if (isPiece) return;
      const isMarked = marked.has(number);
      const unmarked = marks && isMarked ? planes.crop(copyIn(planes.workspace, marks)) : undefined;
      const samples = Object.entries(measures).map(([name, measure]) => [
        name,
        measure.sample(surface, count, unmarked),
      ]);
      objects.push({ example, number, samples: Object.fromEntries(samples), isMarked });
      signatures.push(signatureOf(surface));
    });
  }
  const dealt = dealFolds(signatures);
  return objects.map((object, index) => {
    const { fold, copyOf = -1 } = dealt[index] as (typeof dealt)[number];
    return { ...object, fold, copyOf: objects[copyOf]?.example };
  });
}

export interface Lesson {
  /** The measures to fit. */
  names: string[];
  sound: ExampleObject[];
  faulty?: ExampleObject[];
}

export function fitMeasures({ names, sound, faulty = [] }: Lesson): Fits {
  const fits: Fits = {};
  for (const [name, measure] of Object.entries(measures).filter(([name]) => names.includes(name))) {
    const samplesOf = (objects: ExampleObject[]) => objects.map(({ samples }) => samples[name]);
    const fit = measure.fit(samplesOf(sound), samplesOf(faulty));
    if (fit !== undefined) fits[name] = { revision: measure.revision, fit };
  }
  return fits;
}

export async function readObjects(objects: ExampleObject[], usualArea: number, fits: Fits) {
  const values = new Map<ExampleObject, Values>();
  for (const example of new Set(objects.map((object) => object.example))) {
    const wanted = objects.filter((object) => object.example === example);
    mapObjects(await example.read(), usualArea, (surface) => {
      const object = wanted.find(({ number }) => number === surface.number);
      if (object) values.set(object, valuesOf(readObject(surface, fits)));
    });
  }
  return values;
}

/** The figures of `objects`, each by a fit on those of the lesson that are in other folds. */
export async function readHeldOut(
  objects: ExampleObject[],
  usualArea: number,
  lesson: Lesson,
  onFold?: () => void,
): Promise<Values[]> {
  const values = new Map<ExampleObject, Values>();
  for (const fold of new Set(objects.map((object) => object.fold))) {
    const others = (some: ExampleObject[] = []) => some.filter((object) => object.fold !== fold);
    const sound = others(lesson.sound);
    const fits = fitMeasures({
      ...lesson,
      sound: sound.length > 0 ? sound : lesson.sound,
      faulty: others(lesson.faulty),
    });
    const heldOut = objects.filter((object) => object.fold === fold);
    for (const [object, read] of await readObjects(heldOut, usualArea, fits)) values.set(object, read);
    onFold?.();
  }
  return objects.map((object) => values.get(object) ?? {});
}
