import { setTimeout as sleep } from 'node:timers/promises';

/** Waits until `check` gives something truthy, and returns that. */
export async function until<Value>(what: string, check: () => Value | Promise<Value>, limitMs = 60_000) {
  for (const giveUpAt = Date.now() + limitMs; ; await sleep(25)) {
    const value = await check();
    if (value) return value;
    if (Date.now() > giveUpAt) throw new Error(`Waited ${limitMs / 1000} s for ${what}.`);
  }
}
