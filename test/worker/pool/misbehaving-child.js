// A pool process whose tasks do what a bad frame might.
import { writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { register } from 'tsx/esm/api';

register();
const { claimMemory, serveTasks } = await import('../../../src/worker/pool/serve-tasks.ts');
const kept = [];

serveTasks({
  pid: async () => process.pid,
  async crash() {
    console.error('FATAL ERROR: the decoder gave up');
    process.kill(process.pid, 'SIGKILL');
  },
  async hang(pidFile) {
    writeFileSync(pidFile, `${process.pid}`);
    // It ends by itself, should a test fail to end it.
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 90_000);
  },
  async claim({ bytes, ms }) {
    claimMemory(bytes);
    const from = Date.now();
    await sleep(ms);
    return { from, to: Date.now() };
  },
  resident: async () => process.memoryUsage.rss(),
  async litter(bytes) {
    claimMemory(bytes);
    return Buffer.alloc(bytes, 1).length;
  },
  async grow(bytes) {
    claimMemory(bytes);
    if (kept.length === 0) kept.push(Buffer.alloc(bytes, 1));
    return process.pid;
  },
});
