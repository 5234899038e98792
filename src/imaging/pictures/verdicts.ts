// Verdicts on a preview. A pass has a plain outline and a tick on white, and a reject a striped outline and a cross on red.
// A piece that the frame's edge cuts has a grey outline, and a dash on grey.
import type { InspectedObject, Inspection } from '../../grading/types.ts';
import type { Colour } from './class-colours.ts';
import { black, blend, type Canvas, fillBox, forEachBorder, longSide, shadow, stamp, white } from './draw.ts';
import { lettering } from './lettering.ts';

const passColour: Colour = [0, 215, 170];
const tickColour: Colour = [0, 110, 85];
const rejectColour: Colour = [200, 20, 10];
const partialColour: Colour = [170, 170, 170];

const badges = {
  pass: [white, tickColour, '✓'],
  reject: [rejectColour, white, '✗'],
  partial: [partialColour, black, '-'],
} as const;

function stripeAt(canvas: Canvas, pixel: number): Colour {
  const along = (pixel % canvas.width) + Math.floor(pixel / canvas.width);
  return Math.floor((along * 24) / longSide(canvas)) % 2 ? white : rejectColour;
}

/** Each line lies inside its object, so that touching ones keep their own. */
export function outlineObjects(canvas: Canvas, { regions, objects = [] }: Inspection): void {
  const { width, height, rgb, labels } = canvas;
  const objectOf = Uint32Array.from([0, ...regions.map((region) => region.object ?? 0)]);
  const objectAt = (pixel: number) => objectOf[labels[pixel] ?? 0] as number;
  const verdicts = new Map(objects.map(({ number, verdict }) => [number, verdict]));
  const thickness = Math.max(2, Math.round(longSide(canvas) / 200));
  const drawInward = (edge: number, step: number) => {
    const object = objectAt(edge);
    if (object === 0) return blend(rgb, edge, black, shadow);
    const isRejected = verdicts.get(object) === 'reject';
    const plain = verdicts.get(object) === 'pass' ? passColour : partialColour;
    const depth = isRejected ? Math.round(1.6 * thickness) : thickness;
    for (let pixel = edge, drawn = 0; drawn < depth && objectAt(pixel) === object; drawn++, pixel += step) {
      blend(rgb, pixel, isRejected ? stripeAt(canvas, pixel) : plain, 1);
    }
  };
  forEachBorder(canvas, (first, second) => {
    if (objectAt(first) === objectAt(second)) return;
    if (labels[first]) drawInward(first, first - second);
    if (labels[second]) drawInward(second, second - first);
  });
  const alongEdge = (start: number, count: number, along: number, inward: number) => {
    for (let pixel = start; count-- > 0; pixel += along) if (objectAt(pixel)) drawInward(pixel, inward);
  };
  alongEdge(0, width, 1, width);
  alongEdge((height - 1) * width, width, 1, -width);
  alongEdge(0, height, width, 1);
  alongEdge(width - 1, height, width, -1);
}

/** A tick, a cross or a dash at the object's top left, and its grade beside that. */
async function drawBadge(canvas: Canvas, { box, verdict, grade }: InspectedObject): Promise<void> {
  const side = longSide(canvas);
  const extent = Math.max(box.width, box.height) * canvas.scale;
  // Even sizes, so that few are ever drawn.
  const size = 2 * Math.round(Math.min(side / 7, Math.max(side / 28, extent / 3.5)) / 2);
  const word =
    grade !== undefined && grade !== 'reject'
      ? await lettering(grade, Math.max(10, Math.round(0.55 * size)))
      : undefined;
  const within = (start: number, length: number, limit: number) =>
    Math.round(Math.max(0, Math.min(start * canvas.scale - size / 4, limit - length)));
  const [x, y] = [within(box.x, size + (word?.width ?? 0), canvas.width), within(box.y, size, canvas.height)];
  const [ground, ink, mark] = badges[verdict];
  const rim = Math.ceil(size / 24);
  fillBox(canvas, { x: x - rim, y: y - rim, width: size + 2 * rim, height: size + 2 * rim }, ink);
  fillBox(canvas, { x, y, width: size, height: size }, ground);
  stamp(canvas, await lettering(mark, size - 2 * rim), x + rim, y + rim, ink);
  if (!word) return;
  fillBox(canvas, { ...word, x: x + size + rim, y }, black, 0.75);
  stamp(canvas, word, x + size + rim, y, white);
}

/** A frame with no object says its own verdict, or that it is not fit to judge. Rejects come last, so that nothing covers them. */
export async function drawBadges(canvas: Canvas, { verdict, camera, objects = [] }: Inspection): Promise<void> {
  const withVerdict = (wanted: string) => objects.filter((object) => object.verdict === wanted);
  for (const object of ['partial', 'pass', 'reject'].flatMap(withVerdict)) await drawBadge(canvas, object);
  if (objects.length > 0 || !verdict) return;
  const word = await lettering(
    camera?.fit === false ? 'check camera' : verdict,
    Math.max(10, Math.round(canvas.width / 12)),
  );
  fillBox(canvas, { ...word, x: 0, y: 0 }, verdict === 'reject' ? rejectColour : black, 0.75);
  stamp(canvas, word, 0, 0, white);
}
