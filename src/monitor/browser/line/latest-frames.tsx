import { ArrowRight, Camera, Pause } from 'lucide-preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import { resultOf } from '../../../shared/contracts/result.ts';
import type { FrameRow, Line } from '../../server/api.ts';
import { Empty } from '../parts/notices.tsx';
import { previewAddress } from '../parts/thumbnail.tsx';
import { scroller } from '../place.ts';
import { type Query, runLink } from '../route.ts';
import { Tile } from './tile.tsx';

const holdMs = 3000;
const pictureWaitMs = 150;
const sampledAtOnce = 2;

/** Over five frames a second, just now: more than anyone can look at. */
export function isFast({ latest, progress }: Line): boolean {
  const timeOf = (place: number) => Date.parse(latest.at(place)?.outcome?.finishedAt ?? '');
  return progress.rate > 5 && (progress.quietFor ?? 0) < 0.6 && timeOf(0) - timeOf(-1) < 200 * latest.length;
}

const isTouchScreen = () => matchMedia('(pointer: coarse)').matches;

/** Pictures that move cannot be clicked, so they stand still for a moment after the pointer, a finger or the focus moves. */
function useHold() {
  const [isHeld, setHeld] = useState(false);
  const timer = useRef<ReturnType<typeof setTimeout>>(undefined);
  function hold() {
    setHeld(true);
    clearTimeout(timer.current);
    timer.current = setTimeout(() => setHeld(false), holdMs);
  }
  useEffect(() => {
    const page = scroller();
    page.addEventListener('scroll', hold, { passive: true });
    return () => page.removeEventListener('scroll', hold);
  }, []);
  const onPointerMove = ({ movementX, movementY }: PointerEvent) => (movementX || movementY) && hold();
  const onPointerLeave = ({ pointerType }: PointerEvent) => pointerType === 'mouse' && setHeld(false);
  return { isHeld, handlers: { onPointerMove, onPointerDown: hold, onFocusIn: hold, onPointerLeave } };
}

/** A finger gives no warning before it lands, so on a touch screen no tile moves: a new frame takes the oldest one's place. */
function inPlace(shown: FrameRow[], fresh: FrameRow[], room: number): FrameRow[] {
  if (shown.length < room || room === 0) return [...shown, ...fresh].slice(0, room);
  const endOf = ({ outcome }: FrameRow) => outcome?.finishedAt ?? '';
  const oldest = shown.reduce((a, b) => (endOf(b) < endOf(a) ? b : a));
  return shown.map((frame) => (frame === oldest && fresh[0] && endOf(fresh[0]) >= endOf(oldest) ? fresh[0] : frame));
}

function nextShown(line: Line, shown: FrameRow[], fresh: FrameRow[]): FrameRow[] {
  const { latest } = line;
  if (isTouchScreen()) return inPlace(shown, fresh, latest.length);
  const sample = [...fresh.slice(0, sampledAtOnce), ...shown].slice(0, latest.length);
  return isFast(line) && sample.length === latest.length ? sample : latest;
}

/** New frames come in once their pictures have, so that nothing flickers, and those of a fast line a few at a time. */
function useShown(line: Line, isHeld: boolean): FrameRow[] {
  const { latest } = line;
  const run = line.run.name;
  const [shown, setShown] = useState(latest);
  useEffect(() => {
    if (isHeld) return;
    const isNew = ({ id }: FrameRow) => !shown.some((frame) => frame.id === id);
    // A frame that failed keeps its id when it is done again.
    const kept = shown.map((frame) => latest.find(({ id }) => id === frame.id) ?? frame);
    const frames = nextShown(line, kept, latest.filter(isNew));
    const fresh = frames.filter((frame) => resultOf(frame.outcome) && isNew(frame));
    const loads = fresh.map(
      ({ id }) =>
        new Promise((onload) => Object.assign(new Image(), { onload, onerror: onload, src: previewAddress(run, id) })),
    );
    const patience = new Promise((resolve) => setTimeout(resolve, pictureWaitMs));
    let isWanted = true;
    void Promise.race([Promise.all(loads), patience]).then(() => isWanted && setShown(frames));
    return () => void (isWanted = false);
  }, [latest, isHeld]);
  return shown;
}

export function LatestFrames(line: Line) {
  const { recent } = line;
  const run = line.run.name;
  const { isHeld, handlers } = useHold();
  const shown = useShown(line, isHeld);
  const share = (count: number, words: string, tone: string, filter: Query) => (
    <a class={`badge ${count > 0 ? tone : 'quiet'}`} href={runLink(run, filter)}>
      {count} {words}
    </a>
  );
  return (
    <section class="latest" aria-label="Latest frames">
      <header>
        <h2>{isFast(line) ? 'A sample of the latest frames' : 'Latest frames'}</h2>
        {recent.frames > 0 && (
          <p class="shares">
            <span class="dim">Of the last {recent.frames}</span>
            {line.grading
              ? share(recent.rejected, 'with a reject', 'bad', { verdict: 'reject' })
              : share(recent.salient, 'with salient regions', 'salient', { status: 'salient' })}
            {(!line.grading || recent.discarded > 0) &&
              share(recent.discarded, 'poorly segmented', 'warn', { status: 'discarded' })}
            {share(recent.failed, 'failed', 'bad', { status: 'failed' })}
            {(['expired', 'superseded'] as const).map(
              (status) => recent[status] > 0 && share(recent[status], status, 'bad', { status }),
            )}
          </p>
        )}
        <a class="more" href={runLink(run)}>
          All frames <ArrowRight />
        </a>
      </header>
      {shown.length === 0 ? (
        <Empty icon={Camera} title="No frame is done yet">
          <p>The first picture appears here by itself.</p>
        </Empty>
      ) : (
        <div class="tiles" {...handlers}>
          <span class="held" hidden={!isHeld}>
            <Pause /> Held while you choose
          </span>
          {shown.map((frame) => (
            <Tile key={frame.id} run={run} frame={frame} />
          ))}
        </div>
      )}
    </section>
  );
}
