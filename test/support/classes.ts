// Teaches and applies classes on images in memory.
import { inspect, teach } from '../../src/library/grading.ts';

/** `marks` has a mask for each class. */
export const teachOn = (image, marks, options = {}) => teach({ other: [{ image, marks }] }, options);

/** Each pixel's class by name, and nothing for an invalid pixel. */
export async function classesIn(image, model) {
  const { labels, regions } = await inspect(image, model);
  return Array.from(labels, (label) => regions[label - 1]?.class);
}
