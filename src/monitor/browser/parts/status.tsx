// How outcomes and conditions are named and coloured, everywhere.
import {
  Aperture,
  Ban,
  CameraOff,
  Check,
  CircleCheck,
  CircleDashed,
  Crop,
  CirclePause,
  CirclePlay,
  Hourglass,
  ImageOff,
  type LucideIcon,
  MailWarning,
  OctagonAlert,
  TrendingDown,
  TrendingUp,
  TriangleAlert,
  X,
} from 'lucide-preact';
import type { Condition, RunState } from '../../../runs/reports/state.ts';
import { titles } from '../../../runs/reports/state-words.ts';
import type { Tags } from '../../../shared/contracts/frame.ts';
import { grouped } from '../../../shared/service/words.ts';
import { percent } from '../format.ts';

const looks: Record<Condition, { tone: string; icon: LucideIcon }> = {
  'keeping-up': { tone: 'good', icon: CircleCheck },
  'catching-up': { tone: 'warn', icon: TrendingDown },
  'falling-behind': { tone: 'bad', icon: TriangleAlert },
  undelivered: { tone: 'bad', icon: MailWarning },
  waiting: { tone: 'busy', icon: Hourglass },
  idle: { tone: 'bad', icon: CameraOff },
  blocked: { tone: 'bad', icon: OctagonAlert },
  stalled: { tone: 'bad', icon: OctagonAlert },
  failing: { tone: 'bad', icon: OctagonAlert },
  unfit: { tone: 'bad', icon: ImageOff },
  rejecting: { tone: 'bad', icon: TrendingUp },
  drifting: { tone: 'warn', icon: Aperture },
  running: { tone: 'busy', icon: CirclePlay },
  finished: { tone: 'good', icon: CircleCheck },
  empty: { tone: 'warn', icon: ImageOff },
  paused: { tone: 'warn', icon: CirclePause },
  cancelled: { tone: 'quiet', icon: Ban },
};

function titleOf(condition: Condition, { rejectRate }: RunState): string {
  if (condition === 'rejecting' && rejectRate?.isHigh)
    return `${titles.rejecting}: ${percent(rejectRate.rejects, rejectRate.count)}`;
  return titles[condition];
}

/** The title names every trouble, and the rest is that of the gravest. */
export function lookOf(state: RunState) {
  const { condition, also, counts } = state;
  if (condition === 'finished' && counts.failed > 0)
    return { title: 'Finished with failures', tone: 'warn', icon: TriangleAlert };
  return { title: [condition, ...also].map((each) => titleOf(each, state)).join(' · '), ...looks[condition] };
}

export const statuses = {
  // Green is kept for goods that pass.
  accepted: {
    title: 'Segmented',
    tone: 'busy',
    meaning: 'Segmented well. This judges the segmentation, never what is pictured.',
  },
  discarded: {
    title: 'Poorly segmented',
    tone: 'warn',
    meaning: 'Segmented, with a low peak S. This judges the segmentation, never what is pictured.',
  },
  failed: { title: 'Failed', tone: 'bad', meaning: 'Unreadable, gone, or it crashed or outlasted its process.' },
  expired: { title: 'Expired', tone: 'bad', meaning: "Past the feed's deadline." },
  superseded: {
    title: 'Superseded',
    tone: 'warn',
    meaning: 'The file changed before it was read. Its newer version is a frame of its own.',
  },
  pending: { title: 'Pending', tone: 'quiet', meaning: 'Waiting for its turn, or being segmented.' },
};
type ShownStatus = keyof typeof statuses;
export const statusNames = Object.keys(statuses) as ShownStatus[];

export function StatusBadge({ status = 'pending' }: { status?: ShownStatus }) {
  return (
    <span class={`badge ${statuses[status].tone}`} title={statuses[status].meaning}>
      {statuses[status].title}
    </span>
  );
}

export const verdicts = {
  pass: { title: 'Pass', tone: 'good', icon: Check, meaning: 'Every object passed.' },
  reject: {
    title: 'Reject',
    tone: 'bad',
    icon: X,
    meaning: 'An object was rejected, or the picture was not fit to judge.',
  },
  empty: { title: 'Empty', tone: 'quiet', icon: CircleDashed, meaning: 'No object was found.' },
  partial: {
    title: 'Partial',
    tone: 'quiet',
    icon: Crop,
    meaning: "Only a small piece shows, cut by the frame's edge. It is in no total.",
  },
};

export function VerdictBadge({ verdict }: { verdict: keyof typeof verdicts }) {
  const { title, tone, icon: Icon } = verdicts[verdict];
  return (
    <span class={`badge verdict ${tone}`}>
      <Icon /> {title}
    </span>
  );
}

export function ConditionBadge(state: RunState) {
  const { title, tone } = lookOf(state);
  return <span class={`badge condition-badge ${tone}`}>{title}</span>;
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

export function ProgressBar({ counts, isListing }: RunState) {
  const done = counts.listed - counts.pending;
  return (
    <span
      class="bar"
      role="progressbar"
      aria-label="Frames done"
      aria-valuenow={isListing ? undefined : done}
      aria-valuemax={counts.listed}
    >
      {statusNames
        .filter((status) => counts[status] > 0)
        .map((status) => (
          <span
            key={status}
            class={status === 'pending' ? undefined : statuses[status].tone}
            style={{ flexGrow: counts[status] }}
            title={`${grouped(counts[status])} ${statuses[status].title.toLowerCase()}`}
          />
        ))}
      {isListing && <span style={{ flexGrow: counts.listed || 1 }} title="More are still to be listed" />}
    </span>
  );
}
