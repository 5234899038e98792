// Teaches and applies classes on images in memory.
import { classify } from '../../src/grading/classes/classify.ts';
import { teachClasses } from '../../src/grading/classes/teach.ts';
import { segmentAndSplit } from '../../src/segmentation/index.ts';

async function partsOf(image, options) {
  let kept;
  await segmentAndSplit(image, options, (parts) => {
    kept = { ...parts };
    return parts.labels;
  });
  return kept;
}

/** `marks` has a mask for each class. */
export const teachOn = (image, marks, options = {}) =>
  teachClasses([{ name: 'marked', kind: 'other', load: async () => ({ image, marks }) }], (each) =>
    partsOf(each, options),
  );

/** Each pixel's class by name. */
export async function classesIn(image, model, options = {}) {
  const classes = classify(image, await partsOf(image, options), model);
  return Array.from(classes, (number) => model.classes[number - 1] ?? 'unknown');
}
