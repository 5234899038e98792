// Teaches a model in a process of its own, and then has it judge every picture.
import { readFile, rm } from 'node:fs/promises';
import type { ExamplesWriter } from '../../examples/write.ts';
import { messageOf } from '../../shared/contracts/errors.ts';
import { nameOf, parentOf } from '../../shared/storage/address.ts';
import { openStore } from '../../shared/storage/stores/open.ts';
import { jsonType } from '../../shared/storage/stores/store.ts';
import type { Judged, State, Taught } from '../api.ts';
import type { PlanSettings } from '../tasks/order.ts';
import type { Lesson } from '../tasks/teach-task.ts';
import { type Catalogue, type Entry, kindOf } from './catalogue.ts';
import type { Editor } from './editor.ts';
import { startWorkers, type Workers } from './workers.ts';

interface TeacherOptions {
  catalogue: Catalogue;
  editor: Editor;
  writer: ExamplesWriter;
  lesson: Lesson;
  /** The address that each model is written to. */
  model: string;
  /** A run's model and limit, which each new model is compared with. */
  inForce?: Pick<PlanSettings, 'model' | 'scoreLimit'>;
  /** Settles when all of the source has been read. */
  sourceRead: Promise<unknown>;
}

/** In seconds. Teaching is stopped by hand, not by the clock. */
const timeLimit = 7 * 86_400;

export class Teacher {
  readonly #options: TeacherOptions;
  #inHand?: { workers: Workers; share: number };
  #refusal?: string;
  /** `draft` is a copy of the model that nobody else writes, and `revision` that of the examples. */
  #latest?: { taught: Omit<Taught, 'isStale' | 'unjudged'>; draft: string; revision: number; isJudging: boolean };

  constructor(options: TeacherOptions) {
    this.#options = options;
  }

  get state(): Pick<State, 'teaching' | 'refusal' | 'taught'> {
    const { catalogue, editor } = this.#options;
    const latest = this.#latest;
    const unjudged = latest?.isJudging
      ? [...catalogue.entries.values()].filter(({ judged }) => !judged).length || 1
      : 0;
    const taught = latest && { ...latest.taught, isStale: latest.revision !== editor.revision, unjudged };
    return { teaching: this.#inHand?.share, refusal: this.#refusal, taught };
  }

  /** Those that judge by the latest model, or else by the run's. */
  get settings(): PlanSettings | undefined {
    const model = this.#latest ? { model: this.#latest.draft } : this.#options.inForce;
    return model && this.#withReferences(model);
  }

  start(): void {
    if (this.#inHand) return;
    const inHand = { workers: startWorkers({ concurrency: 1, timeLimit }), share: 0 };
    [this.#inHand, this.#refusal] = [inHand, undefined];
    this.#teach(inHand).then(
      () => this.#judgeAll(),
      (error: unknown) => {
        this.#refusal = messageOf(error);
        this.stop();
      },
    );
  }

  stop(): void {
    this.#inHand?.workers.close();
    this.#inHand = undefined;
  }

  /** A model brings the settings that it was taught with, but not these files. */
  #withReferences(settings: PlanSettings): PlanSettings {
    const { mask, white, dark } = this.#options.lesson.settings;
    return { ...settings, mask, white, dark };
  }

  async #teach(inHand: { workers: Workers; share: number }): Promise<void> {
    const { catalogue, editor, writer, lesson, model, inForce } = this.#options;
    inHand.workers.warm();
    await editor.refresh();
    const [draft, { revision }] = [writer.draft(), editor];
    const entries = [...catalogue.entries.values()];
    const byName = new Map(entries.flatMap((entry) => entry.copies.map(({ name }) => [name, entry] as const)));
    const onNews = (share: unknown) => (inHand.share = share as number);
    const { unlike, heldOut, ...facts } = await inHand.workers.run('teach', { ...lesson, draft }, { onNews });
    await (await openStore(parentOf(model))).put(nameOf(model), await readFile(draft), jsonType);

    for (const entry of catalogue.entries.values()) {
      const before = inForce ? entry.before : entry.judged;
      catalogue.update(entry, { before, judged: undefined, heldOut: undefined, doubt: undefined });
    }
    const { sound = [], faulty = [] } = heldOut ?? {};
    for (const { name, score } of [...sound, ...faulty]) Object.assign(byName.get(name) ?? {}, { heldOut: score });
    for (const { name, reason } of unlike) Object.assign(byName.get(name) ?? {}, { doubt: `It was ${reason}.` });
    const earlier = this.#latest;
    const scores = { sound: sound.map(({ score }) => score), faulty: faulty.map(({ score }) => score) };
    const taught = { ...facts, number: (earlier?.taught.number ?? 0) + 1, heldOut: scores };
    this.#latest = { taught, draft, revision, isJudging: true };
    this.stop();
    if (earlier) await rm(earlier.draft, { force: true });
  }

  /** The examples go first, since the page compares the models on them. It ends early when a newer model comes. */
  async #judgeAll(): Promise<void> {
    const { catalogue, inForce, sourceRead } = this.#options;
    const [latest, settings = {}] = [this.#latest, this.settings];
    const judge = (entry: Entry, by: PlanSettings): Promise<Judged> =>
      catalogue
        .withOrder(entry, (order) => catalogue.workers.run('judge', { ...order, settings: by }))
        .catch((error: unknown) => ({ reason: messageOf(error) }));
    const judgeWhere = (isWanted: (entry: Entry) => unknown) =>
      catalogue.inTurn([...catalogue.entries.values()].filter(isWanted), async (entry) => {
        if (entry.judged || latest !== this.#latest) return;
        const before = entry.before ?? (inForce && (await judge(entry, this.#withReferences(inForce))));
        const judged = await judge(entry, settings);
        if (latest === this.#latest) catalogue.update(entry, { before, judged });
      });
    await judgeWhere(kindOf);
    await judgeWhere(Boolean);
    await sourceRead;
    await judgeWhere(Boolean);
    if (latest) latest.isJudging = false;
  }
}
