// What the labelling page and its server say to each other. It runs in both.
import * as z from 'zod/mini';
import { type ExampleKind, exampleKinds } from '../grading/examples.ts';
import type { Judgement } from '../grading/types.ts';

export interface Judged extends Pick<Judgement, 'verdict' | 'score'> {
  objectCount?: number;
  /** That of its worst object, or why the picture could not be judged. */
  reason?: string;
}

export interface Picture {
  /** From its files' bytes, so a picture of the source and its copy among the examples are one. */
  id: string;
  name: string;
  kind?: ExampleKind;
  /** Otherwise it is only among the examples. */
  isInSource: boolean;
  /** The classes that are marked on it. */
  marks: string[];
  /** By the run, or else by the model that was taught before the latest. */
  before?: Judged;
  /** By the latest model. */
  judged?: Judged;
  /** Its score in a fit that left it out. */
  heldOut?: number;
  /** Why the latest teaching took it for misfiled. */
  doubt?: string;
}

/** Ids. Each group runs from its most usual picture to its oddest. */
export interface Groups {
  groups: string[][];
  odd: string[];
}

export interface Taught {
  /** Counts the teachings, from 1. */
  number: number;
  soundObjects: number;
  classes: string[];
  hasVerdict: boolean;
  heldOut: { sound: number[]; faulty: number[] };
  /** How many sound examples have no held-out score, since they were set aside. */
  setAside: number;
  warnings: string[];
  /** The examples have changed since. */
  isStale: boolean;
  /** How many pictures it has yet to judge. */
  unjudged: number;
}

export interface State {
  /** Another one tells that the server was started again, and that this state is whole. */
  session: string;
  revision: number;
  /** Those that changed since the revision that was asked with. */
  pictures: Picture[];
  /** Only where they changed since then. */
  groups?: Groups;
  /** How many of the source's frames are yet to be read, until they are grouped and the examples are known too. */
  unread?: number;
  unreadable: { count: number; reasons: string[] };
  /** What reading the source and the examples passed over. */
  warnings: string[];
  places: { source?: string; examples: string; model: string };
  /** The score limit of the run that is being corrected. */
  runLimit?: number;
  /** What undoing and redoing would change. */
  undo?: string;
  redo?: string;
  /** The share that is done, while a model is being taught. */
  teaching?: number;
  /** Why the latest teaching failed. */
  refusal?: string;
  taught?: Taught;
  /** The command that puts the model to work. */
  nextStep: { purpose: string; command: string };
}

/** By class, as run lengths of a mask of the label tree's size. */
export type Marks = Record<string, number[]>;

export const classNameForm = /^(?!unknown$)[\p{L}\p{N}]([\p{L}\p{N} _-]{0,38}[\p{L}\p{N}])?$/iu;
export const classNameRule = 'A class has up to 40 letters, digits, spaces, "_" or "-", and is not named "unknown".';

export const labelsSchema = z.object({ ids: z.array(z.string()), kind: z.nullable(z.enum(exampleKinds)) });

export const markSchema = z.object({
  className: z.string().check(z.regex(classNameForm, classNameRule)),
  runs: z.array(z.int().check(z.gte(0))),
  /** Successive changes with the same gesture are undone as one. */
  gesture: z.string(),
});
export type MarkChange = z.output<typeof markSchema>;
