// How outcomes and conditions are named and coloured, everywhere.
import {
  Ban,
  CircleCheck,
  CirclePause,
  CirclePlay,
  Moon,
  OctagonAlert,
  TrendingDown,
  TriangleAlert,
} from 'lucide-preact';
import type { Counts } from '../../../runs/record/run-index.ts';
import type { Tags } from '../../../shared/contracts/frame.ts';
import { grouped } from '../../../shared/service/words.ts';
import type { Condition } from '../../server/api.ts';

export const conditions = {
  'keeping-up': { title: 'Keeping up', tone: 'good', icon: CircleCheck },
  'catching-up': { title: 'Catching up', tone: 'warn', icon: TrendingDown },
  'falling-behind': { title: 'Falling behind', tone: 'bad', icon: TriangleAlert },
  stalled: { title: 'Stalled', tone: 'bad', icon: OctagonAlert },
  failing: { title: 'Frames are failing', tone: 'bad', icon: OctagonAlert },
  idle: { title: 'No frames arriving', tone: 'quiet', icon: Moon },
  running: { title: 'Running', tone: 'busy', icon: CirclePlay },
  finished: { title: 'Finished', tone: 'good', icon: CircleCheck },
  paused: { title: 'Paused', tone: 'warn', icon: CirclePause },
  cancelled: { title: 'Cancelled', tone: 'quiet', icon: Ban },
} satisfies Record<Condition, unknown>;

export const statuses = {
  accepted: { tone: 'good', meaning: 'Segmented well. This judges the segmentation, never what is pictured.' },
  discarded: {
    tone: 'warn',
    meaning: 'Segmented, with a low peak S. This judges the segmentation, never what is pictured.',
  },
  failed: { tone: 'bad', meaning: 'Unreadable, gone, or it crashed or outlasted its process.' },
  expired: { tone: 'bad', meaning: "Past the feed's deadline." },
  superseded: {
    tone: 'busy',
    meaning: 'The file changed before it was read. Its newer version is a frame of its own.',
  },
  pending: { tone: 'quiet', meaning: 'Waiting for its turn, or being segmented.' },
};
type ShownStatus = keyof typeof statuses;
export const statusNames = Object.keys(statuses) as ShownStatus[];

export function StatusBadge({ status = 'pending' }: { status?: ShownStatus }) {
  return (
    <span class={`badge ${statuses[status].tone}`} title={statuses[status].meaning}>
      {status}
    </span>
  );
}

export function ConditionBadge({ condition }: { condition: Condition }) {
  return <span class={`badge ${conditions[condition].tone}`}>{conditions[condition].title}</span>;
}

export function TagList({ tags }: { tags: Tags }) {
  return (
    <span class="tags">
      {Object.entries(tags).map(([key, value]) => (
        <span key={key} class="tag">
          <span class="dim">{key}</span> {value}
        </span>
      ))}
    </span>
  );
}

export function ProgressBar({ counts }: { counts: Counts }) {
  const done = counts.listed - counts.pending;
  return (
    <span class="bar" role="progressbar" aria-label="Frames done" aria-valuenow={done} aria-valuemax={counts.listed}>
      {statusNames
        .filter((status) => counts[status] > 0)
        .map((status) => (
          <span
            key={status}
            class={status === 'pending' ? undefined : statuses[status].tone}
            style={{ flexGrow: counts[status] }}
            title={`${grouped(counts[status])} ${status}`}
          />
        ))}
    </span>
  );
}
