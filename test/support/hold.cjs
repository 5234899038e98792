// Loaded into a command by hold.ts. While the file HOLD_FILE exists it blocks, and writes into that file that it does.
const { appendFileSync, existsSync } = require('node:fs');
const { isMainThread } = require('node:worker_threads');

const { HOLD_FILE, HOLD_PART } = process.env;

function holdIfAsked() {
  if (existsSync(HOLD_FILE)) appendFileSync(HOLD_FILE, 'held');
  while (existsSync(HOLD_FILE)) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 20);
}

const isPoolProcess = process.send !== undefined;
if (isMainThread && isPoolProcess && HOLD_PART === 'tasks') process.on('message', holdIfAsked);
if (isMainThread && !isPoolProcess && HOLD_PART === 'command') setInterval(holdIfAsked, 20).unref();
