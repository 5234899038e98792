// Marks that are images. Where a mask's own file leaves open which of its colours is the paint, the other masks decide.
import { defectMark } from '../../grading/examples.ts';
import { readFiles } from '../../pipeline/files.ts';
import { UsageError } from '../../shared/contracts/errors.ts';
import type { Frame } from '../../shared/contracts/frame.ts';
import { inputSet } from '../../shared/storage/file-sets.ts';
import { beltMark } from '../layout.ts';
import type { ExampleFile } from '../types.ts';
import { type Mask, readMask, shareOf } from './paint.ts';
import { onPicture } from './rotation.ts';

export interface MaskFile {
  frame: Frame;
  className: string;
  example: ExampleFile;
}

/** So many of a class's masks show whether its tool paints on black. */
const sampledMasks = 15;
/** A colour with this share of a mask and its border is its background, unless something speaks against that. */
const likelyGround = 0.7;
/** With this share it is, even among masks that are painted on black. */
const certainGround = 0.95;

const readMaskOf = async ({ files }: Frame) => readMask(await readFiles(inputSet(files)));

/** Two classes cannot cover the same pixels. Nothing where there is no other class to tell by. */
async function clashes(paint: Uint8Array, others: MaskFile[]): Promise<boolean | undefined> {
  let verdict: boolean | undefined;
  for (const { frame } of others) {
    const mask = await readMaskOf(frame);
    const other = mask.onBlack ?? mask.onGround;
    if (other.length !== paint.length || !other.includes(1)) continue;
    const both = shareOf(paint.map((isMarked, pixel) => isMarked & (other[pixel] as number)));
    verdict ||= both > Math.min(shareOf(paint), shareOf(other)) / 4;
  }
  return verdict;
}

/** Nothing where all of them are blank. */
async function areOnBlack(files: MaskFile[]): Promise<boolean | undefined> {
  const votes: boolean[] = [];
  for (const { frame } of files) {
    const mask = await readMaskOf(frame);
    if (!mask.isBlank) votes.push(mask.isSettled);
    if (votes.length === sampledMasks) break;
  }
  return votes.length > 0 ? votes.filter(Boolean).length > votes.length / 2 : undefined;
}

export function attachMasks(files: MaskFile[]): void {
  const habits = new Map<string, Promise<boolean | undefined>>();
  function isUsuallyOnBlack(className: string) {
    if (!habits.has(className)) habits.set(className, areOnBlack(files.filter((file) => file.className === className)));
    return habits.get(className);
  }

  async function paintOf({ onGround, onBlack, groundShare, isBlank }: Mask, { frame, className, example }: MaskFile) {
    if (onBlack) {
      const isRival = (other: MaskFile) =>
        other.example === example &&
        other.className !== className &&
        ![className, other.className].includes(defectMark);
      const clash = await clashes(onBlack, files.filter(isRival));
      if (clash !== undefined) return clash ? onGround : onBlack;
      const habit = await isUsuallyOnBlack(className);
      if (isBlank) return habit === false ? onGround : onBlack;
      // The belt is what surrounds the goods.
      if (groundShare < certainGround && (habit || className === beltMark)) return onBlack;
    }
    if (groundShare >= likelyGround) return onGround;
    const finding = onBlack ? 'could be painted in black or on black' : 'has no plain background';
    throw new UsageError(`${frame.input} ${finding}. Save the paint alone, on a transparent background.`);
  }

  for (const file of files) {
    const { frame, className, example } = file;
    example.marks.push({
      className,
      address: frame.input,
      async draw(picture) {
        const mask = await readMaskOf(frame);
        const { width, height, isUpright } = mask;
        const paint = async () => ({ width, height, data: await paintOf(mask, file) });
        return onPicture({ address: frame.input, size: mask, paint, isUpright }, example, picture);
      },
    });
  }
}
