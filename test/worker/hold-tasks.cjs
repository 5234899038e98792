// Loaded into a worker, it keeps each pool process from starting a task for as long as the file HOLD_FILE exists,
// and writes into that file that it does.
// SIGSTOP would do that too, but a shell's job control can undo it, or hang up on the whole group because of it.
const { appendFileSync, existsSync } = require('node:fs');
const { isMainThread } = require('node:worker_threads');

const isPoolProcess = isMainThread && process.send !== undefined;
if (isPoolProcess) {
  process.on('message', () => {
    if (existsSync(process.env.HOLD_FILE)) appendFileSync(process.env.HOLD_FILE, 'held');
    while (existsSync(process.env.HOLD_FILE)) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 20);
  });
}
