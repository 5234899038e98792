import type { CommandEntry } from '../command.ts';

/** Every command, in the order of `--help`. Only the one that is called is loaded. */
export const commands: Record<string, CommandEntry> = {
  run: { summary: 'Segment a set of images, here or through the queue', load: () => import('./run.ts') },
  feed: { summary: "Follow a conveyor's folder, and take frames by HTTP", load: () => import('./feed.ts') },
  switch: { summary: "Change a running feed's model, grades or score limit", load: () => import('./switch.ts') },
  label: { summary: 'Sort and mark pictures on a page, and teach from them', load: () => import('./label.ts') },
  teach: { summary: 'Learn a model from pictures of sound goods, and from marks', load: () => import('./teach.ts') },
  evaluate: { summary: 'Show how well a model does on other examples', load: () => import('./evaluate.ts') },
  worker: { summary: 'Take frames from the queue and segment them', load: () => import('./worker.ts') },
  runs: { summary: "List a store's runs; follow, steer, prune or rebuild one", load: () => import('./runs.ts') },
  export: {
    summary: "Print a run's frames, regions, objects, items or totals as a table, or compare two runs",
    load: () => import('./export.ts'),
  },
  monitor: { summary: "Serve the page, and the queue's metrics", load: () => import('./monitor.ts') },
  info: { summary: 'Show what segline sees in a file', load: () => import('./info.ts') },
  simulate: {
    summary: "Write a made-up conveyor's frames, with their true masks",
    load: () => import('./simulate.ts'),
  },
};
