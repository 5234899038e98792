import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Backlog } from '../../../src/producer/dispatch/backlog.ts';

test('every frame goes once, in order, with no more than the window in flight', async () => {
  const holds = async (window, batches, scheduler) => {
    const sent = [];
    let [inFlight, most] = [0, 0];
    const backlog = new Backlog(window, async (frame) => {
      sent.push(frame);
      most = Math.max(most, ++inFlight);
      await scheduler.schedule(Promise.resolve());
      inFlight--;
    });
    for (const batch of batches) backlog.add([...batch]);
    await scheduler.waitFor(backlog.drained());
    expect(sent).toEqual(batches.flat());
    expect(most).toBe(Math.min(window, sent.length));
  };
  await fc.assert(
    fc.asyncProperty(fc.integer({ min: 1, max: 20 }), fc.array(fc.array(fc.nat())), fc.scheduler(), holds),
  );
});
