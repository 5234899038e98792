import { CircleCheck, X } from 'lucide-preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import { resultOf } from '../../../shared/contracts/result.ts';
import { counted } from '../../../shared/service/words.ts';
import type { FrameRow } from '../../server/api.ts';
import { moment } from '../format.ts';
import { Crop, Thumbnail, useObjects } from '../parts/thumbnail.tsx';
import { useHold } from './hold.tsx';
import { linkTo, shortName } from './tile.tsx';

const pointerHoldMs = 60_000;
// Time to read a reason, however fast the rejects come.
const leastShownMs = 2500;

function useSteady(latest: FrameRow | undefined, isHeld: boolean): FrameRow | undefined {
  const [shown, setShown] = useState(latest);
  const shownAt = useRef(0);
  useEffect(() => {
    if ((isHeld && shown) || latest?.id === shown?.id) return;
    const show = () => {
      shownAt.current = performance.now();
      setShown(latest);
    };
    const timer = setTimeout(show, shownAt.current + leastShownMs - performance.now());
    return () => clearTimeout(timer);
  }, [latest?.id, isHeld]);
  return shown;
}

// A longer reason is set smaller, so that it fits.
const mostLargeLetters = 90;

/** The first sentence of a reason tells the bound that decided. */
const firstSentence = (reason?: string) => reason?.split(/(?<=\.) (?=[A-Z\d])/)[0];

function Card({ run, frame }: { run: string; frame: FrameRow }) {
  const { id, name, item, outcome } = frame;
  const result = resultOf(outcome);
  const found = useObjects(run, item ? undefined : id);
  const [worst] = found?.objects.filter(({ verdict }) => verdict === 'reject').sort((a, b) => b.score - a.score) ?? [];
  const reason = firstSentence(item?.reason ?? worst?.reason) ?? result?.camera?.cause ?? '';
  return (
    <a class="tile rejected" href={linkTo(run, frame)} title={name}>
      <strong class="banner">
        <X /> Last reject, {outcome && moment(outcome.finishedAt)}
      </strong>
      {worst ? (
        <Crop run={run} view={{ frame: id, object: worst.number }} found={found} />
      ) : (
        <Thumbnail key={id} run={run} frame={frame} />
      )}
      <span class={`why ${reason.length > mostLargeLetters ? 'long' : ''}`}>
        <b>{reason}</b>
        <small>{item ? `Seen in ${counted(item.views, 'view')}` : shortName(name)}</small>
      </span>
    </a>
  );
}

export function LastReject({ run, latest }: { run: string; latest?: FrameRow }) {
  const { isHeld, note, handlers } = useHold(pointerHoldMs);
  const frame = useSteady(latest, isHeld) ?? latest;
  return (
    <section class="last-reject" aria-label="Last reject" {...handlers}>
      {frame && note}
      {frame ? (
        <Card run={run} frame={frame} />
      ) : (
        <p class="card hint">
          <CircleCheck /> No reject yet
        </p>
      )}
    </section>
  );
}
