// The entry point of a pool process.
import sharp from 'sharp';
import { serveTasks } from './serve-tasks.ts';
import { tasks } from './tasks.ts';

// The pool has a process for each core, and no image is met twice.
sharp.concurrency(1);
sharp.cache(false);

serveTasks(tasks);
