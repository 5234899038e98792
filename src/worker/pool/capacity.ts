// What this process may use of the machine, which in a container is less than the machine has.
import { readFileSync } from 'node:fs';
import { availableParallelism, totalmem } from 'node:os';

/** A pool process before its first frame, with room for the pictures that it makes. */
export const processBytes = 120e6;

/** The rest is for the parent, the system and whatever else runs. */
const poolShare = 0.75;

export const usableMemory = () => poolShare * Math.min(totalmem(), process.constrainedMemory() || totalmem());

function numbersIn(path: string): number[] {
  try {
    return readFileSync(path, 'utf8').split(' ').map(Number);
  } catch {
    return [];
  }
}

/** Node 20 does not see a container's CPU quota. */
export function usableCores(cgroup = '/sys/fs/cgroup'): number {
  const files = ['cpu.max', 'cpu/cpu.cfs_quota_us', 'cpu/cpu.cfs_period_us'];
  const [quota = 0, period = 1] = files.flatMap((file) => numbersIn(`${cgroup}/${file}`));
  return Math.min(availableParallelism(), quota > 0 ? Math.ceil(quota / period) : Number.POSITIVE_INFINITY);
}
