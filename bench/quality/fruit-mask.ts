// The fruit pictures come without masks, so these are derived by a rule that knows nothing of the method.
import sharp from 'sharp';

/** In pixels. Parts of the mask narrower than about five times this are dropped. */
const openingSigma = 14;

/** The pixels that a path through `mask` leads to from the seeds. */
function flood(mask, width, seeds) {
  const reached = new Uint8Array(mask.length);
  for (const stack = [...seeds]; stack.length > 0; ) {
    const pixel = stack.pop();
    if (!mask[pixel] || reached[pixel]) continue;
    reached[pixel] = 1;
    stack.push(pixel - width, pixel + width);
    if (pixel % width > 0) stack.push(pixel - 1);
    if (pixel % width < width - 1) stack.push(pixel + 1);
  }
  return reached;
}

/** Where a pixel is fruit by its colour alone: lemons are yellow or green on grey or black, kiwis are lighter than the rollers. */
export const fruitColours = {
  lemon: ([, green, blue]) => green - blue > 0.16 * green + 8,
  kiwi: (values) => Math.max(...values) > 29,
};

/** The broad patch of the fruit's colour nearest the middle of the frame, with its holes filled. */
export async function fruitMask({ width, height, bands, data }, isFruit) {
  const blurred = (mask, sigma) => {
    const picture = sharp(
      mask.map((value) => 255 * value),
      { raw: { width, height, channels: 1 } },
    );
    return picture.blur({ sigma, minAmplitude: 0.001 }).extractChannel(0).raw().toBuffer();
  };
  const above = (values, level) => Uint8Array.from(values, (value) => Number(value > level));
  const pixelAt = (pixel) => [...data.subarray(pixel * bands, (pixel + 1) * bands)];
  const speckled = Uint8Array.from({ length: width * height }, (_, pixel) => Number(isFruit(pixelAt(pixel))));
  const corners = [0, width - 1, speckled.length - width, speckled.length - 1];
  const not = (mask) => mask.map((value) => 1 - value);
  const coloured = not(flood(not(above(await blurred(speckled, 1.5), 127)), width, corners));

  const cores = above(await blurred(coloured, openingSigma), 250);
  const offCentre = (pixel) => Math.hypot((pixel % width) - width / 2, pixel / width - height / 2);
  const middle = cores.reduce(
    (best, isCore, pixel) => (isCore && offCentre(pixel) < offCentre(best) ? pixel : best),
    0,
  );
  const nearCore = above(await blurred(flood(cores, width, [middle]), openingSigma), 0);
  return flood(
    coloured.map((value, pixel) => value & nearCore[pixel]),
    width,
    [middle],
  );
}
