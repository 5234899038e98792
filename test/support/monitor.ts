// Servers of the page, and records that are made up to any size without segmenting anything.
import { WatchedRun } from '../../src/monitor/server/watched-run.ts';
import { RecordWriter } from '../../src/runs/record/record-writer.ts';
import { openRun } from '../../src/runs/record/run-file.ts';
import { methodRevision, parametersSchema } from '../../src/segmentation/parameters.ts';
import { createFrame, hashOf } from '../../src/shared/contracts/frame.ts';
import { Outages } from '../../src/shared/service/outage.ts';
import { openStore } from '../../src/shared/storage/stores/open.ts';
import { jsonType } from '../../src/shared/storage/stores/store.ts';
import { startSegline } from './cli.ts';

/** `monitor` or `feed`, on a free port. */
export async function startServing(args: string[], options?: Parameters<typeof startSegline>[1]) {
  const server = startSegline([...args, ...(args.includes('--port') ? [] : ['--port', '0'])], options);
  const [, url] = await server.says(/"url":"(http.+?)".*The page is at/);
  return { ...server, url, api: async (path: string) => (await fetch(`${url}/api/${path}`)).json() };
}

export const recipe = { methodRevision, parameters: parametersSchema.parse({}), outputs: [], attachments: {} };
export const archiveInputs = { all: { paths: ['/frames'], stack: false, workingFolder: '/' } };

/** The lines of one frame. Without `finishedAt` it is pending, and with `code` it has no result. */
export function madeUpFrame({
  name,
  folder = '/frames',
  receivedAt,
  finishedAt,
  code,
  tags = {},
  listing,
  isLive = !listing,
  ...measures
}) {
  const input = `${folder}/${name}`;
  const found = { input, name, files: [{ address: input, version: '1-1' }], tags };
  const listed = createFrame(found, new Date(receivedAt).toISOString());
  const first = listing ? { listed, listing } : { listed, isLive };
  if (finishedAt === undefined) return [first];
  const size = { width: 64, height: 64, bands: 3, fullScale: 255 };
  const details = code
    ? {
        status: /^(expired|superseded)$/.test(code) ? code : 'failed',
        error: { code, message: `${input} is ${code}.` },
      }
    : { status: 'accepted', ...size, regionCount: 3, S: 0.5, peakS: 0.5, salientCount: 0, salientArea: 0, ...measures };
  return [first, { outcome: { id: listed.id, finishedAt: new Date(finishedAt).toISOString(), ...details } }];
}

/** Writes an archive's record, or with `feed` that of a feed on that folder. */
export async function writeRecord(out: string, name: string, frames: object[], { feed = '', isListed = true } = {}) {
  const run = await openRun(await openStore(out), name, recipe, feed ? { feeds: [feed] } : { inputs: archiveInputs });
  const writer = new RecordWriter(run, new Outages(console));
  for (const frame of frames)
    for (const line of madeUpFrame({ ...frame, listing: feed ? undefined : 'all' })) writer.append(line, 60_000);
  if (!feed && isListed) writer.append({ listedAll: 'all' }, 0);
  await writer.flush();
  return run;
}

/** Writes a feed's report as if it were made now. */
export function writeReport(run, { folder, line = 'default', startedAt = Date.now() - 3_600_000, ...status }) {
  const feed = { folder, backlog: { frames: 0 }, isCatchingUp: false, undelivered: [], ...status };
  // It stays alive for as long as any test takes.
  const report = { version: 1, line, problems: [], feed, startedAt, reportedAt: Date.now(), everyMs: 600_000 };
  return run.store.put(`${run.name}/producers/feed-${hashOf(folder, 8)}.json`, JSON.stringify(report), jsonType);
}

export const passed = { verdict: 'pass', score: 0.5, objectCount: 1, rejectCount: 0 };
export const rejected = { verdict: 'reject', score: 2, objectCount: 1, rejectCount: 1 };
export const asTaught = { fit: true, size: 1, brightness: 1, colourBalance: 1, sharpness: 1, noise: 1 };

export const now = Date.parse('2030-01-01T12:00:00Z');
export const ago = (seconds: number) => now - 1000 * seconds;

/** A run in memory as the page holds it: a feed's, or with `listing` an archive's. */
export function indexOf(frames, { limit, listing, ...run } = {}) {
  const origins = listing ? { inputs: archiveInputs, feeds: [] } : { inputs: {}, feeds: ['/camera'] };
  const store = { address: '/results', addressOf: (key) => `/results/${key}` };
  const file = { name: 'line', createdAt: new Date(ago(600)).toISOString(), recipe, state: 'active', store };
  const index = new WatchedRun({ ...file, ...origins, ...run }, undefined, limit);
  for (const [place, frame] of frames.entries()) {
    for (const line of madeUpFrame({ name: `${place}.png`, listing, ...frame })) index.apply(line);
  }
  return index;
}

/** `count` frames from `from` seconds ago, `gap` seconds apart, done one after another in `takes` seconds each. */
export function line({ from = 100, count = 200, gap = 0.5, takes = 0.1, doneUntil = 0, ...rest }) {
  let freeAt = 0;
  return Array.from({ length: count }, (_, place) => {
    const receivedAt = ago(from - place * gap);
    freeAt = Math.max(freeAt, receivedAt) + takes * 1000;
    return { receivedAt, finishedAt: freeAt <= ago(doneUntil) ? freeAt : undefined, ...rest };
  });
}

/** An 8-bit image as `NAME.hdr` and `NAME.raw`. */
export const enviFiles = (name: string, { width, height, bands, data }, moreHeader = '') => ({
  [`${name}.hdr`]: `ENVI\nsamples = ${width}\nlines = ${height}\nbands = ${bands}\ndata type = 1\ninterleave = bip\n${moreHeader}`,
  [`${name}.raw`]: data,
});
