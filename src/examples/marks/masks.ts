// Marks that are images. Where a mask's own file leaves open which of its colours is the paint, the other masks decide.
import { beltMark, defectMark } from '../../grading/examples.ts';
import { readFiles } from '../../pipeline/files.ts';
import { UsageError } from '../../shared/contracts/errors.ts';
import type { Frame } from '../../shared/contracts/frame.ts';
import { inputSet } from '../../shared/storage/file-sets.ts';
import type { ExampleFile } from '../types.ts';
import { type Mask, readMask, shareOf } from './paint.ts';
import { needsTurning, onPicture, type Painting } from './rotation.ts';

export interface MaskFile {
  frame: Frame;
  className: string;
  example: ExampleFile;
}

/** So many of a class's masks show what the tool that made them does. */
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

/** What two thirds of a class's masks say, of those that say anything. Each class is asked once. */
function habitAmong(files: MaskFile[], voteOf: (file: MaskFile) => Promise<boolean | undefined>) {
  async function poll(className: string): Promise<boolean | undefined> {
    const votes: boolean[] = [];
    for (const file of files.filter((each) => each.className === className)) {
      // A mask's own fault is reported when its turn comes.
      const vote = await voteOf(file).catch(() => undefined);
      if (vote !== undefined && votes.push(vote) === sampledMasks) break;
    }
    return [true, false].find((side) => 3 * votes.filter((vote) => vote === side).length > 2 * votes.length);
  }
  const habits = new Map<string, Promise<boolean | undefined>>();
  return ({ className }: MaskFile) => habits.get(className) ?? habits.set(className, poll(className)).get(className);
}

export function attachMasks(files: MaskFile[]): void {
  const areOnBlack = habitAmong(files, async ({ frame }) => {
    const { isBlank, groundShare, isOnBlack } = await readMaskOf(frame);
    return isBlank || groundShare < likelyGround ? undefined : isOnBlack;
  });
  const areTurned = habitAmong(files, async (file) => needsTurning(await paintingOf(file), file.example));

  async function paintOf({ onGround, onBlack, groundShare, isOnBlack, isBlank }: Mask, file: MaskFile) {
    const { frame, className, example } = file;
    if (onBlack) {
      const isRival = (other: MaskFile) =>
        other.example === example &&
        other.className !== className &&
        ![className, other.className].includes(defectMark);
      const clash = await clashes(onBlack, files.filter(isRival));
      if (clash !== undefined) return clash ? onGround : onBlack;
      const habit = await areOnBlack(file);
      if (isBlank) return habit === false ? onGround : onBlack;
      // The belt is what surrounds the goods.
      if (groundShare < certainGround && (habit || className === beltMark)) return onBlack;
    }
    if (groundShare >= likelyGround) return onGround;
    // A defect may cover half of its picture, and is then painted as the smaller ones are.
    if ((onBlack || isOnBlack) && className === defectMark && (await areOnBlack(file)) === false)
      return (onBlack ?? onGround).map((isLit) => 1 - isLit);
    if (isOnBlack) return onGround;
    const finding = onBlack ? 'could be painted in black or on black' : 'has no plain background';
    throw new UsageError(`${frame.input} ${finding}. Save the paint alone, on a transparent background.`);
  }

  async function paintingOf(file: MaskFile): Promise<Painting> {
    const mask = await readMaskOf(file.frame);
    const { width, height, isUpright } = mask;
    const paint = async () => ({ width, height, data: await paintOf(mask, file) });
    return { address: file.frame.input, size: mask, paint, isUpright };
  }

  for (const file of files) {
    const { frame, className, example } = file;
    const draw = async () => onPicture(await paintingOf(file), example, async () => areTurned(file));
    example.marks.push({ className, address: frame.input, draw });
  }
}
