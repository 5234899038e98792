// What a frame is, and where its files go.
import { createHash } from 'node:crypto';
import * as z from 'zod/mini';
import { isDarkOfWhite } from '../../imaging/naming.ts';

const inputFileSchema = z.object({
  address: z.string(),
  /** Its size and time, and a digest where a feed could not trust those; or its ETag. Empty if it was not there. */
  version: z.string(),
  /** With a digest: what a feed knows this version by without reading it. */
  stamp: z.optional(z.string()),
  /** The run keeps a copy of it among its attachments, under this hash. */
  sha256: z.optional(z.string().check(z.regex(/^[0-9a-f]{64}$/))),
});
export type InputFile = z.output<typeof inputFileSchema>;

const capturedSchema = z.object({
  name: z.string(),
  files: z.array(inputFileSchema),
  white: z.optional(z.array(inputFileSchema)),
  dark: z.optional(z.array(inputFileSchema)),
  posted: z.optional(z.object({ folder: z.string(), path: z.string() })),
});
/** What it takes to read a frame's picture. */
export type Captured = z.output<typeof capturedSchema>;

export const frameSchema = z.object({
  id: z.string().check(z.regex(/^[0-9a-f]+$/)),
  /** The address of its image, its ENVI header or its stack's folder. */
  input: z.string(),
  /** The input's path from the folder that it was found in. */
  name: z.string(),
  files: z.array(inputFileSchema),
  /** The capture's own references. */
  white: z.optional(z.array(inputFileSchema)),
  dark: z.optional(z.array(inputFileSchema)),
  tags: z.record(z.string(), z.string()),
  receivedAt: z.string(),
  /** A feed found that it never became whole, so it fails without being read. */
  fault: z.optional(z.object({ code: z.string(), message: z.string() })),
  /** It was in the folder before its run had a feed, so no receiver is told of it. */
  isSilent: z.optional(z.boolean()),
  /** The number of the run's switch that was in force when a feed took it. No later one changes how it is judged. */
  switch: z.optional(z.int()),
  /** Its picture was posted: to the feed of which folder, and where it lies in the run's folder. */
  posted: z.optional(z.object({ folder: z.string(), path: z.string() })),
  /** On a feed with `--track`: when its file last changed, in milliseconds since 1970. Default: `receivedAt`. */
  arrivedAt: z.optional(z.number()),
  /** With `--strips`, of a strip that is judged: those before it that it is joined to, with `null` for a missing one. */
  earlierStrips: z.optional(z.array(z.nullable(capturedSchema))),
});
export type Frame = z.output<typeof frameSchema>;
export type Tags = Frame['tags'];

export const hashOf = (value: unknown, digits: number) =>
  createHash('sha256')
    .update(JSON.stringify(value))
    .digest()
    .toString('hex', 0, digits / 2);

/** The id follows from the addresses and versions of the files alone. */
export function createFrame(found: Omit<Frame, 'id' | 'receivedAt'>, receivedAt = new Date().toISOString()): Frame {
  // Frames had ids before the dark frame of a white reference was one of their files.
  const white = found.white?.filter(({ address }) => !isDarkOfWhite(address));
  const versions = [found.files, white, found.dark].map((files = []) =>
    files.map(({ address, version }) => [address, version]),
  );
  // The letter keeps a spreadsheet from reading an id as a number.
  return { id: `f${hashOf([found.input, versions], 16)}`, ...found, receivedAt };
}

function lastBytes(text: string, limit: number): string {
  const isShort = text.length * 3 <= limit || Buffer.byteLength(text) <= limit;
  return isShort
    ? text
    : Buffer.from(text)
        .subarray(-limit)
        .toString()
        .replace(/^\uFFFD+/, '');
}

/** A path that any file system and S3 can hold, and that cannot lead out of its folder. */
export function readablePath(name: string): string {
  const parts = lastBytes(name, 600)
    .replace(/[\p{Cc}\p{Cs}\\:*?"<>|]/gu, '_')
    .split('/');
  return parts.map((part) => lastBytes(part, 200).replace(/^\.*$/, '_')).join('/');
}

export const framesFolder = (run: string) => `${run}/frames`;

/** The key of one of a frame's files, such as `result.json`. */
export const frameKey = (run: string, frame: Pick<Frame, 'id' | 'name'>, file: string) =>
  `${framesFolder(run)}/${readablePath(frame.name)}-${frame.id}/${file}`;

export const isFrameFolder = (name: string) => /-f[0-9a-f]{16}$/.test(name);

export const runFileKey = (run: string) => `${run}/run.json`;
export const attachmentKey = (run: string, { sha256 }: { sha256: string }) => `${run}/attachments/${sha256}`;

/** A feed is known by its folder. This stands for that where it has none. */
export const postsOnly = (line: string) => `posts:${line}`;
export const isPostsOnly = (folder: string) => folder.startsWith(postsOnly(''));

/** The key of a frame's picture, if that was posted. */
export const postedKey = (run: string, { posted }: Frame) => posted && `${run}/${posted.path}`;

/** A stack is named by its folder, and any other frame by its first file. */
export const isStack = ({ input, files }: Frame) => files[0]?.address !== input;
