// Servers of the page, and records that are made up to any size without segmenting anything.
import { RecordWriter } from '../../src/runs/record/record-writer.ts';
import { openRun } from '../../src/runs/record/run-file.ts';
import { methodRevision, parametersSchema } from '../../src/segmentation/parameters.ts';
import { createFrame } from '../../src/shared/contracts/frame.ts';
import { Outages } from '../../src/shared/service/outage.ts';
import { openStore } from '../../src/shared/storage/stores/open.ts';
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
export function madeUpFrame({ name, receivedAt, finishedAt, code, tags = {}, ...measures }) {
  const input = `/frames/${name}`;
  const found = { input, name, files: [{ address: input, version: '1-1' }], tags };
  const listed = createFrame(found, new Date(receivedAt).toISOString());
  if (finishedAt === undefined) return [{ listed }];
  const details = code
    ? { status: code === 'expired' ? code : 'failed', error: { code, message: `${input} is ${code}.` } }
    : { status: 'accepted', regionCount: 3, S: 0.5, peakS: 0.5, salientCount: 0, salientArea: 0, ...measures };
  return [{ listed }, { outcome: { id: listed.id, finishedAt: new Date(finishedAt).toISOString(), ...details } }];
}

/** Writes an archive's record. */
export async function writeRecord(out: string, name: string, frames: Record<string, unknown>[]) {
  const run = await openRun(await openStore(out), name, recipe, { inputs: archiveInputs });
  const writer = new RecordWriter(run, new Outages(console));
  for (const frame of frames)
    for (const line of madeUpFrame(frame)) writer.append(line.listed ? { ...line, listing: 'all' } : line, 60_000);
  writer.append({ listedAll: 'all' }, 0);
  await writer.flush();
}
