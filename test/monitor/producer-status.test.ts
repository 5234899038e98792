import { afterEach, beforeEach, expect, it, vi } from 'vitest';
import { ReportReader } from '../../src/monitor/server/report-reader.ts';
import { isAlive, reportStatus } from '../../src/runs/record/producer-status.ts';

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

/** A run whose store keeps each report that is written, and says whether it could delete the one before. */
function reportingRun(canDelete: boolean) {
  const written = [];
  const store = {
    replace: async (_key, text) => written.push(JSON.parse(text)) > 0 && canDelete,
    get: async () => Buffer.from(JSON.stringify(written.at(-1))),
  };
  return { run: { name: 'line', feeds: [], store }, written };
}

it('reports rarely where old versions cannot be deleted, but news at once, and stays alive between', async () => {
  const { run, written } = reportingRun(false);
  const problems = [];
  const status = reportStatus(run, () => ({ line: 'default', problems }));
  await vi.advanceTimersByTimeAsync(3_590_000);
  expect([written.length, isAlive(written.at(-1))]).toEqual([13, true]);
  problems.push('Redis is away.');
  await vi.advanceTimersByTimeAsync(5000);
  expect(written.at(-1).problems).toEqual(problems);
  status.stop();
});

it.each([-60_000, 60_000])("tells life from death though a producer's clock is off by %d ms", async (offset) => {
  const { run, written } = reportingRun(true);
  const reader = new ReportReader();
  async function isAliveAfter(seconds: number, isReporting: boolean) {
    await vi.advanceTimersByTimeAsync(1000 * seconds);
    if (isReporting) written.push({ version: 1, reportedAt: Date.now() + offset });
    return isAlive((await reader.read(run))[0]);
  }
  await isAliveAfter(0, true);
  expect([await isAliveAfter(5, true), await isAliveAfter(4, false), await isAliveAfter(8, false)]).toEqual([
    true,
    true,
    false,
  ]);
});
