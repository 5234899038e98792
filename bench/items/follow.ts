import { inspect, track } from 'segline';

export const percent = (part: number, whole: number) => `${((100 * part) / whole).toFixed(1)}%`;

export async function inspectAll(images: Iterable<object>, model) {
  const frames = [];
  for (const image of images) {
    const { width, height, objects, camera } = await inspect(image, model);
    frames.push({ width, height, objects, camera });
  }
  return frames;
}

export async function itemsIn(frames: object[], model) {
  const items = [];
  for await (const item of track(frames, model)) items.push(item);
  return items;
}
