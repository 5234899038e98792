// A watched run's state, and how its latest frames came out.
import type { Recipe } from '../../pipeline/recipe.ts';
import type { ProducerReport } from '../../runs/record/producer-status.ts';
import { quantile } from '../../runs/reports/activity.ts';
import { nextSteps } from '../../runs/reports/next-steps.ts';
import { activityFor, stateOf } from '../../runs/reports/state.ts';
import { cameraOf, framesForCamera } from '../../runs/reports/symptoms.ts';
import { hasResult, type Status } from '../../shared/contracts/result.ts';
import type { Progress, Recent } from './api.ts';
import type { Row, WatchedRun } from './watched-run.ts';

export function recentOf(frames: { latest: Row[]; live: Row[]; items?: Row[] }, isFeed: boolean): Recent {
  const isLive = isFeed && frames.live.length > 0;
  const latest = isLive ? frames.live : frames.latest;
  const results = latest.map((row) => row.outcome).filter(hasResult);
  const goods = frames.items?.map((row) => row.outcome).filter(hasResult) ?? results;
  const median = (values: number[]) => quantile(values, 0.5);
  const countOf = (status: Status) => latest.filter((row) => row.status === status).length;
  return {
    frames: latest.length,
    salient: results.filter((result) => result.salientCount > 0).length,
    rejected: results.filter((result) => result.verdict === 'reject').length,
    discarded: countOf('discarded'),
    failed: countOf('failed'),
    expired: countOf('expired'),
    superseded: countOf('superseded'),
    medianLatency: median(latest.map((row) => (row.finishedAt - row.receivedAt) / 1000)),
    medianPeakS: median(results.map(({ peakS }) => peakS)),
    medianScore: median(goods.flatMap(({ score, objectCount }) => (objectCount ? (score as number) : []))),
    camera: cameraOf(latest.slice(0, framesForCamera), 1),
    list: { from: `${latest.at(-1)?.finishedAt ?? 0}`, to: `${latest[0]?.finishedAt ?? 0}`, live: isLive ? 'yes' : '' },
  };
}

/** `latest` and `live` are newest first. `recipe` is the one in force. */
export function assess(index: WatchedRun, producers: ProducerReport[], now = Date.now(), recipe?: Recipe) {
  const { run, counts, since } = index;
  const activity = activityFor<Row>(producers, now);
  for (const row of index.entries.values()) activity.add(row);
  for (const row of index.items.values()) activity.addItem(row);
  const state = stateOf({ run, counts, isListing: index.unfinishedListings().length > 0, producers, activity });
  const progress: Progress = {
    ...state,
    since,
    steps: nextSteps({ ...run, recipe: recipe ?? run.recipe }, state, producers),
  };
  return { progress, latest: activity.latest.list(), live: activity.live.list() };
}
