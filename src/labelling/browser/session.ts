// The page's copy of the server's state. Changes are sent one at a time, and labels show before they are saved.
import { useEffect, useState } from 'preact/hooks';
import type { ExampleKind } from '../../grading/examples.ts';
import { repeat } from '../../monitor/browser/requests.ts';
import { messageOf } from '../../shared/contracts/errors.ts';
import type { Groups, MarkChange, Marks, Picture, State } from '../api.ts';

export type Pictures = ReadonlyMap<string, Picture>;

export interface View extends Omit<State, 'pictures' | 'groups'> {
  pictures: Pictures;
  groups: Groups;
  /** Rises whenever marks may have changed other than by marking. */
  marksRevision: number;
  isSaving: boolean;
  /** Why the latest change was not made. */
  problem?: string;
  needsToken: boolean;
}

interface Request {
  path: string;
  body?: object;
  /** A later request with this key replaces it while it waits. */
  key?: string;
  labels?: { ids: string[]; kind?: ExampleKind };
}

const [busyPauseMs, idlePauseMs] = [250, 2000];
const tokenKey = 'segline-token';

const noGroups: Groups = { groups: [], odd: [] };

let state: State | undefined;
let saved = new Map<string, Picture>();
let groups = noGroups;
const local = { marksRevision: 0, problem: undefined as string | undefined, needsToken: false };
/** The first is on its way. */
const waiting: Request[] = [];
let sending = Promise.resolve();
let show: (view: View) => void = () => {};

function publish(): void {
  if (!state) return;
  const unsaved = waiting.flatMap(({ labels }) => labels ?? []);
  const pictures = unsaved.length > 0 ? new Map(saved) : saved;
  for (const { ids, kind } of unsaved) {
    for (const picture of ids.flatMap((id) => saved.get(id) ?? [])) pictures.set(picture.id, { ...picture, kind });
  }
  show({ ...state, ...local, pictures, groups, isSaving: waiting.length > 0 });
}

async function call<Value>(path: string, init: RequestInit = {}): Promise<Value> {
  // The cookie of `/?token=` goes to every port of the host, so it allows only reading.
  const token = sessionStorage.getItem(tokenKey);
  const headers = token ? { Authorization: `Bearer ${token}` } : undefined;
  const since = new URLSearchParams({ session: state?.session ?? '', since: `${state?.revision ?? 0}` });
  const response = await fetch(`api/${path}?${since}`, { ...init, headers });
  if (response.status === 401) local.needsToken = true;
  if (!response.ok) throw new Error(((await response.json()) as { error: { message: string } }).error.message);
  return (await response.json()) as Value;
}

function take(next: State): void {
  if (next.session !== state?.session) [saved, groups] = [new Map(), noGroups];
  else if (next.revision < state.revision) return;
  if (next.pictures.length > 0) saved = new Map([...saved, ...next.pictures.map((each) => [each.id, each] as const)]);
  groups = next.groups ?? groups;
  state = next;
}

async function sendWaiting(): Promise<void> {
  for (let request = waiting[0]; request && !local.needsToken; request = waiting[0]) {
    try {
      take(await call<State>(request.path, { method: 'POST', body: JSON.stringify(request.body ?? {}) }));
    } catch (error) {
      if (local.needsToken) break;
      local.problem = error instanceof TypeError ? 'The server cannot be reached.' : messageOf(error);
    }
    if (!request.key || local.problem) local.marksRevision++;
    waiting.shift();
    publish();
  }
  publish();
}

function send(request: Request): void {
  if (request.key && waiting.length > 1 && waiting.at(-1)?.key === request.key) waiting.pop();
  waiting.push(request);
  local.problem = undefined;
  publish();
  sending = sending.then(sendWaiting);
}

export const act = (path: 'undo' | 'redo' | 'teach' | 'stop') => send({ path });

export function label(ids: string[], kind?: ExampleKind): void {
  if (ids.length > 0) send({ path: 'labels', body: { ids, kind: kind ?? null }, labels: { ids, kind } });
}

export const mark = (id: string, change: MarkChange) =>
  send({ path: `pictures/${id}/marks`, body: change, key: change.gesture });

export const marksOf = (id: string) => sending.then(() => call<Marks>(`pictures/${id}/marks`));

/** The changes that waited for it are then sent. */
export function giveToken(token: string): void {
  sessionStorage.setItem(tokenKey, token);
  local.needsToken = false;
  sending = sending.then(sendWaiting);
}

export function dismissProblem(): void {
  local.problem = undefined;
  publish();
}

/** The browser keeps it for as long as the server and the model are the same. */
export const pictureAddress = (id: string, part: 'thumbnail' | 'objects' | 'picture' | 'tree') =>
  `api/pictures/${id}/${part}?session=${state?.session}${part === 'objects' ? `&model=${state?.taught?.number ?? 0}` : ''}`;

export function useSession(): View | undefined {
  const [view, setView] = useState<View>();
  const isBusy = !view || view.unread !== undefined || view.teaching !== undefined || Boolean(view.taught?.unjudged);
  useEffect(() => {
    show = setView;
    async function look(signal: AbortSignal) {
      const asked = waiting.length === 0 && sending;
      const next = await call<State>('state', { signal });
      // The answer to a change that was made meanwhile is newer.
      if (asked === sending) take(next);
      publish();
    }
    return repeat(look, () => (isBusy ? busyPauseMs : idlePauseMs));
  }, [isBusy]);
  useEffect(() => addEventListener('beforeunload', (event) => waiting.length > 0 && event.preventDefault()), []);
  return view;
}
