// The entry point of the labelling page's pool processes.
import sharp from 'sharp';
import { serveTasks } from '../../worker/pool/serve-tasks.ts';
import * as marks from './marks.ts';
import * as pictures from './pictures.ts';
import { teach } from './teach-task.ts';

const tasks = { ...pictures, ...marks, teach };
export type LabellingTasks = typeof tasks;

sharp.concurrency(1);
sharp.cache(false);

serveTasks(tasks);
