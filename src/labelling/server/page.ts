// Puts the labelling page together, from what the command was given.
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Hono } from 'hono';
import { ExamplesWriter } from '../../examples/write.ts';
import { fileRoutes } from '../../monitor/server/files.ts';
import { planRun } from '../../producer/plan.ts';
import type { Run } from '../../runs/record/run-file.ts';
import { commandFor, programName } from '../../runs/reports/commands.ts';
import { UsageError } from '../../shared/contracts/errors.ts';
import { quoted } from '../../shared/service/words.ts';
import { isS3, toAddress } from '../../shared/storage/address.ts';
import { attachmentSet } from '../../shared/storage/file-sets.ts';
import { fileSource } from '../../shared/storage/sources/files.ts';
import type { PoolOptions } from '../../worker/pool/pool.ts';
import type { PlanSettings } from '../tasks/order.ts';
import { Catalogue } from './catalogue.ts';
import { Editor, listCopies } from './editor.ts';
import { labellingRoutes } from './routes.ts';
import { folderSource, requireApart, runSource, type Source, settingsOfRun } from './source.ts';
import { Teacher } from './teacher.ts';
import { startWorkers, type Workers } from './workers.ts';

export interface LabellingOptions {
  /** A folder, a glob, or the name of a run in `out`. */
  source?: string;
  out?: string;
  examples: string;
  model?: string;
  stack: boolean;
  falseRejects: number;
  /** Only those that the user gave. A run supplies the rest. */
  settings: PlanSettings;
  pool: PoolOptions;
}

async function placesOf(options: LabellingOptions) {
  const examples = toAddress(options.examples);
  if (isS3(examples) || (await fileSource.kindOf(examples)) === 'file')
    throw new UsageError(`--examples: ${examples} is no folder of this machine. Name one, which may be new.`);
  const model = toAddress(options.model ?? join(examples, 'model.json'));
  if (!isS3(model) && (await fileSource.kindOf(model)) === 'folder')
    throw new UsageError(`--model: ${model} is a folder. Name the file to write, such as model.json.`);
  return { examples, model };
}

/** `--out` may come from a config file that serves other commands too, so a name that is no run may be a folder. */
async function sourceOf({ source, out, stack, settings }: LabellingOptions): Promise<Source> {
  if (source === undefined) return { frames: [], folders: [], warnings: [], stack };
  const ofRun = out === undefined ? undefined : await runSource(out, source);
  if (ofRun) return { ...ofRun, stack: stack || ofRun.stack };
  const otherwise = out === undefined ? 'For a run, give --out too.' : `${toAddress(out)} holds no such run either.`;
  return folderSource(source, stack, new Set((await planRun(settings)).attached), otherwise);
}

function nextStepOf(model: string, { mask, white, dark }: PlanSettings, run?: Run) {
  const flags = (files: object) =>
    Object.entries(files).flatMap(([name, file]) => (file ? `--${name} ${quoted(file as string)}` : []));
  if (run && run.feeds.length > 0)
    return { purpose: 'Switch the line to it', command: [commandFor('switch', run), ...flags({ model })].join(' ') };
  const words = [programName, 'feed CAMERA --out results', ...flags({ model, mask, white, dark })];
  return { purpose: "Judge a camera's folder by it", command: words.join(' ') };
}

/** A copy, since the run may be switched to another model meanwhile. */
async function modelInForce({ store, name, recipe }: Run, draft: string) {
  const [file] = await attachmentSet(store.address, name, recipe.attachments.model ?? []).open();
  if (!file) return undefined;
  await writeFile(draft, await file.readAll());
  return { model: draft, scoreLimit: recipe.scoreLimit };
}

async function open(options: LabellingOptions, workers: Workers) {
  const { examples, model } = await placesOf(options);
  const source = await sourceOf(options);
  const { run, stack } = source;
  await requireApart(source, { '--examples': examples, '--model': model });
  const settings = { ...(run && settingsOfRun(run)), ...options.settings };
  const plan = await planRun(settings);
  const folderOptions = { stack, excluded: new Set(plan.attached) };
  const { copies } = await listCopies(examples, folderOptions);
  if (source.frames.length + copies.length === 0)
    throw new UsageError(`There is nothing to label: ${examples} holds no examples, and no source has pictures.`);

  const writer = await ExamplesWriter.open(examples);
  const catalogue = new Catalogue(workers, { settings, place: run && { store: run.store.address, run: run.name } });
  const editor = new Editor(catalogue, writer, folderOptions);
  const inForce = run && (await modelInForce(run, writer.draft()));
  // Whatever fails here fails again at the first change, and the page then shows it.
  const examplesRead = editor.refresh().catch(() => {});
  const sourceRead = catalogue.read(source.frames, examplesRead);
  const lesson = { folder: examples, stack, settings, falseRejects: options.falseRejects };
  const teacher = new Teacher({ catalogue, editor, writer, lesson, model, inForce, sourceRead });
  const api = labellingRoutes(catalogue, editor, teacher, {
    places: { source: source.title, examples, model },
    runLimit: inForce && (inForce.scoreLimit ?? 1),
    nextStep: nextStepOf(model, settings, run),
    warnings: [...plan.warnings, ...source.warnings],
  });
  return {
    routes: fileRoutes('#label-page').route('/api', api),
    /** Finishes the changes that were asked for. */
    async close() {
      teacher.stop();
      await editor.refresh().catch(() => {});
      workers.close();
      writer.close();
    },
  };
}

export async function createLabellingPage(
  options: LabellingOptions,
): Promise<{ routes: Hono; close(): Promise<void> }> {
  const workers = startWorkers(options.pool);
  // They load while the source is listed.
  workers.warm();
  return open(options, workers).catch((error: unknown) => {
    workers.close();
    throw error;
  });
}
