// What producers, workers and the monitor agree on about the queue.
import { methodRevision } from '../../segmentation/parameters.ts';
import { jobVersion } from '../contracts/job.ts';

export const queueName = (queue: string) => `${queue}-v${jobVersion}-m${methodRevision}`;

/** A key of the queue that has this name, as BullMQ spells it. */
export const queueKey = (name: string, part: string) => `bull:${name}:${part}`;

/** BullMQ runs every job without a priority before any job with one. */
export const priorityOf = { live: undefined, archive: 1 };

/** Starts the reason of a job that a worker gave up through no fault of the frame, for its producer to send again. */
export const handBackMark = 'Handed back: ';

/** The longest that a command may block, as when it waits for a job. */
export const longestBlockMs = 5000;
