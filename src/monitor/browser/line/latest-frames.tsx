import { ArrowRight, Camera, Pause } from 'lucide-preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import { errorOf, resultOf } from '../../../shared/contracts/result.ts';
import { counted } from '../../../shared/service/words.ts';
import type { FrameRow, Line } from '../../server/api.ts';
import { score } from '../format.ts';
import { Empty } from '../parts/notices.tsx';
import { StatusBadge } from '../parts/status.tsx';
import { previewAddress, Thumbnail } from '../parts/thumbnail.tsx';
import { frameLink, runLink } from '../route.ts';

const holdMs = 3000;
const pictureWaitMs = 150;
const sampledAtOnce = 2;

/** Over five frames a second, just now: more than anyone can look at. */
export function isFast({ latest, progress }: Line): boolean {
  const timeOf = (place: number) => Date.parse(latest.at(place)?.outcome?.finishedAt ?? '');
  return progress.rate > 5 && (progress.quietFor ?? 0) < 0.6 && timeOf(0) - timeOf(-1) < 200 * latest.length;
}

function Tile({ run, frame }: { run: string; frame: FrameRow }) {
  const { id, name, outcome } = frame;
  const result = resultOf(outcome);
  return (
    <a class={`tile ${result?.salientCount ? 'salient' : ''}`} href={frameLink(run, id)} title={name}>
      <Thumbnail run={run} frame={frame} />
      <span class="marks">
        {outcome?.status !== 'accepted' && <StatusBadge status={outcome?.status} />}
        {!!result?.salientCount && <span class="badge salient">{result.salientCount} salient</span>}
      </span>
      <span class="caption">
        <span class="name">{name.slice(name.lastIndexOf('/') + 1)}</span>
        <span class="dim">
          {result ? `S ${score(result.S)} · ${counted(result.regionCount, 'region')}` : errorOf(outcome)?.code}
        </span>
      </span>
    </a>
  );
}

/** Pictures that move cannot be clicked, so they stand still for a moment after the pointer or the focus moves among them. */
function useHold() {
  const [isHeld, setHeld] = useState(false);
  const timer = useRef<ReturnType<typeof setTimeout>>(undefined);
  function hold() {
    setHeld(true);
    clearTimeout(timer.current);
    timer.current = setTimeout(() => setHeld(false), holdMs);
  }
  const onPointerMove = ({ movementX, movementY }: PointerEvent) => (movementX || movementY) && hold();
  return { isHeld, handlers: { onPointerMove, onFocusIn: hold, onPointerLeave: () => setHeld(false) } };
}

/** New frames come in once their pictures have, so that nothing flickers, and those of a fast line a few at a time. */
function useShown(line: Line, isHeld: boolean): FrameRow[] {
  const { latest } = line;
  const run = line.run.name;
  const [shown, setShown] = useState(latest);
  useEffect(() => {
    if (isHeld) return;
    const isNew = ({ id }: FrameRow) => !shown.some((frame) => frame.id === id);
    const sample = [...latest.slice(0, sampledAtOnce).filter(isNew), ...shown].slice(0, latest.length);
    const frames = isFast(line) && sample.length === latest.length ? sample : latest;
    const fresh = frames.filter((frame) => resultOf(frame.outcome) && isNew(frame));
    const loads = fresh.map(
      ({ id }) =>
        new Promise((onload) => Object.assign(new Image(), { onload, onerror: onload, src: previewAddress(run, id) })),
    );
    const patience = new Promise((resolve) => setTimeout(resolve, pictureWaitMs));
    void Promise.race([Promise.all(loads), patience]).then(() => setShown(frames));
  }, [latest, isHeld]);
  return shown;
}

export function LatestFrames(line: Line) {
  const { recent } = line;
  const run = line.run.name;
  const { isHeld, handlers } = useHold();
  const shown = useShown(line, isHeld);
  const share = (count: number, words: string, tone: string, status: string) => (
    <a class={`badge ${count > 0 ? tone : 'quiet'}`} href={runLink(run, { status })}>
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
            {share(recent.salient, 'with salient regions', 'salient', 'salient')}
            {share(recent.discarded, 'poorly segmented', 'warn', 'discarded')}
            {share(recent.failed, 'failed', 'bad', 'failed')}
            {recent.expired > 0 && share(recent.expired, 'expired', 'bad', 'expired')}
          </p>
        )}
        <span class="held dim" hidden={!isHeld}>
          <Pause /> Held while you choose
        </span>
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
          {shown.map((frame) => (
            <Tile key={frame.id} run={run} frame={frame} />
          ))}
        </div>
      )}
    </section>
  );
}
