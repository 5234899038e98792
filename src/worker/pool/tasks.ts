import { segmentFrame } from './frame-tasks.ts';
import { frameLabels, frameLevel, framePicture, frameTree } from './rebuild-frame.ts';

/** What a pool process can be asked to do. Each takes one argument; it and the answer are copied between processes. */
export const tasks = { segmentFrame, frameLabels, framePicture, frameTree, frameLevel };

export type Tasks = typeof tasks;
