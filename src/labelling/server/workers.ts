import { createRequire } from 'node:module';
import { Pool, type PoolOptions } from '../../worker/pool/pool.ts';
import type { LabellingTasks } from '../tasks/child.ts';

export type Workers = Pool<LabellingTasks>;

/** The processes that decode, segment and teach, so that the server always answers. */
export const startWorkers = (options: PoolOptions): Workers =>
  new Pool({ ...options, entry: createRequire(import.meta.url).resolve('#label-child') });
