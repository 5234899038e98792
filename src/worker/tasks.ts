import { segmentFrame } from './segment-frame.ts';

/** What a pool process can be asked to do. Each takes one argument; it and the answer are copied between processes. */
export const tasks = { segmentFrame };

export type Tasks = typeof tasks;
