import { ArrowRight, Camera } from 'lucide-preact';
import { useEffect, useState } from 'preact/hooks';
import { counted } from '../../../shared/service/words.ts';
import type { FrameRow, Line } from '../../server/api.ts';
import { Empty } from '../parts/notices.tsx';
import { preload } from '../parts/thumbnail.tsx';
import { type Query, runLink } from '../route.ts';
import { useHold } from './hold.tsx';
import { Tile } from './tile.tsx';

const pictureWaitMs = 150;
const sampledAtOnce = 2;

/** Over five frames a second, just now: more than anyone can look at. */
export function isFast({ latest, progress }: Line): boolean {
  const timeOf = (place: number) => Date.parse(latest.at(place)?.outcome?.finishedAt ?? '');
  return progress.rate > 5 && (progress.quietFor ?? 0) < 0.6 && timeOf(0) - timeOf(-1) < 200 * latest.length;
}

const isTouchScreen = () => matchMedia('(pointer: coarse)').matches;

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
    const loads = frames.filter(isNew).map((frame) => preload(run, frame));
    const patience = new Promise((resolve) => setTimeout(resolve, pictureWaitMs));
    let isWanted = true;
    void Promise.race([Promise.all(loads), patience]).then(() => isWanted && setShown(frames));
    return () => void (isWanted = false);
  }, [latest, isHeld]);
  return shown;
}

export function LatestFrames(line: Line) {
  const { recent, latestItems } = line;
  const run = line.run.name;
  const { isHeld, note, handlers } = useHold();
  // Until an item has left the view, the frames show what the camera sees.
  const [noun, tiled] = latestItems?.length ? ['items', { ...line, latest: latestItems }] : ['frames', line];
  const shown = useShown(tiled, isHeld);
  const share = (count: number, words: string, tone: string, filter: Query) => (
    <a class={`badge ${count > 0 ? tone : 'quiet'}`} href={runLink(run, { ...filter, ...recent.list, rows: 'frames' })}>
      {count} {words}
    </a>
  );
  return (
    <section class="latest" aria-label="Latest frames">
      <header>
        <h2>{isFast(tiled) ? `A sample of the latest ${noun}` : `Latest ${noun}`}</h2>
        {recent.frames > 0 && (
          <p class="shares">
            <span class="dim">Of the last {counted(recent.frames, recent.list.live ? 'live frame' : 'frame')}</span>
            {line.grading
              ? !latestItems && share(recent.rejected, 'with a reject', 'bad', { verdict: 'reject' })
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
          All {noun} of {run} <ArrowRight />
        </a>
      </header>
      {shown.length === 0 ? (
        <Empty icon={Camera} title="No frame is done yet">
          <p>The first picture appears here by itself.</p>
        </Empty>
      ) : (
        <div class="tiles" {...handlers}>
          {note}
          {shown.map((frame) => (
            <Tile key={frame.id} run={run} frame={frame} />
          ))}
        </div>
      )}
    </section>
  );
}
