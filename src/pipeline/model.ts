// The model's file: what teaching learnt, and the settings that it was learnt with.
import crc32 from 'crc-32';
import * as z from 'zod/mini';
import english from 'zod/v4/locales/en.js';
import { GradingError } from '../grading/errors.ts';
import { type Learnt, learntSchema } from '../grading/learnt.ts';
import { fromFirstVersion, lackedMeasure } from '../grading/verdict/model.ts';
import { methodRevision } from '../segmentation/parameters.ts';
import { type TaughtSettings, taughtSettings } from './recipe.ts';

const format = 'segline-model';
const version = 2;

const modelSchema = z.object({
  format: z.literal(format),
  version: z.literal(version),
  methodRevision: z.int(),
  settings: z.object(taughtSettings),
  ...learntSchema.shape,
  /** Of all the rest. Without it, one wrong digit would change verdicts in silence. */
  checksum: z.int(),
});

/** Plain JSON: write it with `JSON.stringify`, and read it with `JSON.parse`. */
export type Model = z.output<typeof modelSchema>;

/** The same however the file is indented, and in whatever order its keys stand. */
function checksumOf(contents: object): number {
  const inOrder = (_key: string, value: unknown) =>
    value?.constructor === Object
      ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
      : value;
  return crc32.str(JSON.stringify({ ...contents, checksum: undefined }, inOrder)) >>> 0;
}

export function createModel(settings: TaughtSettings, learnt: Learnt): Model {
  const contents = modelSchema.parse({ format, version, methodRevision, settings, ...learnt, checksum: 0 });
  return JSON.parse(JSON.stringify({ ...contents, checksum: checksumOf(contents) })) as Model;
}

/** Refuses what is no model, is damaged, or is of a later version. `name` is for the messages. */
export function checkModel(value: unknown, name: string): Model {
  const heading = z.looseObject({ format: z.literal(format), version: z.int() }).safeParse(value).data;
  if (!heading) throw new GradingError('model', `${name} is no model. "segline teach" writes one.`);
  if (heading.version > version) {
    const finding = `${name} is a model of version ${heading.version}, and this segline reads version ${version}`;
    throw new GradingError('model', `${finding}. Upgrade segline, or teach the model again.`);
  }
  const lacked = lackedMeasure(heading.verdict);
  if (lacked)
    throw new GradingError(
      'model',
      `${name} needs ${lacked}, which this segline lacks. Upgrade segline, or teach the model again.`,
    );
  const current = heading.version === 1 ? { ...heading, version, verdict: fromFirstVersion(heading.verdict) } : heading;
  const { data, error } = modelSchema.safeParse(current, { error: english().localeError });
  if (data && data.checksum === checksumOf(heading))
    return current === heading ? data : { ...data, checksum: checksumOf(data) };
  const [issue] = error?.issues ?? [];
  throw damaged(name, issue ? `${issue.path.join('.')}: ${issue.message}` : 'it has changed since it was taught');
}

const damaged = (name: string, cause: string) =>
  new GradingError('model', `${name} is damaged (${cause}). Copy it again, or teach it again.`);

export function parseModel(name: string, bytes: Uint8Array): Model {
  let value: unknown;
  try {
    value = JSON.parse(new TextDecoder().decode(bytes));
  } catch {
    throw damaged(name, 'it is not whole JSON');
  }
  return checkModel(value, name);
}
